package proposal

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/memory/learned"
	"reins/tasks"
	"reins/tasks/erase"
)

// Target is what is to be erased: one of a note, a member and a chat.
type Target struct {
	Note    int64        `json:"note,omitempty"`
	Member  chat.Account `json:"member,omitempty"`
	Chat    chat.ID      `json:"chat,omitempty"`
	OwnWish bool         `json:"own_wish,omitempty"` // the member asked for it
}

func (t Target) name(words *configs.Phrases) string {
	switch {
	case t.Member != "":
		return fmt.Sprintf(words.OfMember, literal.Span(t.Member))
	case t.Chat != "":
		return fmt.Sprintf(words.OfChat, literal.Span(t.Chat))
	}
	return fmt.Sprintf(words.OfNote, t.Note)
}

// Erasure proposes to erase a target, or returns the proposal that already waits.
func Erasure(tx *store.Tx, t Target) (_ Proposal, fresh bool, _ error) {
	topic := learned.Topic(fmt.Sprint("erase ", t.Note, " ", t.Member, " ", t.Chat))
	if last, _, err := Latest(tx, "", topic); err != nil || last.Status == tasks.Undecided {
		return last, false, err
	}
	p, err := Make(tx, Proposal{Kind: Erase, Topic: topic, Basis: Basis{Target: t}})
	return p, true, err
}

// beginErasing makes a task of it, so that it outlasts a crash.
func beginErasing(tx *store.Tx, p Proposal, r Ruling) error {
	m := r.In
	_, err := tasks.Enqueue(tx, tasks.Task{
		Kind: erase.Kind, Chat: m.Chat, Direct: m.Direct, Thread: m.Thread, Sender: m.Sender, SenderName: m.SenderName,
		Request: strconv.FormatInt(p.ID, 10), Language: r.Language,
	})
	return err
}

// Erasing is the handler of tasks of the kind erase.Kind.
func Erasing(eraser erase.Eraser) tasks.Handler {
	return func(ctx context.Context, lease *tasks.Lease) (tasks.Result, error) {
		var p Proposal
		id, err := strconv.ParseInt(lease.Request, 10, 64)
		if err == nil {
			err = eraser.DB.Read(ctx, func(tx *store.Tx) (err error) {
				p, _, err = ByID(tx, id)
				return err
			})
		}
		if err != nil {
			return tasks.Result{}, err
		}
		var report erase.Report
		t, words := p.Basis.Target, configs.PhrasesIn(lease.Language)
		switch {
		case t.Member != "":
			report, err = eraser.Member(ctx, t.Member)
		case t.Chat != "":
			report, err = eraser.Chat(ctx, t.Chat)
		default:
			report, err = eraser.Note(ctx, t.Note)
		}
		reply := fmt.Sprintf(words.Erased, t.name(words), report.Messages, report.Tasks)
		if errors.Is(err, erase.ErrNothing) {
			reply, err = fmt.Sprintf(words.NothingToErase, t.name(words)), nil
		} else if report.Echoes > 0 {
			reply += words.Space + fmt.Sprintf(words.Echoes, report.Echoes)
		}
		return tasks.Result{Status: tasks.Done, Reply: reply}, err
	}
}
