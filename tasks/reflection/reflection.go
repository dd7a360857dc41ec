// Package reflection is the nightly task: it looks back on each chat's day,
// turns repeated lessons into proposals, tidies memory and reports to the owner.
//
// Each step commits with the record that it was done, so a repeat or a crash
// adds nothing twice, and nothing new means no model call. The model only groups
// and words. Code checks every id that it cites, and it can change no lesson or rule.
package reflection

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"time"

	"reins/configs"
	"reins/gates"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/memory"
	"reins/tasks"
	"reins/tasks/erase"
	"reins/tasks/proposal"
	"reins/tasks/skills"
)

const (
	// Kind is the kind of task.
	Kind tasks.Kind = "reflect"
	// Chat is whose lane and budget it has.
	Chat = tasks.Nightly

	atOnce = " now" // ends the request of a reflection whose report is not kept for the morning

	longestCatchUp = 14 // days
	replyAllowance = 1000
)

// Reflector does tasks of the kind Kind.
type Reflector struct {
	DB           *store.DB
	Office       *tasks.Office
	Model        *llm.Client
	Eraser       erase.Eraser
	Settings     configs.Memory
	Tools        []string
	Skills       *skills.Library
	ResidentRoom int
	Log          *slog.Logger
}

// night is one process's go at one reflection.
type night struct {
	*Reflector
	lease   *tasks.Lease
	steps   int
	spent   int64
	noModel bool // it failed, or the budget is used up
}

func (r *Reflector) zone() *time.Location { return r.Office.Budget.Zone }

// Handle is the tasks.Handler.
func (r *Reflector) Handle(ctx context.Context, lease *tasks.Lease) (tasks.Result, error) {
	date, now := strings.CutSuffix(lease.Request, atOnce)
	last, err := time.ParseInLocation(time.DateOnly, date, r.zone())
	if err != nil {
		return tasks.Result{}, err
	}
	n := &night{Reflector: r, lease: lease}
	day, err := n.resume(ctx, last)
	for ; err == nil && !day.After(last); day = day.AddDate(0, 0, 1) {
		err = n.lookBack(ctx, day, day.Equal(last))
	}
	for _, step := range []func() error{
		func() error { return lease.Write(ctx, n.proposeFromTemplates) },
		func() error { return lease.Write(ctx, n.reviewRules) },
		func() error { return n.proposeInstincts(ctx) },
		func() error { return n.proposeSkills(ctx) },
		func() error { return lease.Write(ctx, n.rebalance) },
		func() error { return n.Eraser.Workspaces.SweepScratch(ctx, n.DB) },
		func() error { return n.expire(ctx, now) },
		func() error { return lease.Write(ctx, func(tx *store.Tx) error { return n.report(tx, last, now) }) },
	} {
		if err == nil {
			err = step()
		}
	}
	return tasks.Result{Status: tasks.Done}, err
}

// resume finds what an earlier go spent, and the first day that may have something new.
func (n *night) resume(ctx context.Context, last time.Time) (first time.Time, err error) {
	err = n.DB.Read(ctx, func(tx *store.Tx) error {
		steps, err := tasks.Steps(tx, n.lease.ID)
		for _, step := range steps {
			n.steps, n.spent = step.Seq, n.spent+step.Usage.Tokens()
		}
		done, failed := tasks.Mark(tx, markReflected)
		earliest := last.AddDate(0, 0, -longestCatchUp).Format(time.DateOnly)
		first, _ = time.ParseInLocation(time.DateOnly, min(max(done, earliest), last.Format(time.DateOnly)), n.zone()) // our own dates
		return cmp.Or(err, failed)
	})
	return first, err
}

// think asks the model, within the night's and the day's budgets. It reports
// false if it got no reply. The caller must give usage to charge.
func (n *night) think(ctx context.Context, prompt string, brief any, answer any) (usage llm.Usage, replied bool, err error) {
	req := llm.Request{Messages: []llm.Message{{Role: llm.System, Content: prompt}, {Role: llm.User, Content: briefText(brief)}}}
	if n.noModel = n.noModel || n.spent+req.Tokens()+replyAllowance > n.Settings.ReflectionTokens; n.noModel {
		return usage, false, nil
	}
	err = n.DB.Read(ctx, func(tx *store.Tx) error {
		refusal, err := n.Office.OverBudget(tx, n.lease.Task, gates.Trusted)
		n.noModel = refusal != nil
		return err
	})
	if n.noModel || err != nil {
		return usage, false, err
	}
	reply, err := n.Model.Complete(ctx, req)
	if kind := llm.KindOf(err); err != nil {
		n.noModel = !kind.IsAboutTheRequest()
		n.Log.Warn("reflection got no reply from the model", "err", err)
		return usage, !n.noModel, context.Cause(ctx)
	}
	readAnswer(reply.Message.Content, answer)
	n.steps, n.spent = n.steps+1, n.spent+reply.Usage.Tokens()
	return reply.Usage, true, nil
}

// charge keeps what a call cost, and not what it said, which may hold any chat's words.
func (n *night) charge(tx *store.Tx, usage llm.Usage) error {
	if usage.Tokens() == 0 {
		return nil
	}
	return n.lease.AddSteps(tx, []tasks.Step{{Seq: n.steps, Kind: tasks.ThoughtStep, At: store.Now(), Usage: usage}})
}

func (n *night) rebalance(tx *store.Tx) error {
	hot, err := memory.Rebalance(tx, time.Now(), n.ResidentRoom)
	for _, p := range hot {
		_, failed := proposal.Make(tx, proposal.Proposal{ID: p.ID, Kind: proposal.Note, Chat: p.Note.Chat})
		err = cmp.Or(err, failed)
	}
	return cmp.Or(err, proposal.WithdrawOutdatedNotes(tx))
}
