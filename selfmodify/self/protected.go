package self

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"reins/internal/clip"
	"reins/selfmodify/coding"
)

const migrations = "internal/store/migrations"

// protected matches a file, or a folder with all in it.
func protected() []string {
	return []string{
		// The gates and the verifier, and where they are applied.
		"gates", "configs/prompts/judge.txt", "configs/prompts/reviewer.txt", "configs/settings_gates*", "tasks/worker/review*", "tasks/worker/calls*", "tasks/honesty*",
		// The dispatcher.
		"tasks/tools/dispatcher*", "tasks/tools/admission*", "tasks/tools/tool.go", "internal/toolcall",
		// Approvals, and who may give them.
		"tasks/approval*", "tasks/desk*", "tasks/proposal", "bot/command/approve*", "bot/command/command.go", "bot/intake*", "configs/phrases_approval*",
		// This pipeline and the scorecard.
		"selfmodify", "tasks/change*", "configs/settings_self*", "configs/settings_repos*", "internal/store/migrate*",
		"cmd/reins/self*", "cmd/reins/eval*", "cmd/reins/coding*", "cmd/reins/run.go",
		// What is built, and how it is checked.
		"go.sum", "go.work*", "vendor", ".ci", ".golangci*",
	}
}

func isProtected(file string) bool {
	for name := strings.ToLower(file); name != "."; name = path.Dir(name) { // some file systems ignore case
		if slices.ContainsFunc(protected(), func(pattern string) bool {
			matched, _ := path.Match(pattern, name) // the patterns are well formed
			return matched
		}) || isProtectedAnywhere(path.Base(name)) {
			return true
		}
	}
	return false
}

// isProtectedAnywhere names the files that git and Go obey in any folder. A go.mod takes its folder out of the checks.
func isProtectedAnywhere(name string) bool {
	return name == "go.mod" || strings.HasPrefix(name, ".git")
}

func (p Pipeline) protect(_ context.Context, t *coding.Trial) (string, error) {
	if touched := slices.DeleteFunc(t.Paths(), func(file string) bool { return !isProtected(file) }); len(touched) > 0 {
		return "", fmt.Errorf("reins may not change these itself: %s", strings.Join(touched, ", "))
	}
	root, err := os.OpenRoot(t.Worktree)
	if err != nil {
		return "", err
	}
	defer root.Close()
	for _, file := range t.Files {
		if path.Dir(file.Path) != migrations {
			continue
		}
		// An undo leaves what the migration added, which does no harm.
		text, err := fs.ReadFile(root.FS(), file.Path)
		if file.Deleted && t.Lease.Brief.Change.Undoes != 0 {
			continue
		} else if err != nil || file.Removed > 0 || file.Added < strings.Count(string(text), "\n") {
			return "", fmt.Errorf("%s: a migration may not be changed or removed; add a new one", file.Path)
		} else if err := OnlyAdds(string(text)); err != nil {
			return "", fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	return "none is touched", nil
}

// OnlyAdds accepts a migration after which an older binary can still read and write.
// It may create tables, fill and constrain those, add columns, and add plain indexes.
func OnlyAdds(migration string) error {
	up := regexp.MustCompile(`(?im)^\s*--\s*\+goose\s+down\b`).Split(migration, 2)[0]
	// One pass, since each of these can hold what would open another.
	bare := regexp.MustCompile("(?s)--[^\n]*|/\\*.*?\\*/|'[^']*'|\"[^\"]*\"|`[^`]*`|\\[[^\\]]*\\]").ReplaceAllStringFunc(up, func(token string) string {
		if name := token[1 : len(token)-1]; token[0] == '"' && regexp.MustCompile(`^\w+$`).MatchString(name) {
			return " " + name + " "
		} else if token[0] == '-' || token[0] == '/' {
			return " "
		}
		return " ? "
	})
	var (
		creates = regexp.MustCompile(`^create (?:virtual )?table (\w+) ?(?:\(|using )`)
		binds   = regexp.MustCompile(`^(?:create unique index (?:if not exists )?\w+ on|insert into) (\w+)`)
		adds    = regexp.MustCompile(`^(?:create (?:index|view|table if not exists) |alter table \w+ add )`)
		widens  = regexp.MustCompile(`^alter table (\w+) add `)
		own     []string
	)
	for statement := range strings.SplitSeq(strings.ToLower(bare), ";") {
		statement = strings.Join(strings.Fields(statement), " ")
		if table := creates.FindStringSubmatch(statement); table != nil {
			own = append(own, table[1])
		} else if table := widens.FindStringSubmatch(statement); table != nil && !slices.Contains(own, table[1]) && mayRefuseARow(statement) {
			return errors.New("a column that is added to a table in use may have no CHECK, and NOT NULL only with a DEFAULT: " + strconv.Quote(clip.Line(statement, 80)))
		} else if table := binds.FindStringSubmatch(statement); statement != "" && !adds.MatchString(statement) && (table == nil || !slices.Contains(own, table[1])) {
			return errors.New("a migration may only add tables, columns and plain indexes, and not: " + strconv.Quote(clip.Line(statement, 80)))
		}
	}
	return nil
}

// mayRefuseARow reports whether a new column could fail an insert that leaves it out.
// SQLite accepts such a column while its table is empty.
func mayRefuseARow(column string) bool {
	has := func(words string) bool { return regexp.MustCompile(`\b` + words + `\b`).MatchString(column) }
	return has("check") || has("not null") && (!has("default") || has("default null"))
}
