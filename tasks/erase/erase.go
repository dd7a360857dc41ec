// Package erase takes a note, a member or a chat out of the data folder for
// good, and lets old messages expire. It works in short transactions beside a
// running bot. What says which text to look for goes last, so an erasure that
// was cut short is finished by asking for it again.
package erase

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"reins/internal/chat"
	"reins/internal/sleep"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/search"
	"reins/tasks"
	"reins/tasks/tools"
)

// Kind is for a task that erases. It is left running, as no other would be.
const Kind tasks.Kind = "erase"

const rowsAtOnce, tasksAtOnce = 500, 50

// ErrNothing means that no message or task of that name was on record. The folder
// has been scrubbed all the same, in case they had expired.
var ErrNothing = errors.New("nothing of it is on record")

// Eraser erases from one data folder.
type Eraser struct {
	DB         *store.DB
	Workspaces tools.Workspaces
	Leftovers  []string // patterns of the temporary folders that a kill can leave in the data folder
}

// Report counts what an erasure or an expiry took.
type Report struct {
	Messages int `json:"messages"` // with answers, and versions of notes
	Tasks    int `json:"tasks"`    // that lost their trail
	// Echoes are what others wrote that holds some of the same words. They stay.
	Echoes int `json:"echoes"`
}

// target is what is to go.
type target struct {
	refs    []memory.Ref
	chats   []chat.ID    // that go whole
	account chat.Account // whose tasks go
	oneNote bool         // other notes stay as they are
}

// Note erases every version of a note, and the requests that made them.
func (e Eraser) Note(ctx context.Context, number int64) (Report, error) {
	return e.erase(ctx, func(tx *store.Tx) (t target, err error) {
		t.oneNote = true
		t.refs, err = memory.OfNote(tx, number)
		return t, err
	})
}

// Member erases what an account said, noted and was answered in every chat of its channel, and its DM.
func (e Eraser) Member(ctx context.Context, account chat.Account) (Report, error) {
	return e.erase(ctx, func(tx *store.Tx) (t target, err error) {
		t.account = account
		dms, err := store.All(tx, store.Value[chat.ID], `SELECT DISTINCT chat FROM bot_tasks WHERE direct AND sender = $1`, chat.ID(account).Address())
		if err != nil {
			return t, err
		}
		t.chats = slices.DeleteFunc(dms, func(dm chat.ID) bool { return dm.Channel() != account.Channel() })
		t.refs, err = memory.OfAccount(tx, account)
		return t, err
	})
}

// Chat erases a chat's messages, notes, instructions, tasks and workspace.
func (e Eraser) Chat(ctx context.Context, id chat.ID) (Report, error) {
	return e.erase(ctx, func(*store.Tx) (target, error) { return target{chats: []chat.ID{id}}, nil })
}

func (e Eraser) erase(ctx context.Context, find func(*store.Tx) (target, error)) (Report, error) {
	var s *sweep
	err := e.DB.Read(ctx, func(tx *store.Tx) error {
		t, err := find(tx)
		if err == nil {
			s, err = newSweep(tx, t)
		}
		return err
	})
	if err != nil {
		return Report{}, err
	}
	for _, step := range []func() error{
		func() error { return e.DB.Write(ctx, s.cleanSchedules) }, // first, so that none starts a run meanwhile
		func() error { return e.inBatches(ctx, s.refs, memory.Hide) },
		func() error { return e.cleanFiles(ctx, s) },
		func() error { return e.until(ctx, s.advance) },
		func() error { return e.cleanFiles(ctx, s) }, // again, now that no worker holds the text
		func() error { return e.inBatches(ctx, s.refs, memory.Blank) },
		func() error { return e.Scrub(ctx) },
		func() error {
			return e.inBatches(ctx, slices.DeleteFunc(s.refs, func(r memory.Ref) bool { return !s.isWhole(r.Chat) }), memory.Delete)
		},
	} {
		if err := step(); err != nil {
			return s.Report, err
		}
	}
	if !s.found {
		return s.Report, ErrNothing
	}
	return s.Report, nil
}

// Scrub clears what was deleted or has expired out of the index and the
// database's files. Writes wait for the second, for a time that grows with the store.
func (e Eraser) Scrub(ctx context.Context) error {
	if err := e.until(ctx, search.Compaction()); err != nil {
		return err
	}
	return e.DB.Scrub(ctx)
}

// until repeats a write until it reports that it is done. It rests between
// writes, or another process would never get its turn at the database.
func (e Eraser) until(ctx context.Context, write func(*store.Tx) (done bool, err error)) error {
	for {
		began, done := time.Now(), false
		err := e.DB.Write(ctx, func(tx *store.Tx) (err error) {
			done, err = write(tx)
			return err
		})
		if done || err != nil {
			return err
		}
		sleep.For(ctx, min(time.Since(began)/2, store.PollInterval))
	}
}

func (e Eraser) inBatches(ctx context.Context, refs []memory.Ref, change func(*store.Tx, ...memory.Ref) error) error {
	return e.until(ctx, func(tx *store.Tx) (bool, error) {
		batch := refs[:min(len(refs), rowsAtOnce)]
		refs = refs[len(batch):]
		return len(refs) == 0, change(tx, batch...)
	})
}

// cleanFiles touches, in a workspace that stays, only what write_file wrote and
// what the erased messages brought. The rest may be a checkout, whose code is not a member's for having been quoted.
func (e Eraser) cleanFiles(ctx context.Context, s *sweep) error {
	var shared []chat.Message
	err := e.DB.Read(ctx, func(tx *store.Tx) (err error) {
		shared, err = sharers(tx, s.refs)
		return cmp.Or(err, s.findFiles(tx))
	})
	err = cmp.Or(err, e.discardFilesOf(ctx, shared))
	for f := range s.files {
		err = cmp.Or(err, e.Workspaces.Rewrite(ctx, f.chat, f.path, s.passages.redact))
	}
	for _, id := range s.chats {
		err = cmp.Or(err, e.Workspaces.Remove(ctx, id))
	}
	return cmp.Or(err, e.Workspaces.SweepScratch(ctx, e.DB))
}
