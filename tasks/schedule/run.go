package schedule

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
	"reins/memory"
	"reins/tasks"
)

const (
	lateAfter = 5 * time.Minute
	// mostUnsent stops a job from piling up results in a chat that cannot be reached.
	mostUnsent    = 3
	longestResult = 4000
	longestData   = 24_000
)

// obstacle is why a run cannot start now. The zero value is none.
type obstacle struct {
	barred bool // the chat is disabled, or the maker muted
	busy   bool // earlier runs have not ended or arrived
	spent  *tasks.Refusal
}

func (k *Keeper) obstacleTo(tx *store.Tx, s Schedule) (o obstacle, err error) {
	standing, err := k.Office.Standing(tx, s.Chat, s.Sender)
	if o.barred = standing.Disabled || standing.Muted; o.barred || err != nil {
		return o, err
	}
	open, unsent, err := tasks.Backlog(tx, s.job())
	if s.Kind == Reminder || err != nil {
		return obstacle{busy: unsent > 0}, err
	}
	if o.busy = open > 0 || unsent >= mostUnsent; s.Kind == Webhook {
		o.busy = open+unsent >= mostDeliveries
	}
	o.spent, err = k.Office.OverBudget(tx, s.job(), standing.Role)
	return o, err
}

// fire starts the run of a reminder or a job that is due.
func (k *Keeper) fire(tx *store.Tx, s Schedule) error {
	if ready, err := k.prepare(tx, &s); !ready {
		return err
	}
	var err error
	switch {
	case s.Kind == Reminder:
		err = k.remind(tx, &s)
	case s.isLate():
		err = k.start(tx, &s, "This run is late: it was due "+s.due().Format(stamp+" -07:00")+". Say so if that matters.")
	default:
		err = k.start(tx, &s, "")
	}
	return cmp.Or(err, k.advance(tx, s))
}

func (s Schedule) isLate() bool { return time.Since(s.DueAt.Time) > lateAfter }

// prepare reports whether a due run may start. If not, the schedule is no longer due.
func (k *Keeper) prepare(tx *store.Tx, s *Schedule) (ready bool, _ error) {
	if _, workdays := s.Rule.cronLine(); workdays && !k.calendar().isWorkday(s.due()) && !s.isLate() { // the calendar has changed
		return false, k.advance(tx, *s)
	}
	o, err := k.obstacleTo(tx, *s)
	switch {
	case err != nil:
		return false, err
	case o == obstacle{}:
		return k.reviewLast(tx, s)
	case o.spent != nil:
		err = k.tellOfBudget(tx, *s, o.spent)
	}
	switch s.Runs.Last = Skipped; {
	case !s.runsOnce():
		return false, cmp.Or(err, k.advance(tx, *s))
	case o.barred:
		s.State = Paused
	case o.spent != nil:
		s.DueAt = store.Time{Time: k.Office.Budget.Midnight()}
	default:
		return true, nil
	}
	return false, cmp.Or(err, save(tx, *s))
}

func (k *Keeper) tellOfBudget(tx *store.Tx, s Schedule, refusal *tasks.Refusal) error {
	if due, err := gates.FirstTime(tx, fmt.Sprint("no budget for schedule ", s.ID), k.Office.Budget.Midnight()); !due || err != nil {
		return err
	}
	p := configs.PhrasesIn(s.Language)
	return tellMaker(tx, s, fmt.Sprintf(p.RunOverBudget, s.ID)+p.Space+refusal.Reply)
}

func tellMaker(tx *store.Tx, s Schedule, text string) error {
	_, key, err := newAnchor(tx, s)
	return cmp.Or(err, tasks.Respond(tx, chat.Message{Chat: s.Chat, Direct: s.Direct, Key: key, Thread: s.Thread, Sender: s.Sender}, text))
}

// remind files its letter under the task that set it, whose trail then shows the delivery.
func (k *Keeper) remind(tx *store.Tx, s *Schedule) error {
	p := configs.PhrasesIn(s.Language)
	text := fmt.Sprintf(p.Reminder, s.Text)
	if s.isLate() {
		text = fmt.Sprintf(p.ReminderWasDue, k.moment(p, *s), s.Text)
	}
	place := s.job()
	place.ID = s.Task
	anchor, key, err := newAnchor(tx, *s)
	letter, failed := tasks.SayToMaker(tx, place, key, text)
	s.Runs.Last, s.Runs.Letter = Posted, letter
	return cmp.Or(err, failed, memory.RecordAnswer(tx, anchor, s.Task, text))
}

// AnchorPrefix begins the key of the message that a run answers.
const AnchorPrefix = "run-"

// newAnchor stores an empty message for a run to answer, since the request that set it may have expired.
func newAnchor(tx *store.Tx, s Schedule) (id int64, key string, err error) {
	m := chat.Message{Chat: s.Chat, Thread: s.Thread, Key: AnchorPrefix + rand.Text(), Sender: s.Sender, SenderName: s.SenderName, Time: time.Now()}
	id, _, err = memory.Record(tx, m, memory.Command)
	return id, m.Key, err
}

// start queues a job, which waits while the bot is paused. news is what this run alone is told.
func (k *Keeper) start(tx *store.Tx, s *Schedule, news string) error {
	job := s.job()
	previous, found, err := memory.AnswerTo(tx, s.Runs.Result)
	if news = clip.Middle(k.Mask(news), longestData); found {
		news += "\n\nThe previous result, of " + previous.SentAt.In(s.zone()).Format(stamp) + ":\n" + clip.Middle(previous.Text, longestResult)
	}
	job.Brief.Data = strings.TrimSpace(news)
	paused, failed := gates.HasFlag(tx, gates.Everyone, gates.IsPaused)
	if paused {
		job.WaitsFor = tasks.ForResume
	}
	if err = cmp.Or(err, failed); err == nil {
		job.Message, _, err = newAnchor(tx, *s)
	}
	if err == nil {
		s.Runs.Last, s.Runs.Letter = Started, 0
		s.Runs.Task, err = tasks.Enqueue(tx, job)
	}
	return err
}

// noteMissingYear tells the owner, once, when working days run past the calendar.
func (k *Keeper) noteMissingYear(tx *store.Tx, s Schedule, last, next time.Time) error {
	if _, workdays := s.Rule.cronLine(); !workdays || last.Year() == next.Year() || k.calendar().covers(next) {
		return nil
	}
	if due, err := gates.FirstTime(tx, fmt.Sprint("no calendar for ", next.Year()), next.AddDate(1, 0, 0)); !due || err != nil {
		return err
	}
	return k.Office.Tell(tx, s.Language, func(p *configs.Phrases) string {
		return fmt.Sprintf(p.NoCalendar, next.Year()) + p.Space + p.CalendarEnded
	})
}
