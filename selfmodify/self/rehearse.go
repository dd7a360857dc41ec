package self

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"reins/internal/store"
	"reins/selfmodify/scorecard"
)

// RehearseCommand is the hidden command that calls Rehearse.
const RehearseCommand = "rehearse"

// Rehearse has a candidate migrate and use a copy of the database, and then the running binary use what it left.
func Rehearse(ctx context.Context, running, candidate, data string, log *slog.Logger) error {
	// Neither the owner's rules nor the day's spending says anything of the candidate, and either could stop the script.
	before, err := columnsIn(ctx, data, log, `DELETE FROM bot_rules`, `DELETE FROM spending`)
	if err != nil {
		return err
	}
	if err := scorecard.Smoke(ctx, candidate, data); err != nil {
		return fmt.Errorf("the candidate failed on a copy of the database: %w", err)
	}
	after, err := columnsIn(ctx, data, log)
	if gone := missing(before, after); err == nil && gone != "" {
		return fmt.Errorf("the candidate removed %s from the database", gone)
	} else if err == nil {
		err = scorecard.Smoke(ctx, running, data)
	}
	if err != nil {
		return fmt.Errorf("the running binary could not come back after the candidate: %w", err)
	}
	fresh, err := os.MkdirTemp("", "reins-fresh-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(fresh)
	if err := scorecard.Smoke(ctx, candidate, fresh); err != nil {
		return fmt.Errorf("the candidate failed on a new database: %w", err)
	}
	wanted, err := columnsIn(ctx, fresh, log)
	if skipped := missing(wanted, after); skipped != "" {
		return fmt.Errorf("the database would lack %s: a change that was rolled back or undone has used that migration's number; give it a higher one", skipped)
	}
	return err
}

func columnsIn(ctx context.Context, data string, log *slog.Logger, first ...string) ([]string, error) {
	db, err := store.Open(ctx, data, nil, log)
	if err != nil {
		return nil, err
	}
	for _, statement := range first {
		err = errors.Join(err, db.Write(ctx, func(tx *store.Tx) error { return tx.Exec(statement) }))
	}
	columns, failed := db.ColumnNames(ctx)
	return columns, errors.Join(err, failed, db.Close())
}

func missing(wanted, present []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(wanted), func(column string) bool { return slices.Contains(present, column) }), ", ")
}
