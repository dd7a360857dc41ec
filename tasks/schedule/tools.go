package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks/tools"
)

const (
	mostListed = 50
	confirmed  = "\nThe bot confirms this to the member in its own words, with the time and the number. Do not repeat that: reply with only NO_REPLY, unless more was asked."
)

type setArgs struct {
	When string `json:"when" jsonschema:"2027-01-05 08:00, in 20m, cron, or workdays 09:00; may end in an IANA zone"`
	Text string `json:"text"`
	Job  bool   `json:"job,omitempty" jsonschema:"true: text is a full instruction for you to carry out then"`
}

type watchArgs struct {
	URL  string `json:"url"`
	Text string `json:"text" jsonschema:"what to do or say when it has changed, and which changes matter"`
	When string `json:"when,omitempty" jsonschema:"how often to look: every 30m, or cron; by default every 1h"`
}

type changeArgs struct {
	ID   int64  `json:"id"`
	When string `json:"when,omitempty" jsonschema:"as for schedule"`
	Text string `json:"text,omitempty"`
}

type cancelArgs struct {
	ID int64 `json:"id"`
}

// Tools returns schedule, which is always offered, and the tools that are offered on demand.
func (k *Keeper) Tools() []tools.Tool {
	return []tools.Tool{
		drafting(k, "schedule", "Set a reminder, whose text is posted here as it is, or a job; once or recurring.", k.draftNew).
			WithCases(tools.Case{}, tools.Case{When: chat.Both(" (repeating)", "（重复的）"), Repeats: true}),
		drafting(k, "watch", "Watch a page or feed for changes.", k.draftWatch).Deferred().WithCases(tools.Case{Repeats: true}),
		drafting(k, "change_schedule", "Change its time or text. For a reminder, job or watch.", k.draftChange).Deferred(),
		tools.New("cancel_schedule", "Cancel a reminder, job or watch.", toolcall.Schedule, k.cancel).Deferred(),
		tools.New("list_schedules", "List them. Reminders, jobs and watches in this chat.", toolcall.Read, k.list).Deferred(),
	}
}

// drafting makes a tool that shows the gates a draft, and then stores it.
func drafting[Args any](k *Keeper, name, description string, write func(*store.Tx, tools.Scope, Args) (*draft, error)) tools.Tool {
	checked := func(tx *store.Tx, scope tools.Scope, args Args) (*draft, error) {
		d, err := write(tx, scope, args)
		if err != nil {
			return nil, err
		}
		return d, d.check(tx)
	}
	plan := func(ctx context.Context, scope tools.Scope, args Args) (action toolcall.Action, _ error) {
		err := k.DB.Read(ctx, func(tx *store.Tx) error {
			d, err := checked(tx, scope, args)
			if err == nil {
				action = d.action()
			}
			return err
		})
		return action, err
	}
	run := func(ctx context.Context, scope tools.Scope, args Args) (output string, _ error) {
		action, err := plan(ctx, scope, args)
		var first content
		if err == nil && action.Watches != "" {
			first, err = k.look(ctx, action.Watches)
		}
		if err != nil {
			return "", err
		}
		return k.confirming(ctx, scope, func(tx *store.Tx) (_, _ string, _ error) {
			d, err := checked(tx, scope, args)
			if err != nil {
				return "", "", err
			}
			s, err := d.store(tx)
			if err == nil && action.Watches != "" {
				err = tx.Exec(`INSERT INTO watched (schedule_id, seen, found) VALUES ($1, $2, '') ON CONFLICT DO NOTHING`, s.ID, first.after(nil))
			}
			return fmt.Sprintf("Schedule %d is set: %s: %s", s.ID, s.facts(), s.Text), k.confirmation(configs.PhrasesIn(scope.Language), s), err
		})
	}
	return tools.NewPlanned(name, description, toolcall.Schedule, run, plan)
}

// confirming commits a change together with its receipt. A tools.Failure must come before any write.
func (k *Keeper) confirming(ctx context.Context, scope tools.Scope, change func(*store.Tx) (output, receipt string, err error)) (output string, _ error) {
	var refusal error
	err := scope.Write(ctx, func(tx *store.Tx) error {
		said, receipt, err := change(tx)
		if output, refusal = said+confirmed, nil; isFailure(err) { // Write would try again for ever
			refusal = err
			return nil
		}
		return cmp.Or(err, scope.Receipt(tx, receipt))
	})
	return output, cmp.Or(err, refusal)
}

