package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	maxFileBytes = 1 << 30
	niceness     = 10 // the bot and the keeper come before any command
	searchPath   = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin:/usr/local/go/bin"

	// awaitGate holds the command back until its confinement is complete.
	awaitGate = `read -r _ <&3 && exec "$@" 3<&-`
)

// startShell starts the confined command, and tells the bot so.
func startShell(p plan, temp string) (pid int, err error) {
	gate, open, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer gate.Close()
	defer open.Close()
	shell := "/bin/bash" // which is what models write
	if _, err := os.Stat(shell); err != nil {
		shell = "/bin/sh"
	}
	cmd := exec.Command("/bin/sh", "-c", awaitGate, "sh", shell, "-c", p.Line)
	cmd.Dir = p.Workspace
	cmd.Env = append([]string{
		"PATH=" + searchPath, "HOME=" + p.Workspace, "TMPDIR=" + temp, "LANG=C.UTF-8",
		"GIT_CONFIG_NOSYSTEM=1", // git gives up on a file that it may not read
	}, p.Grants.Env...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = os.Stdout, os.Stderr, []*os.File{gate}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	onSpentThread(func() {
		if err = confineThread(p); err == nil {
			err = cmd.Start()
		}
	})
	if err != nil {
		return 0, err
	}
	for resource, limit := range map[int]uint64{unix.RLIMIT_FSIZE: maxFileBytes, unix.RLIMIT_CORE: 0} {
		var inherited unix.Rlimit
		if err := unix.Getrlimit(resource, &inherited); err != nil {
			return 0, fmt.Errorf("read the limits on files: %w", err)
		}
		limit = min(limit, inherited.Cur)
		if err := unix.Prlimit(cmd.Process.Pid, resource, &unix.Rlimit{Cur: limit, Max: limit}, nil); err != nil {
			return 0, fmt.Errorf("limit the size of files: %w", err)
		}
	}
	if _, err := unix.Write(startedFD, []byte{1}); err != nil {
		return 0, err
	}
	_, err = open.WriteString("\n")
	return cmd.Process.Pid, err
}

// confineThread gives up, for this thread and its children, all that a command may not have.
func confineThread(p plan) error {
	_ = unix.Setpriority(unix.PRIO_PROCESS, 0, niceness) // refused only if the bot is nicer still
	if err := dropPrivileges(); err != nil {
		return err
	}
	if p.Landlock {
		if err := enterLandlock(p.Places); err != nil {
			return err
		}
	}
	// Bubblewrap's mounts guard modes and times, but for its devices, which root owns.
	if !p.Landlock && os.Geteuid() != 0 {
		_, err := installFilter(commandRules(p), 0)
		return err
	}
	listener, err := installFilter(append(commandRules(p), attributeRules()...), unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	if err == nil {
		go serveAttributes(listener, p.Places)
	}
	return err
}

// dropPrivileges leaves this thread no capability, and no way to gain one.
func dropPrivileges() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("renounce new privileges: %w", err)
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	return nil
}

// onSpentThread runs f on a thread of its own, and returns when that thread is
// gone: while it shares the command's confinement, the command may signal it.
func onSpentThread(f func()) {
	spent := make(chan int)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() { // the first thread never exits, so hold it and take another
			onSpentThread(f)
			runtime.UnlockOSThread()
		} else {
			f()
			spent <- unix.Gettid()
		}
		close(spent)
	}()
	for thread := range spent {
		for unix.Tgkill(os.Getpid(), thread, 0) == nil {
			_, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
		}
	}
}
