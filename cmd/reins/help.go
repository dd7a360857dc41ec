package main

import (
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
