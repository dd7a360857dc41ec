//go:build unix

package mcp

import (
	"fmt"
	"os/exec"
	"syscall"
)

// inGroup has cmd start in a process group of its own, which end kills. The
// group's leader is a shell that waits for a pipe to close, so reins's death does the same.
func inGroup(cmd *exec.Cmd) (end func(), err error) {
	leader := exec.Command("/bin/sh", "-c", `trap "" HUP INT TERM; read _; kill -KILL 0`) // with no context, since it must outlive a killed reins
	leader.Env, leader.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	pipe, err := leader.StdinPipe()
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start the shell that watches over it: %w", err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	return func() {
		_ = pipe.Close()
		_ = leader.Wait() // it dies by its own signal
	}, nil
}
