// Command reins is a group-chat agent that sends only what it has checked.
// This package holds the commands, and all the wiring.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"reins/gates/sandbox"
	"reins/internal/store"
	"reins/tasks/tools/page/pdftext"

	"github.com/spf13/cobra"
)

// ownsSignals marks the context of a command that has its process to itself.
type ownsSignals struct{}

func main() {
	sandbox.Enter()
	pdftext.Enter()
	signal.Ignore(syscall.SIGPIPE) // dying of a closed pipe would leave an answer in doubt
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills at once, which is safe too
	root := newRoot()
	if err := root.ExecuteContext(context.WithValue(ctx, ownsSignals{}, true)); err != nil {
		if !errors.Is(err, syscall.EPIPE) { // as after `| head`
			root.PrintErrln("reins:", store.Explained(err))
		}
		os.Exit(1)
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "reins",
		Short:         "A group-chat agent that sends only what it has checked",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	opts := addOptions(root)
	root.AddCommand(newRun(opts), newChat(opts), newTasks(opts), newPair(opts), newUnpair(opts))
	root.AddCommand(newMemory(opts), newContext(opts), newStats(opts), newVerify(opts), newVersion())
	root.AddCommand(newReflect(opts), newReport(opts), newLessons(opts), newRules(opts), newSchedules(opts))
	root.AddCommand(newInit(opts), newDoctor(opts))
	root.AddCommand(newSkills(opts), newMCP(opts), newSlack(), newConsole(opts))
	root.AddCommand(newEval(), newRehearse(opts))
	root.AddCommand(newDemo(opts))
	root.AddCommand(newReload(opts), newBackup(opts), newRestore(opts), newMigrate(opts))
	groupCommands(root)
	explainArguments(root)
	addCompletions(root, opts)
	return root
}