func isFailure(err error) bool {
	_, is := errors.AsType[*tools.Failure](err)
	return is
}

func (k *Keeper) draftNew(tx *store.Tx, scope tools.Scope, args setArgs) (*draft, error) {
	d, err := k.newDraft(tx, scope, Schedule{Kind: Reminder})
	if args.Job {
		d.Kind = Job
	}
	return d, cmp.Or(err, d.setWhen(args.When), d.setText(tx, args.Text))
}

func (k *Keeper) draftWatch(tx *store.Tx, scope tools.Scope, args watchArgs) (*draft, error) {
	d, err := k.newDraft(tx, scope, Schedule{Kind: Watch, Source: tools.Address(args.URL)})
	if _, isSpan := readSpan(args.When); isSpan {
		args.When = every + args.When
	}
	err = cmp.Or(err, d.setWhen(cmp.Or(args.When, every+"1h")), d.setText(tx, args.Text))
	d.Given += "\n" + d.Source // the gates pass it as they would a fetch
	return d, err
}

func (k *Keeper) draftChange(tx *store.Tx, scope tools.Scope, args changeArgs) (*draft, error) {
	s, err := findHere(tx, scope, args.ID)
	switch {
	case err != nil:
		return nil, err
	case s.Kind == Webhook:
		return nil, tools.Fail(toolcall.NotAllowed, "a webhook is changed in the settings file")
	case args.When+args.Text == "":
		return nil, tools.Fail(toolcall.BadArguments, "give a new when, a new text, or both")
	}
	d, err := k.newDraft(tx, scope, s)
	if err == nil && args.When != "" {
		err = d.setWhen(args.When)
	}
	if err == nil && args.Text != "" {
		err = d.setText(tx, args.Text)
	}
	return d, err
}

func actorOf(scope tools.Scope) Actor {
	return Actor{Account: chat.AccountOf(scope.Chat, scope.Sender), IsOwner: scope.ByOwner}
}

// findHere keeps a task to its own chat, and a run that nobody attends to its own schedule.
func findHere(tx *store.Tx, scope tools.Scope, id int64) (Schedule, error) {
	s, found, err := actorOf(scope).Find(tx, id)
	if err == nil && (!found || s.Chat != scope.Chat || isUnattended(scope) && id != scope.Brief.Schedule) {
		err = tools.Fail(toolcall.NotFound, "the asker has no schedule %d in this chat", id)
	}
	return s, err
}

func (k *Keeper) cancel(ctx context.Context, scope tools.Scope, args cancelArgs) (string, error) {
	return k.confirming(ctx, scope, func(tx *store.Tx) (_, receipt string, _ error) {
		s, err := findHere(tx, scope, args.ID)
		p := configs.PhrasesIn(scope.Language)
		switch {
		case err != nil:
		case isUnattended(scope) && s.Kind == Webhook:
			err = tools.Fail(toolcall.NotAllowed, "a webhook is removed in the settings file")
		case isUnattended(scope): // its own last run has to go on
			receipt, err = fmt.Sprintf(p.ScheduleCancelled, s.ID), Remove(tx, s)
		default:
			receipt, err = k.Cancel(tx, p, s, actorOf(scope))
		}
		return fmt.Sprintf("Schedule %d is cancelled. It was: %s", s.ID, s.facts()), receipt, err
	})
}

func (k *Keeper) list(ctx context.Context, scope tools.Scope, _ struct{}) (string, error) {
	maker := scope.Sender
	if scope.ByOwner {
		maker = ""
	}
	var lines []string
	err := k.DB.Read(ctx, func(tx *store.Tx) error {
		all, err := Soonest(tx, scope.Chat, maker, mostListed+1)
		for _, s := range all {
			last, failed := LastRun(tx, s)
			err = cmp.Or(err, failed)
			lines = append(lines, fmt.Sprintf("%d: %s, by %s, last run: %s: %q", s.ID, s.facts(), clip.Line(s.SenderName, 40), cmp.Or(last, "none"), s.Text))
		}
		return err
	})
	if len(lines) > mostListed {
		lines[mostListed] = "(there are more, which are due later)"
	}
	return cmp.Or(strings.Join(lines, "\n"), toolcall.NoResults), err
}
