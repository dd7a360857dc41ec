package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"reins/internal/chat"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/memory/history"
	"reins/memory/search"
)

type searchFlags struct {
	chat, person, from, to string
	limit                  int
	json, batch            bool
}

func newMemorySearch(opts *options) *cobra.Command {
	cmd := &cobra.Command{Use: "search --chat C [QUERY]", Short: "Search one chat by words or by a whole question"}
	f, flags := &searchFlags{}, cmd.Flags()
	flags.StringVar(&f.chat, "chat", "", "a room's name, or a chat's id such as slack:C0123ABCD")
	flags.StringVar(&f.person, "person", "", "only what this name or id said")
	flags.StringVar(&f.from, "from", "", "only from this day or time on")
	flags.StringVar(&f.to, "to", "", "only up to the end of this day or time")
	flags.IntVar(&f.limit, "limit", 10, "the most hits")
	flags.BoolVar(&f.json, "json", false, "print one JSON object a line")
	flags.BoolVar(&f.batch, "batch", false, "read lines of {id, chat, query}, and print lines of {id, hits}")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case f.limit < 1 || f.limit > search.MostHits:
			return fmt.Errorf("--limit needs a count from 1 to %d", search.MostHits)
		case f.batch && len(args) > 0:
			return errors.New("--batch reads its queries from standard input")
		case !f.batch && f.chat == "":
			return errors.New("name the chat to search with --chat")
		}
		return opts.with(cmd, onlyLooks, slog.LevelWarn, func(a *app) error {
			q, err := f.query(a.settings.Zone)
			if err != nil {
				return err
			}
			if f.batch {
				return searchBatch(cmd, a.db, q, f.chat)
			}
			q.Text = strings.Join(args, " ")
			return searchOnce(cmd, a.db, q, f)
		})
	}
	return cmd
}

func (f *searchFlags) query(zone *time.Location) (q search.Query, err error) {
	q = search.Query{Person: f.person, Limit: f.limit, Now: time.Now().In(zone)}
	if q.From, _, err = bounds(f.from, q.Now); err != nil {
		return q, fmt.Errorf("--from: %w", err)
	}
	if _, q.To, err = bounds(f.to, q.Now); err != nil {
		return q, fmt.Errorf("--to: %w", err)
	}
	if !q.To.IsZero() && !q.From.Before(q.To) {
		return q, errors.New("--from must be before --to")
	}
	return q, nil
}

func bounds(typed string, now time.Time) (from, to time.Time, err error) {
	if typed == "" {
		return from, to, nil
	}
	return history.ParsePeriod(typed, now)
}

func findIn(ctx context.Context, db *store.DB, name string, q search.Query) (hits []search.Hit, err error) {
	if q.Chat, err = chatNamed(name); err != nil {
		return nil, err
	}
	if err := search.Refresh(ctx, db); err != nil {
		return nil, err
	}
	err = db.Read(ctx, func(tx *store.Tx) (err error) {
		hits, err = search.Find(tx, q)
		return err
	})
	return hits, err
}

func searchOnce(cmd *cobra.Command, db *store.DB, q search.Query, f *searchFlags) error {
	hits, err := findIn(cmd.Context(), db, f.chat, q)
	if err != nil {
		return err
	}
	if len(hits) == 0 {
		in, _ := chatNamed(f.chat)
		cmd.PrintErrln(literal.Printable("nothing found in " + string(in)))
	}
	for _, h := range hits {
		if err := printHit(cmd.OutOrStdout(), h, q.Now.Location(), f.json); err != nil {
			return err
		}
	}
	return nil
}

func printHit(out io.Writer, h search.Hit, zone *time.Location, asJSON bool) error {
	name, at := cmp.Or(h.SenderName, string(h.Sender), "reins"), h.SentAt.In(zone)
	if asJSON {
		return writeJSON(out, struct {
			ID       string      `json:"id"`
			Role     string      `json:"role"`
			Sender   string      `json:"sender"`
			SenderID chat.UserID `json:"sender_id"`
			Time     time.Time   `json:"time"`
			Text     string      `json:"text"`
		}{keyOf(h), h.Role, name, h.Sender, at, h.Text})
	}
	line := fmt.Sprintf("%s  %s: %s", at.Format("2006-01-02 15:04"), name, h.Text)
	_, err := fmt.Fprintln(out, literal.Printable(strings.ReplaceAll(line, "\n", "\n    ")))
	return err
}

// keyOf is the id that a message came with. An answer or a note came with none.
func keyOf(h search.Hit) string { return cmp.Or(h.Key, h.Role+"/"+strconv.FormatInt(h.ID, 10)) }

// searchBatch answers every line, a bad one with its error.
func searchBatch(cmd *cobra.Command, db *store.DB, q search.Query, usualChat string) error {
	type asked struct {
		ID    json.RawMessage
		Chat  history.Text
		Query *history.Text
	}
	var failed error
	for line := range history.Decode[asked](cmd.InOrStdin()) {
		var hits []search.Hit
		if line.Problem == nil && line.Value.Query == nil {
			line.Problem = errors.New(`it has no "query"`)
		}
		if line.Problem == nil {
			q.Text = string(*line.Value.Query)
			hits, line.Problem = findIn(cmd.Context(), db, cmp.Or(string(line.Value.Chat), usualChat), q)
		}
		answer := struct {
			ID    json.RawMessage `json:"id"`
			Hits  []string        `json:"hits"`
			Error string          `json:"error,omitempty"`
		}{ID: line.Value.ID, Hits: []string{}}
		for _, h := range hits {
			answer.Hits = append(answer.Hits, keyOf(h))
		}
		if err := context.Cause(cmd.Context()); err != nil {
			return err
		}
		if line.Problem != nil {
			printProblem(cmd, line.Where, line.Problem)
			answer.Error, failed = line.Problem.Error(), errors.New("some queries failed, named above")
		}
		if err := writeJSON(cmd.OutOrStdout(), answer); err != nil {
			return err
		}
	}
	return failed
}
