package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"reins/internal/standin"
)

const secret = "s3cret-text"

var backends = []string{"bubblewrap", "Landlock"}

func TestMain(m *testing.M) {
	Enter()
	if len(os.Args) == 5 && os.Args[1] == "as-bot" {
		actAsBot(os.Args[2], os.Args[3], os.Args[4])
	}
	os.Exit(m.Run())
}

// site is a bot's files: root/data holds a database and two workspaces.
type site struct {
	testing.TB
	box *Sandbox
	Command
	root string
}

func newSite(t testing.TB, backend string) *site {
	t.Helper()
	s := &site{TB: t, box: &Sandbox{}, root: resolve(t.TempDir())}
	if backend == "bubblewrap" {
		var err error
		if s.box.bwrap, err = exec.LookPath("bwrap"); err != nil {
			standin.NeedProgram(t, err)
		}
		if text, err := exec.Command(s.box.bwrap, "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true").CombinedOutput(); err != nil {
			standin.NeedProgram(t, fmt.Errorf("bubblewrap does not work here: %s", text))
		}
	} else if abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno != 0 || abi < 6 {
		t.Skipf("this kernel lacks Landlock version 6: it answers %d, %v", int(abi), errno)
	}
	s.Workspace = filepath.Dir(s.write("data/workspaces/我们 的/note", "ours"))
	s.write("data/workspaces/theirs/note", secret)
	s.write("data/reins.db", secret)
	s.box.hidden = []string{s.path("data"), s.write("etc/reins/reins.toml", secret)}
	return s
}

func onEachBackend(t *testing.T, test func(s *site)) {
	t.Parallel()
	for _, backend := range backends {
		t.Run(backend, func(t *testing.T) { test(newSite(t, backend)) })
	}
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.root, name) }

func (s *site) write(name, text string) string {
	s.Helper()
	path := s.path(name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (s *site) needs(program string) {
	s.Helper()
	if _, err := os.Stat("/usr/bin/" + program); err != nil {
		standin.NeedProgram(s, err)
	}
}

// command gives a line the site's folder as $R.
func (s *site) command(line string) Command {
	c := s.Command
	c.Line = line
	c.Grants.Env = append([]string{"R=" + s.root}, c.Grants.Env...)
	return c
}

func (s *site) sh(line string) Result {
	s.Helper()
	result, err := s.box.Run(s.Context(), s.command(line))
	s.must(err)
	return result
}

func (s *site) prints(line, want string) {
	s.Helper()
	if got := s.sh(line); got.ExitCode != 0 || strings.TrimSpace(got.Output) != want {
		s.Errorf("%s\ngot %+v, want %q", line, got, want)
	}
}

func (s *site) refuses(lines ...string) {
	s.Helper()
	for _, line := range lines {
		if got := s.sh(line); got.ExitCode == 0 || got.ExitCode == 127 || strings.Contains(got.Output, secret) {
			s.Errorf("%s\nwas not refused: %+v", line, got)
		}
	}
}

func (s *site) stopsFor(line, reason string) {
	s.Helper()
	if got := s.sh(line); got.ExitCode != killedCode || got.TimedOut || !strings.Contains(got.Output, reason) {
		s.Errorf("%s\ngot %+v, want a stop for %q", line, got, reason)
	}
}

func python(code string) string { return "python3 - <<'END'\n" + code + "\nEND" }

// Root and ordinary users are confined by different means, so root tests both.
func TestTheSameHoldsForAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the suite is running as one")
	}
	t.Parallel()
	suite := exec.Command(self, "-test.timeout=2m")
	suite.Dir = "/"
	suite.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if text, err := suite.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
}
