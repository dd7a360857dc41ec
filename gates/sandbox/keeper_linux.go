package sandbox

import (
	"encoding/gob"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	keeperFlag = "--sandbox-keeper"
	startedFD  = 3 // the keeper writes a byte here once the command is confined
	programFD  = 4 // the keeper's own program, which bubblewrap's view lacks

	watchEvery = 20 * time.Millisecond
)

// plan is what the bot tells a keeper.
type plan struct {
	Command
	Places     places
	Landlock   bool
	RAMFolders []string // their contents count as memory
}

// Enter must be called first in main and in TestMain. In a process that was
// started as a command's keeper it never returns. In any other it does nothing.
func Enter() {
	if len(os.Args) != 2 || os.Args[1] != keeperFlag {
		return
	}
	code, err := keep()
	if err != nil {
		fmt.Fprintf(os.Stderr, "\n[sandbox: %v]\n", err)
	}
	syscall.Exit(code) // os.Exit would idle for a second under the race detector
}

func keep() (code int, err error) {
	// The bot may have inherited open files from whatever started it.
	files, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return 1, err
	}
	for _, file := range files {
		if fd, _ := strconv.Atoi(file.Name()); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	var p plan
	if err := gob.NewDecoder(os.Stdin).Decode(&p); err != nil {
		return 1, fmt.Errorf("read the plan: %w", err)
	}
	// Orphans become the keeper's children, and no command can read or trace it.
	for option, value := range map[int]uintptr{unix.PR_SET_CHILD_SUBREAPER: 1, unix.PR_SET_DUMPABLE: 0} {
		if err := unix.Prctl(option, value, 0, 0, 0); err != nil {
			return 1, fmt.Errorf("become a keeper: %w", err)
		}
	}
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		return 1, fmt.Errorf("this kernel does not list a process's children: %w", err)
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, unix.SIGTERM, unix.SIGINT, unix.SIGHUP)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // however it ends, the bot has let go
		stop <- unix.SIGHUP
	}()

	temp := "/tmp"
	if p.Landlock {
		if temp, err = os.MkdirTemp("", "reins-command-"); err != nil {
			return 1, err
		}
		defer removeFolder(temp)
		p.Places[resolve(temp)] = readWrite
	}
	for i, folder := range p.RAMFolders {
		p.Places[folder] = readWrite
		if i == 0 {
			temp = folder
		}
	}
	defer endDescendants()
	shell, err := startShell(p, temp)
	if err != nil {
		return 1, err
	}
	return watch(p, shell, stop)
}

// watch returns when the shell has exited, or when the command has to end.
func watch(p plan, shell int, stop <-chan os.Signal) (code int, err error) {
	exited := make(chan os.Signal, 1)
	signal.Notify(exited, unix.SIGCHLD)
	tick := time.NewTicker(watchEvery)
	defer tick.Stop()
	for {
		for pid, status := range reap {
			if pid == shell {
				return exitCode(status), nil
			}
		}
		select {
		case <-exited:
		case <-stop:
			return killedCode, nil
		case <-tick.C:
			if err := checkCaps(p); err != nil {
				return killedCode, err
			}
		}
	}
}

// removeFolder also removes what a command made read-only, as Go's module cache is.
func removeFolder(folder string) {
	if os.RemoveAll(folder) == nil {
		return
	}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(folder) // what is still left is in the system's temporary folder
}
