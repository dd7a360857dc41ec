package main

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"reins/internal/literal"
	"reins/internal/rule"
	"reins/internal/store"
	"reins/memory/learned"
)

func newLessons(opts *options) *cobra.Command {
	cmd, asJSON := newListings("lessons", "Look at the mistakes that were noted")
	list := &cobra.Command{Use: "list", Short: "List lessons, oldest first", Args: cobra.NoArgs}
	window := addWindow(list, "lessons", asJSON)
	list.RunE = func(*cobra.Command, []string) error {
		return window.list(opts, func(tx *store.Tx, out io.Writer, zone *time.Location) error {
			return learned.EachLesson(tx, window.last, func(l learned.Lesson) error {
				if window.shown++; *asJSON {
					return writeJSON(out, l)
				}
				_, err := fmt.Fprintf(out, "%-6d %s  %-22s %-10s task %-6d %s\n",
					l.ID, l.CreatedAt.In(zone).Format(time.DateOnly), l.Chat, l.Source, l.Task, literal.Printable(l.Text))
				return err
			})
		})
	}
	cmd.AddCommand(list)
	return cmd
}

// listedRule is a rule as `rules list --json` gives it.
type listedRule struct {
	ID    int64      `json:"id"`
	Text  string     `json:"text"`
	Scope string     `json:"scope"`
	Gate  rule.Check `json:"gate,omitzero"`
	Since store.Time `json:"since"`
	learned.Effect
}

func newRules(opts *options) *cobra.Command {
	cmd, asJSON := newListings("rules", "Look at the rules in force")
	write := func(out io.Writer, r listedRule) error {
		if *asJSON {
			return writeJSON(out, r)
		}
		_, err := fmt.Fprintf(out, "%-6d %-22s %s (mistakes: %d before, %d since, %d stopped)\n", r.ID, r.Scope, literal.Printable(r.Text), r.Before, r.After, r.Stopped)
		return err
	}
	cmd.AddCommand(&cobra.Command{
		Use: "list", Short: "List the rules in force, and how each has worked", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return opts.list(cmd, func(tx *store.Tx, out io.Writer, _ *time.Location) error {
				rules, err := learned.AllRules(tx)
				for _, r := range rules {
					effect, failed := learned.EffectOf(tx, r)
					if err = cmp.Or(err, failed); err == nil {
						err = write(out, listedRule{r.ID, r.Text, cmp.Or(string(r.Chat), "global"), r.Gate, r.BeganAt, effect})
					}
				}
				return err
			})
		},
	})
	return cmd
}
