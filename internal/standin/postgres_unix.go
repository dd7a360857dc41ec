//go:build unix

package standin

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// Postgres is a real server of a test's own, which it may crash.
type Postgres struct {
	URL string

	t        testing.TB
	programs string
	dir      string
	port     int
	as       *syscall.Credential // nil unless we are root, as whom it will not run
}

// StartPostgres serves an empty database on loopback until the test ends.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	initdb, err := exec.LookPath("initdb")
	if debians, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); err != nil && len(debians) > 0 {
		initdb, err = debians[len(debians)-1], nil
	}
	NeedProgram(t, err)
	p := &Postgres{t: t}
	initdb, err = filepath.EvalSymlinks(initdb)
	p.must(err)
	p.programs = filepath.Dir(initdb)
	p.dir, err = os.MkdirTemp("", "postgres") // not t.TempDir, which another user cannot reach
	p.must(err)
	t.Cleanup(func() {
		_, _ = p.run("pg_ctl", "stop", "--mode=immediate") // it may not be running
		p.must(os.RemoveAll(p.dir))
	})
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		p.must(err)
		id, err := strconv.ParseUint(nobody.Uid, 10, 32)
		p.must(err)
		p.as = &syscall.Credential{Uid: uint32(id), Gid: uint32(id)}
		p.must(os.Chown(p.dir, int(id), int(id)))
	}
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	p.must(err)
	p.port = free.Addr().(*net.TCPAddr).Port
	p.URL = fmt.Sprintf("postgres://reins@127.0.0.1:%d/postgres?sslmode=disable", p.port)
	p.mustRun("initdb", "--username=reins", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	p.must(free.Close())
	p.Start()
	return p
}

// Start returns once the server takes connections.
func (p *Postgres) Start() {
	p.t.Helper()
	p.mustRun("pg_ctl", "start", "--log", filepath.Join(p.dir, "log"), "-o", fmt.Sprintf("-p %d -c listen_addresses=127.0.0.1 -c unix_socket_directories=", p.port))
}

// Crash ends the server at once, so that it has to recover from its log.
func (p *Postgres) Crash() {
	p.t.Helper()
	p.mustRun("pg_ctl", "stop", "--mode=immediate")
}

func (p *Postgres) run(program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(context.WithoutCancel(p.t.Context()), filepath.Join(p.programs, program), append(args, "-D", filepath.Join(p.dir, "data"))...)
	cmd.Dir, cmd.SysProcAttr = p.dir, &syscall.SysProcAttr{Credential: p.as}
	return cmd.CombinedOutput()
}

func (p *Postgres) mustRun(program string, args ...string) {
	p.t.Helper()
	if out, err := p.run(program, args...); err != nil {
		p.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func (p *Postgres) must(err error) {
	if p.t.Helper(); err != nil {
		p.t.Fatal(err)
	}
}
