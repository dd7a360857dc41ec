package standin

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Checkout is a git repository that a test has made, on the branch main.
type Checkout struct {
	Dir string
	t   testing.TB
}

// NewCheckout commits some files, given as names and contents in turn.
func NewCheckout(t testing.TB, files ...string) Checkout {
	t.Helper()
	_, missing := exec.LookPath("git")
	NeedProgram(t, missing)
	c := Checkout{Dir: t.TempDir(), t: t}
	c.Write(files...)
	c.Sh("git init -q -b main && git add -A && git commit -q --allow-empty -m start")
	return c
}

// Write takes names and contents in turn. A file that begins as a script can be run.
func (c Checkout) Write(files ...string) {
	c.t.Helper()
	for ; len(files) > 0; files = files[2:] {
		path, mode := filepath.Join(c.Dir, files[0]), os.FileMode(0o644)
		if strings.HasPrefix(files[1], "#!") {
			mode = 0o755
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(files[1]), mode)); err != nil {
			c.t.Fatal(err)
		}
	}
}

// Sh runs a line in the checkout as its owner would, and returns the trimmed output.
func (c Checkout) Sh(line string) string {
	c.t.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = c.Dir, []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=owner", "GIT_AUTHOR_EMAIL=owner@example.com", "GIT_COMMITTER_NAME=owner", "GIT_COMMITTER_EMAIL=owner@example.com",
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

// At is another folder, in which to run lines and write files.
func (c Checkout) At(dir string) Checkout { return Checkout{Dir: dir, t: c.t} }
