package tools

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"reins/configs"
	"reins/gates/sandbox"
	"reins/internal/chat"
	"reins/internal/toolcall"
)

// fileTooLarge is how a shell reports SIGXFSZ.
const fileTooLarge = 128 + 25

// Shell runs commands in a sandbox, in the chat's workspace.
type Shell struct {
	Sandbox    *sandbox.Sandbox
	Workspaces Workspaces
	Grants     map[chat.ID][]configs.Grant
	// Skills, if set, gives the folders of the skills that a log has activated, the latest last.
	Skills   func([]toolcall.Record) []string
	Timeout  time.Duration
	MemoryMB int
}

type runArgs struct {
	Command string `json:"command"`
}

// RunCommand returns the run_command tool.
func (s Shell) RunCommand() Tool {
	return NewPlanned("run_command", "Run a shell command in this chat's workspace, in a sandbox. If the owner's OK is needed, they are asked for you.",
		toolcall.Exec, s.run, s.plan)
}

func (s Shell) plan(_ context.Context, scope Scope, args runArgs) (action toolcall.Action, _ error) {
	if action.Subject = strings.TrimSpace(args.Command); action.Subject == "" || strings.ContainsRune(action.Subject, 0) {
		return action, Fail(toolcall.BadArguments, "the command is empty or holds a NUL")
	}
	if len(args.Command) > sandbox.LongestLine {
		return action, Fail(toolcall.TooLarge, "the command is longer than 128 KB; write it to a file and run that")
	}
	action.Grants, _ = s.grantsOf(scope.Chat)
	return action, nil
}

// grantsOf gives a chat's grants as the owner is shown them, and as the sandbox takes them.
func (s Shell) grantsOf(id chat.ID) (shown toolcall.Grants, given sandbox.Grants) {
	for _, grant := range s.Grants[id] {
		shown.Reads, shown.Writes = append(shown.Reads, grant.Folders...), append(shown.Writes, grant.WritableFolders...)
		shown.Network = shown.Network || grant.Network
		for _, v := range grant.Variables {
			shown.Variables, given.Env = append(shown.Variables, v.Name), append(given.Env, v.Name+"="+v.Value)
		}
	}
	for _, path := range shown.Reads {
		given.Folders = append(given.Folders, sandbox.Folder{Path: path})
	}
	for _, path := range shown.Writes {
		given.Folders = append(given.Folders, sandbox.Folder{Path: path, Writable: true})
	}
	given.Network = shown.Network
	return shown, given
}

// Run is for a command of code's own. The error of one that fails holds its output.
func (s Shell) Run(ctx context.Context, scope Scope, line string) (string, error) {
	return s.run(ctx, scope, runArgs{line})
}

func (s Shell) run(ctx context.Context, scope Scope, args runArgs) (string, error) {
	return s.Workspaces.changing(ctx, scope, "", func() (string, error) { return s.runHere(ctx, scope, args) })
}

func (s Shell) runHere(ctx context.Context, scope Scope, args runArgs) (string, error) {
	workspace := s.Workspaces.Folder(scope.files())
	if err := os.MkdirAll(workspace, 0o700); err != nil {
		return "", fileFailure(".", err)
	}
	_, grants := s.grantsOf(scope.Chat)
	command := sandbox.Command{Line: args.Command, Workspace: workspace, Grants: grants, Timeout: s.Timeout, MemoryMB: s.MemoryMB}
	if s.Skills != nil {
		command.Skills = s.Skills(scope.Calls)
	}
	for _, folder := range command.Skills[max(0, len(command.Skills)-1):] {
		command.Grants.Env = append(command.Grants.Env, "SKILL_DIR="+folder)
	}
	result, err := s.Sandbox.Run(ctx, command)
	if err != nil {
		return "", failConcealing("", err, "the sandbox could not start the command")
	}
	output := result.Output
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	if result.TimedOut {
		return "", Fail(toolcall.TimedOut, "%sstopped after %s, the limit for a command", output, s.Timeout)
	}
	if result.ExitCode == fileTooLarge {
		return "", Fail(toolcall.TooLarge, "%sstopped for writing a file of over 1 GB, the limit for a command", output)
	}
	if output += fmt.Sprint("exit status ", result.ExitCode); result.ExitCode != 0 {
		return "", Fail("", "%s", output)
	}
	return output, nil
}
