package main

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"reins/bot/adapter"
	"reins/configs"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/tasks"
)

const tasksOffered = 20

// addCompletions tells a shell what each flag and argument takes. The rest get nothing, rather than the names of files.
func addCompletions(root *cobra.Command, opts *options) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	channels := namesOf(adapters, func(a adapter.Adapter) string { return a.Name })
	flags := map[string]cobra.CompletionFunc{
		"data":       cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		"config":     cobra.FixedCompletions([]string{"toml"}, cobra.ShellCompDirectiveFilterFileExt),
		"log-level":  oneOf("debug", "info", "warn", "error"),
		"log-format": oneOf("text", "json"),
		"lang":       oneOf("en", "zh"),
		"status":     oneOf(taskStatuses()...),
		"provider":   namesOf(llm.Providers, func(p llm.Provider) string { return p.Name }),
		"search":     oneOf(append(configs.SearchProviders(), "none")...),
		"channel":    channels,
		"task":       opts.latestTasks,
	}
	files := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	arguments := map[string]cobra.CompletionFunc{ // by their names in a command's usage
		"FILE": files, "PATH": files, "BINARY": files, "ID": opts.latestTasks, "DATE": oneOf("today", "yesterday"), "CHANNEL": channels,
	}
	var walk func(*cobra.Command)
	walk = func(cmd *cobra.Command) {
		for name, complete := range flags {
			if cmd.Flags().Lookup(name) != nil || cmd.PersistentFlags().Lookup(name) != nil {
				_ = cmd.RegisterFlagCompletionFunc(name, complete) // a command's own stays
			}
		}
		for word := range strings.FieldsSeq(cmd.Use) {
			if complete := arguments[strings.Trim(word, "[].")]; cmd.ValidArgsFunction == nil {
				cmd.ValidArgsFunction = complete
			}
		}
		for _, sub := range cmd.Commands() {
			walk(sub)
		}
	}
	walk(root)
}

func oneOf[Word ~string](words ...Word) cobra.CompletionFunc {
	return namesOf(func() []Word { return words }, func(word Word) string { return string(word) })
}

func namesOf[T any](all func() []T, name func(T) string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
		for _, one := range all() {
			names = append(names, name(one))
		}
		return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func (o *options) latestTasks(cmd *cobra.Command, _ []string, _ string) (numbers []string, _ cobra.ShellCompDirective) {
	_ = o.report(cmd, func(tx *store.Tx, _ io.Writer, _ *time.Location) error { // a prompt is no place for an error
		return tasks.List(tx, "", tasksOffered, func(t tasks.Task) error {
			numbers = append(numbers, cobra.CompletionWithDesc(strconv.FormatInt(t.ID, 10), literal.Printable(clip.Line(t.Request, 50))))
			return nil
		})
	})
	slices.Reverse(numbers)
	return numbers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
