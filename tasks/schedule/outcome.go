package schedule

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"reins/configs"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
)

const mostFailures = 3

// Outcome is how a schedule's last run went.
type Outcome string

// Posted is what is stored. LastRun tells from the outbox what became of the post.
const (
	Started     Outcome = "started"
	Posted      Outcome = "posted"
	Sending     Outcome = "sending"
	Delivered   Outcome = "delivered"
	Undelivered Outcome = "undelivered"
	Silent      Outcome = "silent"
	Unchanged   Outcome = "unchanged"
	Skipped     Outcome = "skipped"
	Stopped     Outcome = "stopped"
	Failed      Outcome = "failed"
)

// LastRun is empty for a schedule that has not run.
func LastRun(tx *store.Tx, s Schedule) (Outcome, error) {
	fate, err := s.Runs.fate(tx)
	if fate == "" || fate == Delivered && s.Runs.Last != Posted {
		return s.Runs.Last, err
	}
	return fate, err
}

// fate is what became of the last task or letter after it left our hands, if anything.
func (r runs) fate(tx *store.Tx) (Outcome, error) {
	if r.Letter != 0 {
		letter, err := tasks.LetterByID(tx, r.Letter)
		return map[tasks.Delivery]Outcome{
			"":            Delivered, // long ago, and trimmed since
			tasks.Pending: Sending, tasks.Sending: Sending, tasks.Held: Sending, tasks.Sent: Delivered, tasks.Refused: Undelivered, tasks.Expired: Undelivered,
		}[letter.Status], err
	}
	task, _, err := tasks.ByID(tx, r.Task)
	if task.Status == tasks.Cancelled {
		return Stopped, err
	}
	return "", err
}

// reviewLast pauses a schedule whose runs keep coming to nothing, and reports whether it goes on.
func (k *Keeper) reviewLast(tx *store.Tx, s *Schedule) (bool, error) {
	fate, err := s.Runs.fate(tx)
	if fate == Delivered || s.Runs.Last == Silent {
		s.Runs.Wasted = 0
	}
	if fate != Undelivered && fate != Stopped {
		return err == nil, err
	}
	if s.Runs.Wasted++; s.Runs.Wasted < mostFailures {
		s.Runs.Task, s.Runs.Letter = 0, 0 // so that it counts once
		return true, nil
	}
	return false, k.giveUp(tx, *s, func(p *configs.Phrases) string {
		return map[Outcome]string{Undelivered: p.NotDelivered, Stopped: p.NotApproved}[fate]
	})
}

// giveUp pauses a schedule, and tells its chat and the owner why.
func (k *Keeper) giveUp(tx *store.Tx, s Schedule, why tasks.Notice) error {
	s.State = Paused
	words := func(p *configs.Phrases) string { return fmt.Sprintf(p.GaveUp, s.ID) + p.Space + why(p) }
	dm, err := k.Office.OwnerDM(tx)
	if err = cmp.Or(err, save(tx, s), tellMaker(tx, s, words(configs.PhrasesIn(s.Language)))); err != nil || dm == s.Chat {
		return err
	}
	where, err := tasks.ChatLabel(tx, s.Chat)
	return cmp.Or(err, k.Office.Tell(tx, s.Language, func(p *configs.Phrases) string { return fmt.Sprintf(p.GaveUpOn, where, words(p)) }))
}

// Unattended is the handler of jobs. Nobody has just asked, so a failure names
// its schedule, and a chat hears only the first of a series.
func (k *Keeper) Unattended(work tasks.Handler) tasks.Handler {
	return func(ctx context.Context, lease *tasks.Lease) (tasks.Result, error) {
		result, err := work(ctx, lease)
		if err != nil || result.Status != tasks.Failed || result.Reply == "" || !isRun(lease.Task) {
			return result, err
		}
		err = k.DB.Read(ctx, func(tx *store.Tx) error {
			s, _, err := ByID(tx, lease.Brief.Schedule)
			p := configs.PhrasesIn(lease.Language)
			result.Reply = fmt.Sprintf(p.RunFailed, lease.Brief.Schedule) + p.Space + result.Reply
			if s.Runs.Failures > 0 && (s.Kind != Webhook || s.State != Active) { // no later run makes up for a delivery
				result.Reply = ""
			}
			return err
		})
		return result, err
	}
}

func isRun(t tasks.Task) bool {
	return t.Kind == tasks.Job && t.Brief.Schedule != 0 && t.Brief.Parent == 0
}

// cameToNothing takes neither silence nor "I found nothing" for a failure, unless the log shows one behind it.
func cameToNothing(result tasks.Result, deeds []toolcall.Record) bool {
	failures := len(slices.DeleteFunc(slices.Clone(deeds), func(c toolcall.Record) bool { return c.Outcome == toolcall.OK }))
	return result.Status == tasks.Failed || failures > 0 && (result.Short || result.Reply == "" && failures == len(deeds))
}

// Ended is for tasks.Office: it notes how a run went.
func (k *Keeper) Ended(tx *store.Tx, t tasks.Task, result tasks.Result) error {
	if !isRun(t) {
		return nil
	}
	s, found, err := ByID(tx, t.Brief.Schedule)
	if !found {
		return err
	}
	if s.Runs.Letter, err = tasks.LastLetter(tx, t); err != nil {
		return err
	}
	deeds, err := tasks.Deeds(tx, t.ID)
	if cameToNothing(result, deeds) {
		if s.Runs.Last, s.Runs.Failures = Failed, s.Runs.Failures+1; s.Runs.Failures >= mostFailures && s.State == Active {
			return cmp.Or(err, k.giveUp(tx, s, func(p *configs.Phrases) string { return fmt.Sprintf(p.Task, t.ID) }))
		}
		return cmp.Or(err, save(tx, s))
	}
	if s.Runs.Last, s.Runs.Failures = Silent, 0; result.Reply != "" {
		s.Runs.Last, s.Runs.Result = Posted, t.Message
	}
	return cmp.Or(err, save(tx, s), tx.Exec(`UPDATE watched SET seen = found, found = '' WHERE schedule_id = $1 AND found <> ''`, s.ID))
}
