package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// groupCommands orders the help by what a person wants to do. A command that is in no group is listed last.
func groupCommands(root *cobra.Command) {
	root.Long = root.Short + ".\n\nNew here? `reins demo` shows it at work, and `reins init` sets it up."
	for _, group := range []struct{ title, names string }{
		{"Start:", "demo init run chat console"},
		{"Set up:", "doctor pair unpair slack skills mcp"},
		{"See what it did:", "tasks stats report lessons rules schedules memory context"},
		{"Look after it:", "reload backup restore migrate reflect"},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range root.Commands() {
			if slices.Contains(strings.Fields(group.names), cmd.Name()) {
				cmd.GroupID = group.title
			}
		}
	}
}

// explainArguments has a command that is given too few or too many arguments show how it is used.
func explainArguments(cmd *cobra.Command) {
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			err := check(cmd, args)
			switch {
			case err == nil:
				return nil
			case cmd.HasSubCommands():
				return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
			case len(args) == 0:
				return fmt.Errorf("an argument is missing; usage: %s", cmd.UseLine())
			case strings.HasPrefix(err.Error(), "accepts ") || strings.HasPrefix(err.Error(), "unknown command"): // cobra's words
				return fmt.Errorf("%q is one argument too many; usage: %s", args[len(args)-1], cmd.UseLine())
			}
			return err
		}
	}
	for _, sub := range cmd.Commands() {
		explainArguments(sub)
	}
}
