package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestAResultIsWhatAShellWouldShow(t *testing.T) {
	onEachBackend(t, func(s *site) {
		for line, want := range map[string]Result{
			`echo 一; echo 二 >&2; echo 三 > /dev/stdout; exit 3`: {Output: "一\n二\n三\n", ExitCode: 3},
			`cat; wc -c`:            {Output: "0\n"},
			`yes | head -1`:         {Output: "y\n"},
			`cat <(printf 'a\xff')`: {Output: "a?"},
			`kill -TERM $$`:         {ExitCode: 143},
			`timeout 0.01 sleep 60`: {ExitCode: 124},
			`: >&3 || : >&4`:        {Output: "/bin/bash: line 1: 3: Bad file descriptor\n/bin/bash: line 1: 4: Bad file descriptor\n", ExitCode: 1},
		} {
			if got := s.sh(line); got != want {
				s.Errorf("%s\ngot %+v, want %+v", line, got, want)
			}
		}
	})
}

func TestUsualProgramsWork(t *testing.T) {
	onEachBackend(t, func(s *site) {
		s.needs("python3")
		s.needs("git")
		s.MemoryMB = 256
		s.prints(`git init -q . && git add note && git -c user.name=a -c user.email=a@example.com commit -qm one && git log --format=%s`, "one")
		s.prints(`tar czf a.tgz --owner=7 note && rm note && tar xf a.tgz && sed -i s/o/h/ note && awk 1 note`, "hurs")
		s.prints(python(`import asyncio, subprocess, tempfile
tempfile.TemporaryFile().write(b"x")
asyncio.run(asyncio.to_thread(subprocess.run, ["echo", "中文"], start_new_session=True))`), "中文")
		for program, line := range map[string]string{
			"/usr/bin/node":        `node -e 'new WebAssembly.Memory({initial: 1})'`,
			"/usr/bin/java":        `java -Xms1g -version`,
			"/usr/local/go/bin/go": `go version`,
		} {
			if _, err := os.Stat(program); err == nil {
				s.prints(line+" &> log || cat log", "")
			}
		}
	})
}

func TestOtherProcessesAreOutOfReach(t *testing.T) {
	onEachBackend(t, func(s *site) {
		other := exec.Command("sleep", "600")
		other.Env = []string{"KEY=" + secret}
		s.must(other.Start())
		defer func() { _, _ = other.Process.Kill(), other.Wait() }()
		s.Grants.Env = []string{fmt.Sprint("OTHER=", other.Process.Pid), "TEXT=a b\n$c", "LANG=C"}
		s.prints(`echo "$TEXT $LANG"; unset TEXT; env | cut -d= -f1 | sort | xargs`,
			"a b\n$c C\nGIT_CONFIG_NOSYSTEM HOME LANG OTHER PATH PWD R SHLVL TMPDIR _")
		s.refuses(`cat /proc/$OTHER/environ`, `cat /proc/$OTHER/cmdline`, `kill -0 $OTHER`, `renice -n 19 -p $OTHER`,
			`prlimit --pid $OTHER --nofile=9`, `cat /proc/$PPID/environ`, `prlimit --pid $PPID --nofile=9`, `unshare --user true`)
		s.prints(`kill -STOP $PPID 2> /dev/null; kill -KILL $PPID 2> /dev/null; echo kept`, "kept")
		s.refuses(`chmod 0 note; cat note`) // root keeps no capability
	})
}

func TestCaps(t *testing.T) {
	onEachBackend(t, func(s *site) {
		s.needs("python3")
		s.stopsFor(fmt.Sprintf(`for i in {0..%d}; do sleep 600 & done; wait`, maxThreads), "processes")
		s.prints(`truncate -s 1G large`, "")
		s.refuses(`truncate -s 1025M large`)

		s.MemoryMB = 64
		s.stopsFor(python(`import os, time
os.fork(); os.fork(); os.setsid() if os.getsid(0) != os.getpid() else 0
held = b"x" * (24 << 20); time.sleep(600)`), "64 MB of memory")
		s.prints(python(`import mmap, os, time
reserved, shared = mmap.mmap(-1, 1 << 30, mmap.MAP_PRIVATE), b"x" * (24 << 20)
os.fork(); os.fork(); time.sleep(0.1)`), "")
		if s.box.bwrap != "" {
			s.stopsFor(`head -c 80M /dev/zero > /tmp/held; sleep 600`, "64 MB of memory")
		}
	})
}

func TestAFloodOfOutputCostsNoMemory(t *testing.T) {
	for _, backend := range backends {
		t.Run(backend, func(t *testing.T) {
			s := newSite(t, backend)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got := s.sh(`echo first; yes | head -c 64M; echo last`).Output
			runtime.ReadMemStats(&after)
			if !strings.HasPrefix(got, "first\n") || !strings.HasSuffix(got, "last\n") || !strings.Contains(got, "output cut") || len(got) > 16<<10 {
				t.Errorf("got %d bytes: %.40q", len(got), got)
			}
			if grown := after.TotalAlloc - before.TotalAlloc; grown > 2<<20 {
				t.Errorf("allocated %d bytes", grown)
			}
		})
	}
}

