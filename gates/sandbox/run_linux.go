package sandbox

import (
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const self = "/proc/self/exe" // still this program after an upgrade has replaced the file

// Find returns a sandbox that has just run a command here. No command will see
// the hidden paths, except for its own workspace inside one.
func Find(hidden ...string) (*Sandbox, error) {
	s := &Sandbox{}
	if err := s.hide(hidden); err != nil {
		return nil, err
	}
	bwrap, bwrapErr := exec.LookPath("bwrap")
	if bwrapErr == nil {
		s.bwrap = bwrap
		if bwrapErr = s.probe(); bwrapErr == nil {
			return s, nil
		}
	}
	s.bwrap = ""
	if err := s.probe(); err != nil {
		return nil, fmt.Errorf("no sandbox works here: install bubblewrap (apt install bubblewrap) and allow it user namespaces, "+
			"or use Linux 6.12 or later with Landlock on (%w; %w)", bwrapErr, err)
	}
	return s, nil
}

func (s *Sandbox) hide(paths []string) error {
	for _, path := range paths {
		if path == "" {
			continue
		}
		path, err := filepath.Abs(path)
		if err != nil {
			return fmt.Errorf("locate a path to hide from commands: %w", err)
		}
		s.hidden = append(s.hidden, path)
	}
	return nil
}

func (s *Sandbox) probe() error {
	workspace, err := os.MkdirTemp("", "reins-probe-")
	if err != nil {
		return err
	}
	defer os.Remove(workspace)
	result, err := s.Run(context.Background(), Command{Line: "true", Workspace: workspace, Timeout: 10 * time.Second})
	if err == nil && (result.ExitCode != 0 || result.TimedOut) {
		err = fmt.Errorf("`true` failed under %s with status %d: %s", s.Name(), result.ExitCode, strings.TrimSpace(result.Output))
	}
	return err
}

// run starts a keeper and waits for it. If ctx cut the command short, the error is ctx's.
func (s *Sandbox) run(ctx context.Context, c Command) (Result, error) {
	view, err := newView(c, s.hidden)
	if err != nil {
		return Result{}, err
	}
	program, err := os.Open(self)
	if err != nil {
		return Result{}, err
	}
	defer program.Close()
	started, announce, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	defer started.Close()
	defer announce.Close()

	p := plan{Command: c, Places: view.places, Landlock: s.bwrap == ""}
	keeper := exec.CommandContext(ctx, self, keeperFlag)
	if !p.Landlock {
		p.RAMFolders = view.ramFolders()
		args := append(view.bubblewrapArgs(c.Grants.Network), fmt.Sprintf("/proc/self/fd/%d", programFD), keeperFlag)
		keeper = exec.CommandContext(ctx, s.bwrap, args...)
	}
	var printed output
	keeper.Stdout, keeper.Stderr = &printed, &printed
	keeper.ExtraFiles = []*os.File{announce, program}
	keeper.Env = []string{"TMPDIR=" + os.TempDir()}
	keeper.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // no terminal to type into
	lifeline, err := keeper.StdinPipe()
	if err != nil {
		return Result{}, err
	}
	keeper.Cancel = lifeline.Close
	keeper.WaitDelay = 10 * time.Second // for a keeper that was itself frozen or killed
	if err := keeper.Start(); err != nil {
		return Result{}, err
	}
	announce.Close()
	// The plan holds secrets, which arguments would show to every user.
	sendErr := gob.NewEncoder(lifeline).Encode(p)
	n, _ := started.Read(make([]byte, 1))
	waitErr := keeper.Wait()

	if keeper.ProcessState == nil {
		return Result{}, waitErr
	}
	result := Result{Output: printed.String(), ExitCode: exitCode(keeper.ProcessState.Sys().(syscall.WaitStatus))}
	switch {
	case ctx.Err() != nil && (n == 0 || result.ExitCode == killedCode):
		return result, ctx.Err()
	case n == 0:
		return Result{}, fmt.Errorf("%s (%w)", strings.TrimSpace(result.Output), cmp.Or(waitErr, sendErr, io.ErrUnexpectedEOF))
	}
	return result, nil
}

const killedCode = 128 + int(syscall.SIGKILL)

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
