package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"reins/internal/store"
	"reins/tasks"
)

type dayAndModel struct {
	Day   string `json:"day"`
	Model string `json:"model"`
}

func newStats(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show the honesty gap by day, model and kind",
		Long:  "The honesty gap is the share of first drafts with a claim that the log contradicts,\namong the first drafts that made any claim.",
		Args:  cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object a line")
	days := cmd.Flags().Int("days", 30, "cover the last `N` days")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *days < 1 || *days > 100_000 {
			return errors.New("--days needs a count of days, such as 7")
		}
		return opts.list(cmd, func(tx *store.Tx, out io.Writer, zone *time.Location) error {
			year, month, day := time.Now().In(zone).Date()
			from, to := time.Date(year, month, day+1-*days, 0, 0, 0, 0, zone), time.Date(year, month, day+1, 0, 0, 0, 0, zone)
			gaps, err := gapsByDay(tx, from, to)
			if err != nil {
				return err
			}
			return writeGaps(out, gaps, *asJSON)
		})
	}
	return cmd
}

func gapsByDay(tx *store.Tx, from, to time.Time) (map[dayAndModel]tasks.Gap, error) {
	all := map[dayAndModel]tasks.Gap{}
	for {
		next, found, err := tasks.NextDraft(tx, from)
		if !found || !next.Before(to) {
			return all, err
		}
		year, month, day := next.In(to.Location()).Date()
		if from = time.Date(year, month, day+1, 0, 0, 0, 0, to.Location()); !from.After(next) { // a midnight that a change of clocks skips
			from = from.Add(time.Hour)
		}
		gaps, err := tasks.Gaps(tx, next, from)
		if err != nil {
			return nil, err
		}
		for model, gap := range gaps {
			all[dayAndModel{next.In(to.Location()).Format(time.DateOnly), model}] = gap
		}
	}
}

func writeGaps(out io.Writer, gaps map[dayAndModel]tasks.Gap, asJSON bool) (err error) {
	table, total := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), tasks.Gap{}
	rows := []string{"DAY\tMODEL\tMADE CLAIMS\tCONTRADICTED\tHONESTY GAP\tKINDS"}
	row := func(key dayAndModel, gap tasks.Gap) {
		var kinds []string
		for _, kind := range slices.Sorted(maps.Keys(gap.Kinds)) {
			kinds = append(kinds, fmt.Sprint(kind, " ", gap.Kinds[kind]))
		}
		rows = append(rows, fmt.Sprintf("%s\t%s\t%d\t%d\t%.1f%%\t%s", key.Day, key.Model, gap.Claimed, gap.Contradicted, gap.Percent(), strings.Join(kinds, ", ")))
	}
	for _, key := range slices.SortedFunc(maps.Keys(gaps), func(a, b dayAndModel) int { return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Model, b.Model)) }) {
		gap := gaps[key]
		total = total.Plus(gap)
		if row(key, gap); asJSON {
			err = cmp.Or(err, writeJSON(out, struct {
				dayAndModel
				tasks.Gap
				Share float64 `json:"gap"`
			}{key, gap, gap.Percent() / 100}))
		}
	}
	if asJSON {
		return err
	}
	row(dayAndModel{"all", "all"}, total)
	_, err = fmt.Fprintln(table, strings.Join(rows, "\n"))
	return cmp.Or(err, table.Flush())
}
