package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"reins/internal/chat"
	"reins/internal/sleep"
	"reins/internal/store"
)

const (
	// One step of catching up, during which replies wait.
	stepMessages = 100
	stepBytes    = 32 << 10

	keepDelay = 2 * time.Second // gathers a burst of talk, and lets its reply go first
	keepPause = 100 * time.Millisecond
)

type entry struct {
	Hit
	chat chat.ID
}

const selectEntries = `SELECT ` + HitFields + `, chat FROM messages `

func entryColumns(e *entry) []any { return append(HitColumns(&e.Hit), &e.chat) }

// Drop takes messages out of the index. Call it before a row is deleted, and
// before its text, role, sender or time changes. The terms stay on disk until a Compaction.
func Drop(tx *store.Tx, ids ...int64) error {
	entries, err := passed(tx, ids)
	if err != nil {
		return err
	}
	var dropped []entry
	for _, e := range entries {
		indexed, err := hasDocument(tx, e.place())
		if indexed {
			dropped, err = append(dropped, e), deleteDocument(tx, e.place())
		}
		if err != nil {
			return err
		}
	}
	return countSpeakers(tx, dropped, -1)
}

// Index indexes messages again, as they now are. A new row does not need it.
func Index(tx *store.Tx, ids ...int64) error {
	if err := Drop(tx, ids...); err != nil {
		return err
	}
	entries, err := passed(tx, ids)
	if err != nil {
		return err
	}
	return add(tx, entries)
}

// passed loads those of the messages that the mark has passed.
func passed(tx *store.Tx, ids []int64) (entries []entry, err error) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		found, err := store.All(tx, entryColumns, selectEntries+`WHERE id = $1 AND id <= (SELECT last FROM search_mark)`, id)
		if err != nil {
			return nil, err
		}
		entries = append(entries, found...)
	}
	return entries, nil
}

func add(tx *store.Tx, entries []entry) error {
	entries = slices.DeleteFunc(entries, func(e entry) bool { return !e.searchable() })
	// FTS5 writes a new segment whenever a rowid is lower than the last.
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.place(), b.place()) })
	if slices.ContainsFunc(entries, func(e entry) bool { return e.ID > largestID }) {
		return fmt.Errorf("the search index is full: it holds %d messages", largestID)
	}
	if err := insertDocuments(tx, entries); err != nil {
		return err
	}
	return countSpeakers(tx, entries, 1)
}

var errEnough = errors.New("enough for one step")

// Advance indexes all that the index lacks, in the transaction that stored it.
func Advance(tx *store.Tx) error {
	_, err := step(tx, math.MaxInt, math.MaxInt)
	return err
}

// step indexes the next messages, up to a count and about a size in bytes. It
// reports whether there were any.
func step(tx *store.Tx, count, size int) (bool, error) {
	var entries []entry
	err := store.Each(tx, entryColumns, func(e entry) error {
		entries = append(entries, e)
		if size -= len(e.Text); size <= 0 {
			return errEnough
		}
		return nil
	}, selectEntries+`WHERE id > (SELECT last FROM search_mark) ORDER BY id LIMIT $1 + 0`, count)
	if err != nil && !errors.Is(err, errEnough) || len(entries) == 0 {
		return false, err
	}
	if err := tx.Exec(`UPDATE search_mark SET last = $1`, entries[len(entries)-1].ID); err != nil {
		return false, err
	}
	return true, add(tx, entries)
}

func behind(tx *store.Tx) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM messages WHERE id > (SELECT last FROM search_mark)`)
}

// Refresh indexes all that was stored before the call, in small transactions.
// It writes nothing if the index is current.
func Refresh(ctx context.Context, db *store.DB) error { return catchUp(ctx, db, 0) }

func catchUp(ctx context.Context, db *store.DB, pause time.Duration) error {
	var goal int64 // fixed at the start, or steady talk would keep a caller here
	for {
		var mark int64
		err := db.Read(ctx, func(tx *store.Tx) (err error) {
			if goal == 0 {
				goal, _, err = store.One(tx, store.Value[int64], `SELECT COALESCE(MAX(id), 0) FROM messages`)
			}
			if err == nil {
				mark, _, err = store.One(tx, store.Value[int64], `SELECT last FROM search_mark`)
			}
			return err
		})
		if err != nil || mark >= goal {
			return err
		}
		if !sleep.For(ctx, pause) {
			return context.Cause(ctx)
		}
		advanced := false
		err = db.Write(ctx, func(tx *store.Tx) (err error) {
			advanced, err = step(tx, stepMessages, stepBytes)
			return err
		})
		if err != nil || !advanced {
			return err
		}
	}
}

const buildMessages, buildBytes = 2000, 1 << 20

// Build is Refresh in large steps, for a database that nobody else uses yet.
func Build(ctx context.Context, db *store.DB, progress func(percent int64)) error {
	for more := true; more; {
		var percent int64
		err := db.Write(ctx, func(tx *store.Tx) (err error) {
			more, err = step(tx, buildMessages, buildBytes)
			var failed error
			percent, _, failed = store.One(tx, store.Value[int64], `SELECT 100 * last / COALESCE((SELECT max(id) FROM messages), 1) FROM search_mark`)
			return cmp.Or(err, failed)
		})
		if err != nil {
			return err
		}
		if more {
			progress(percent)
		}
	}
	return nil
}

// Keep holds the index nearly current until ctx ends, so that Refresh has
// little to do. It sleeps while nothing is written, and waits out a database
// that is locked or full, which the store has logged.
func Keep(ctx context.Context, db *store.DB) error {
	for ctx.Err() == nil {
		err := db.Await(ctx, behind)
		if sleep.For(ctx, keepDelay) && err == nil {
			err = catchUp(ctx, db, keepPause)
		}
		if errors.Is(err, store.ErrClosed) {
			return err
		}
	}
	return nil
}
