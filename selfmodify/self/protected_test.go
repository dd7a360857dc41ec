package self

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestProtectedPaths(t *testing.T) {
	for file, want := range map[string]bool{
		"gates/verify/x.go": true, "Gates/x.go": true, "go.mod": true, "go.work": true, ".ci/run": true, "tasks/approval_text.go": true, "selfmodify/scorecard/a.go": true,
		"bot/.gitattributes": true, "bot/slack/.gitignore": true, "internal/standin/go.mod": true, ".github/workflows/ci.yml": true,
		"cmd/reins/engine.go": true, "cmd/reins/toolbox.go": true, "cmd/reins/main.go": true, "tasks/spending.go": true, "bot/web/login.go": true, "internal/store/seat.go": true, "internal/datadir/datadir.go": true,
		"cmd/reins/tools.go": false, "bot/web/pages/tasks.go": false, migrations + "/00099_new.sql": false,
		"gatesmore/x.go": false, "bot/command/names.go": false, "docs/gates.md": false, "tasks/tools/fetch.go": false,
	} {
		if isProtected(file) != want {
			t.Errorf("%s: protected is %v", file, !want)
		}
	}
	for _, pattern := range protected() { // or a renamed file would quietly lose its protection
		if found, _ := filepath.Glob("../../" + pattern); found == nil && !slices.Contains([]string{"go.work*", "vendor"}, pattern) {
			t.Errorf("nothing matches %s", pattern)
		}
	}
}

// A guard that is moved to another file must take its protection along.
func TestEveryFileThatWiresAGuardIsProtected(t *testing.T) {
	source := os.DirFS("../..")
	unseen := []string{"gates.Standard(", "gates.Decide(", "gates.Roster{", "OwnerID() string {", ") ForOwner(", "gates.Budget{", "Budget.UsedUp(", "Budget.Charge(",
		"tools.NewDispatcher(", "egress.New(", "sandbox.Enter(", "web.Console{", "http.SetCookie(", "bot.Fenced(", "ErrSeatLost ="}
	guards := slices.Clone(unseen)
	err := fs.WalkDir(source, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") || strings.HasPrefix(file, "internal/standin/") {
			return err
		}
		text, err := fs.ReadFile(source, file)
		for _, guard := range guards {
			if !strings.Contains(string(text), guard) {
				continue
			}
			unseen = slices.DeleteFunc(unseen, func(g string) bool { return g == guard })
			if !isProtected(file) {
				t.Errorf("%s has %s, and is not protected", file, guard)
			}
		}
		return err
	})
	if err != nil || len(unseen) > 0 {
		t.Errorf("no file has %q: %v", unseen, err)
	}
}