// scatter leaves processes that have left the shell's session and ignore
// polite signals. All hold the pipe open, so its end shows that all are gone.
const scatter = `exec 9> pipe; trap '' TERM HUP; (setsid sh -c 'sleep 600 & echo >&9; touch left' &> /dev/null &)
until [ -e left ]; do sleep 0.001; done; rm left; `

// pipe returns the reading end, without a wait for a writer.
func (s *site) pipe() *os.File {
	path := filepath.Join(s.Workspace, "pipe")
	s.must(unix.Mkfifo(path, 0o600))
	pipe, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	s.must(err)
	s.Cleanup(func() { pipe.Close() })
	return pipe
}

func awaitWriter(pipe *os.File) {
	for n := 0; n == 0; n, _ = pipe.Read(make([]byte, 1)) {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(pipe.Fd()), Events: unix.POLLIN}}, -1)
	}
}

func (s *site) allGone(pipe *os.File) {
	s.Helper()
	polled := []unix.PollFd{{Fd: int32(pipe.Fd()), Events: unix.POLLIN}}
	if _, err := unix.Poll(polled, 0); err != nil || polled[0].Revents&unix.POLLHUP == 0 {
		s.Errorf("a process outlived the command (%v)", err)
	}
}

func TestTheTreeEndsWithTheShell(t *testing.T) {
	onEachBackend(t, func(s *site) {
		pipe := s.pipe()
		s.prints(scatter+`sleep 600 & echo done`, "done")
		s.allGone(pipe)
	})
}

func TestTheTreeEndsOnCancel(t *testing.T) {
	onEachBackend(t, func(s *site) {
		pipe := s.pipe()
		ctx, cancel := context.WithCancel(s.Context())
		go func() { awaitWriter(pipe); cancel() }()
		got, err := s.box.Run(ctx, s.command(`echo begun; `+scatter+`sleep 600`))
		if !errors.Is(err, context.Canceled) || got.TimedOut || got.Output != "begun\n" {
			s.Errorf("got %+v, %v", got, err)
		}
		s.allGone(pipe)
		if _, err := s.box.Run(ctx, s.command(`true`)); !errors.Is(err, context.Canceled) {
			s.Errorf("after the cancel: %v", err)
		}
	})
}

func TestTheTreeEndsOnTimeOut(t *testing.T) {
	onEachBackend(t, func(s *site) {
		pipe := s.pipe()
		// The first time-outs fall while the sandbox is still starting.
		for s.Timeout = time.Microsecond; ; s.Timeout *= 2 {
			got := s.sh(scatter + `echo begun; sleep 600`)
			if !got.TimedOut || s.Timeout > time.Minute {
				s.Fatalf("after %v: %+v", s.Timeout, got)
			}
			if strings.Contains(got.Output, "begun") {
				break
			}
		}
		s.allGone(pipe)
	})
}

func actAsBot(bwrap, workspace, line string) {
	_, err := (&Sandbox{bwrap: bwrap}).Run(context.Background(), Command{Line: line, Workspace: workspace})
	fmt.Println("the command ended by itself:", err)
	os.Exit(1)
}

func TestTheTreeEndsWhenTheBotIsKilled(t *testing.T) {
	onEachBackend(t, func(s *site) {
		pipe := s.pipe()
		bot := exec.Command(self, "as-bot", s.box.bwrap, s.Workspace, scatter+`sleep 600`)
		bot.Stdout = os.Stdout
		s.must(bot.Start())
		awaitWriter(pipe)
		_, _ = bot.Process.Kill(), bot.Wait()
		s.must(pipe.SetReadDeadline(time.Now().Add(time.Minute)))
		_, err := io.ReadAll(pipe)
		s.must(err)
	})
}

func TestFindPrefersBubblewrapThatWorks(t *testing.T) {
	finds := func(s *site, want string) {
		box, err := Find("", s.path("data"))
		s.must(err)
		if box.Name() != want {
			s.Errorf("found %s, want %s", box.Name(), want)
		}
		s.box, s.Grants.Folders = box, []Folder{{Path: s.root}}
		s.refuses(`cat $R/data/reins.db`)
	}
	t.Run("bubblewrap", func(t *testing.T) { finds(newSite(t, "bubblewrap"), "bubblewrap") })
	t.Run("Landlock", func(t *testing.T) {
		s := newSite(t, "Landlock")
		t.Setenv("PATH", s.path("bin"))
		finds(s, "Landlock")
		s.must(os.Chmod(s.write("bin/bwrap", "#!/bin/sh\necho no namespaces; exit 1"), 0o700))
		finds(s, "Landlock")
	})
	t.Run("neither", func(t *testing.T) {
		t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
		if _, err := Find(); err == nil || !strings.Contains(err.Error(), "apt install bubblewrap") || !strings.Contains(err.Error(), "absent") {
			t.Errorf("got %v", err)
		}
	})
}
