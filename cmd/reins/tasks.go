package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/width"

	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/tasks"
	"reins/tasks/timeline"
)

func newTasks(opts *options) *cobra.Command {
	cmd, asJSON := newListings("tasks", "Look at tasks")
	cmd.AddCommand(newTasksList(opts, asJSON), newTasksShow(opts, asJSON))
	return cmd
}

func taskStatuses() []tasks.Status {
	return []tasks.Status{tasks.Queued, tasks.Running, tasks.Waiting, tasks.Done, tasks.Failed, tasks.Cancelled}
}

func newTasksList(opts *options, asJSON *bool) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List tasks, oldest first", Args: cobra.NoArgs}
	const statuses = "queued, running, waiting, done, failed or cancelled"
	typedStatus := cmd.Flags().String("status", "", "only those that are "+statuses)
	window := addWindow(cmd, "tasks", asJSON)
	cmd.RunE = func(*cobra.Command, []string) error {
		status := tasks.Status(strings.ToLower(*typedStatus))
		if status != "" && !slices.Contains(taskStatuses(), status) {
			return fmt.Errorf("--status is %q; use %s", *typedStatus, statuses)
		}
		return window.list(opts, func(tx *store.Tx, out io.Writer, zone *time.Location) error {
			return tasks.List(tx, status, window.last, func(t tasks.Task) error {
				if window.shown++; *asJSON {
					return writeJSON(out, t)
				}
				_, err := fmt.Fprintf(out, "%-6d %-9s  %s  %-22s %s\n", t.ID, t.Status,
					t.CreatedAt.In(zone).Format("2006-01-02 15:04 MST"), t.Chat, literal.Printable(clip.Line(t.Request, 50)))
				return err
			})
		})
	}
	return cmd
}

func newTasksShow(opts *options, asJSON *bool) *cobra.Command {
	return &cobra.Command{
		Use:   "show ID",
		Short: "Show one task's whole trail",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := strconv.ParseInt(strings.Trim(width.Fold.String(args[0]), "# "), 10, 64)
			if err != nil {
				return fmt.Errorf("%q is not a task's number; see `reins tasks list`", args[0])
			}
			return opts.report(cmd, func(tx *store.Tx, out io.Writer, zone *time.Location) error {
				trail, found, err := tasks.TrailOf(tx, id)
				switch {
				case err != nil:
					return err
				case !found:
					return fmt.Errorf("there is no task %d; see `reins tasks list`", id)
				case *asJSON:
					return writeJSON(out, trail)
				}
				_, err = io.WriteString(out, literal.Printable(timeline.Text(trail, zone)))
				return err
			})
		},
	}
}
