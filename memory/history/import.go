// Package history loads what was said before reins was there. A message is
// known by its chat and key, so an import can be repeated or cut short, and
// never changes a message that is already stored.
package history

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"reins/internal/chat"
	"reins/internal/sleep"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/search"
)

// longestID lets three of them fit in one entry of a PostgreSQL index.
const longestID = 500

// Entry is one message of a source, or why it could not be read.
type Entry struct {
	chat.Message
	Details *Details // of a line that Export wrote
	Where   string   // such as "line 7"
	Problem error
}

// Source yields a file's entries.
type Source = iter.Seq[Entry]

// Tally counts entries.
type Tally struct {
	Added int `json:"added"`
	Known int `json:"known"` // already stored
	Bad   int `json:"bad"`
}

// A pace bounds one transaction, and leaves the database free for a while after it.
type pace struct {
	count, bytes int
	pause        time.Duration
}

// paceFor gives way to a running bot. SQLite queues nobody: a writer that has
// just begun to wait looks again within 25 ms, so the pause is longer than that.
func paceFor(ctx context.Context, db *store.DB) pace {
	if db.Seated(ctx) {
		return pace{100, 32 << 10, 30 * time.Millisecond}
	}
	return pace{10_000, 1 << 20, 0}
}

// Importer stores and indexes the entries of a source.
type Importer struct {
	DB       *store.DB
	Progress func(Tally) // after each transaction
	Refused  func(Entry) // for each entry with a problem
}

// Run returns what it has committed, also when it fails.
func (im Importer) Run(ctx context.Context, source Source) (tally Tally, err error) {
	release, err := im.takeTurn(ctx)
	if err != nil {
		return tally, err
	}
	defer func() { err = errors.Join(err, release()) }()
	if err := search.Refresh(ctx, im.DB); err != nil {
		return tally, err
	}
	var batch []Entry
	size, limit := 0, paceFor(ctx, im.DB)
	for entry := range source {
		batch, size = append(batch, entry), size+len(entry.Text)
		if len(batch) < limit.count && size < limit.bytes {
			continue
		}
		if err := im.commit(ctx, batch, &tally); err != nil {
			return tally, err
		}
		sleep.For(ctx, limit.pause)
		batch, size, limit = batch[:0], 0, paceFor(ctx, im.DB)
	}
	err = im.commit(ctx, batch, &tally)
	return tally, err
}

// takeTurn waits for any other import, which would leave this one no gap to write in.
func (im Importer) takeTurn(ctx context.Context) (release func() error, err error) {
	for ctx.Err() == nil {
		if release, err = im.DB.Lock("import"); !errors.Is(err, store.ErrLocked) {
			return release, err
		}
		sleep.For(ctx, store.PollInterval)
	}
	return nil, context.Cause(ctx)
}

func (im Importer) commit(ctx context.Context, batch []Entry, tally *Tally) error {
	next := *tally
	err := im.DB.Write(ctx, func(tx *store.Tx) error {
		for i := range batch {
			if err := keep(tx, &batch[i], &next); err != nil {
				return err
			}
		}
		return search.Advance(tx)
	})
	if err != nil {
		return err
	}
	for _, entry := range batch {
		if entry.Problem != nil {
			next.Bad++
			im.Refused(entry)
		}
	}
	*tally = next
	im.Progress(next)
	return nil
}

func keep(tx *store.Tx, e *Entry, tally *Tally) error {
	if e.Problem != nil {
		return nil //nolint:nilerr // it is reported after the commit, and spares the rest
	}
	if max(len(e.Chat), len(e.Key), len(e.Sender), len(e.Thread)) > longestID || e.Details != nil && len(e.Details.Thread) > longestID {
		e.Problem = fmt.Errorf("its id, chat, sender or thread is longer than %d bytes", longestID)
		return nil
	}
	if forgotten, err := memory.IsForgotten(tx, chat.AccountOf(e.Chat, e.Sender)); forgotten || err != nil {
		e.Problem = errors.New("its sender has asked not to be recorded")
		return err
	}
	if e.Details != nil {
		return restore(tx, e, tally)
	}
	at := store.Time{Time: e.Time}
	// An edit changes only the text. If more differs, two messages share a key.
	clashes, known, err := store.One(tx, store.Value[bool], `
		SELECT role = 'talk' AND text <> $3 AND (sent_at / 1000 <> $4 / 1000 OR sender <> $5)
		FROM messages WHERE chat = $1 AND platform_key = $2`, e.Chat, e.Key, e.Text, at, e.Sender)
	switch {
	case err != nil:
		return err
	case clashes:
		e.Problem = fmt.Errorf("its chat already has a different message with the id %q", e.Key)
	case known:
		tally.Known++
	default:
		tally.Added++
		return tx.Exec(`
			INSERT INTO messages (chat, platform_key, thread, role, sender, sender_name, text, sent_at)
			VALUES ($1, $2, $3, 'talk', $4, $5, $6, $7)`, e.Chat, e.Key, e.Thread, e.Sender, e.SenderName, e.Text, at)
	}
	return nil
}
