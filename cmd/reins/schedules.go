package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/tasks/schedule"
	"reins/tasks/tools"
)

// newKeeper wants the egress guard's client.
func (e *engine) newKeeper(client *http.Client) *schedule.Keeper {
	return &schedule.Keeper{
		DB: e.db, Office: e.office, Settings: e.settings.Schedules, Zone: e.settings.Zone, Only: e.only,
		Fetch: tools.NewSource(client), Mask: e.mask, Log: e.log,
	}
}

// idle returns once what is due in the engine's chat has been started, and is done.
func (e *engine) idle(ctx context.Context, sender chat.UserID) error {
	if err := e.keeper.AwaitStarted(ctx); err != nil {
		return err
	}
	return e.process.AwaitIdle(ctx, sender)
}

func (e *engine) hooks() (hooks []schedule.Hook, err error) {
	for i, webhook := range e.settings.Webhooks {
		hook := schedule.Hook{Webhook: webhook}
		if !slices.Contains([]string{"owner", "主人"}, strings.ToLower(webhook.Chat)) {
			if hook.In, err = configuredChat(webhook.Chat); err != nil {
				return nil, fmt.Errorf("webhooks, entry %d: %w", i+1, err)
			}
		}
		hooks = append(hooks, hook)
	}
	return hooks, nil
}

// listedSchedule is a schedule as `schedules list --json` gives it.
type listedSchedule struct {
	schedule.Schedule
	LastRun schedule.Outcome `json:"last_run,omitempty"`
}

func newSchedules(opts *options) *cobra.Command {
	cmd, asJSON := newListings("schedules", "Look at reminders, jobs, watches and webhooks")
	write := func(out io.Writer, s listedSchedule, zone *time.Location) error {
		next := s.DueAt.In(zone).Format("2006-01-02 15:04 -07:00")
		if s.State != schedule.Active || s.DueAt.IsZero() {
			s.DueAt, next = store.Time{}, string(s.State)
		}
		if *asJSON {
			return writeJSON(out, s)
		}
		_, err := fmt.Fprintf(out, "%-6d %-8s %-23s %-22s %-20s %-11s %s\n", s.ID, s.Kind, next, s.Chat, cmp.Or(string(s.Rule), "-"), cmp.Or(s.LastRun, "-"),
			literal.Printable(clip.Line(s.Source+" "+s.Text, 80)))
		return err
	}
	cmd.AddCommand(&cobra.Command{
		Use: "list", Short: "List schedules, oldest first, with the next run and how the last went", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return opts.list(cmd, func(tx *store.Tx, out io.Writer, zone *time.Location) error {
				return schedule.Each(tx, func(s schedule.Schedule) error {
					last, err := schedule.LastRun(tx, s)
					return cmp.Or(err, write(out, listedSchedule{s, last}, zone))
				})
			})
		},
	})
	return cmd
}
