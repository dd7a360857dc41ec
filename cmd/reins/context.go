package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"reins/bot/terminal"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/memory"
	"reins/tasks"
	"reins/tasks/worker"
)

func newContext(opts *options) *cobra.Command {
	cmd, asJSON := newListings("context", "Look at what the model is shown")
	show := &cobra.Command{
		Use: "show [CHAT]", Short: "Print what a chat's prompt holds, layer by layer; by default, the owner's DM in the terminal",
		Example: "  reins context show --chat study\n  reins context show --task 12", Args: cobra.MaximumNArgs(1),
	}
	name := show.Flags().String("chat", "", "a room's name, or a chat's id such as slack:C0123ABCD")
	number := show.Flags().Int64("task", 0, "the prompt of task `N`, with its progress")
	show.MarkFlagsMutuallyExclusive("chat", "task")
	show.RunE = func(cmd *cobra.Command, args []string) error {
		in, err := chatNamed(cmp.Or(append(args, *name, string(terminal.OwnerChat))...))
		if err != nil {
			return err
		}
		return opts.with(cmd, onlyLooks, slog.LevelWarn, func(a *app) error {
			return a.withEngine(cmd.Context(), in, func(e *engine) error {
				return a.db.Read(cmd.Context(), func(tx *store.Tx) error {
					return e.showContext(cmd.Context(), tx, cmd.OutOrStdout(), tasks.Task{ID: *number, Kind: tasks.Answer, Chat: in, Message: memory.NextRequest}, *asJSON)
				})
			})
		})
	}
	cmd.AddCommand(show)
	return cmd
}

func (e *engine) showContext(ctx context.Context, tx *store.Tx, out io.Writer, task tasks.Task, asJSON bool) (err error) {
	if task.ID != 0 {
		var found bool
		if task, found, err = tasks.ByID(tx, task.ID); !found {
			return cmp.Or(err, errors.New("there is no such task; see `reins tasks list`"))
		}
	}
	layers, err := e.worker.Layers(ctx, tx, task)
	for _, layer := range layers {
		size := utf8.RuneCountInString(layer.Text)
		if err == nil && asJSON {
			err = writeJSON(out, struct {
				worker.Layer
				Characters int `json:"characters"`
				Bytes      int `json:"bytes"`
			}{layer, size, len(layer.Text)})
		} else if err == nil {
			_, err = fmt.Fprintf(out, "== %s: %d characters, %d bytes\n%s\n\n", layer.Name, size, len(layer.Text), literal.Printable(layer.Text))
		}
	}
	return err
}
