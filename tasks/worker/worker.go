// Package worker answers a request: it lets the model call tools until there
// is a draft, and lets no text of the model's out without the verifier's pass.
// What to do next follows from the stored steps alone, so any process can
// resume a task where another left it.
package worker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"reins/gates"
	"reins/gates/verify"
	"reins/internal/chat"
	"reins/internal/goal"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
	"reins/tasks/tools"
	"reins/tasks/tools/loops"
)

const maxRepairs = 2

var (
	errOutOfTime  = errors.New("the task reached its time limit (limits.task_seconds)")
	errOutOfSteps = errors.New("the task reached its step limit (limits.task_steps)")
)

// Worker does tasks of the kind tasks.Answer.
type Worker struct {
	DB         *store.DB
	Model      *llm.Client
	ChatModels map[chat.ID]*llm.Client
	Judge      *verify.Judge
	JudgeOff   bool // it then reads only what has a statement to meet
	Tools      *tools.Dispatcher
	FileExists func(in chat.ID, path string) bool
	// SkillOf, if set, says whether a call loaded a skill.
	SkillOf func(toolcall.Record) (name string, _ goal.Harness, ok bool)
	// SweepScratch removes the workspaces of sub-agents that have ended.
	SweepScratch func(context.Context) error
	// Stored, if set, lists what a task should know to be in store, such as its asker's reminders.
	Stored   func(*store.Tx, tasks.Task) ([]verify.Stored, error)
	Zone     *time.Location
	MaxSteps int // turns of the model in one round
	MaxTime  time.Duration
}

// attempt is one process's go at one task.
type attempt struct {
	*Worker
	trail
	life    context.Context // which the time limit does not end
	lease   *tasks.Lease
	scene   scene
	refused []int // the steps whose results the provider would not take
}

// Handle is the worker's tasks.Handler.
func (w *Worker) Handle(ctx context.Context, lease *tasks.Lease) (tasks.Result, error) {
	a := &attempt{Worker: w, life: ctx, lease: lease}
	if err := a.load(ctx); err != nil {
		return tasks.Result{}, err
	}
	var result *tasks.Result
	err := errNextRound
	for errors.Is(err, errNextRound) {
		limited, cancel := context.WithTimeoutCause(ctx, w.MaxTime, errOutOfTime)
		result, err = a.work(limited)
		cancel()
	}
	if errors.Is(err, errOutOfTime) {
		result = a.giveUp(a.phrases().OutOfTime, err)
	} else if err != nil {
		return tasks.Result{}, err
	}
	result.Reply = a.withReceipts(result.Reply, result.Status)
	result.Steps, result.Lessons = a.unsaved(), a.lessons()
	return *result, nil
}

// work goes on until there is a result. An error means that it was cut short.
func (a *attempt) work(ctx context.Context) (*tasks.Result, error) {
	for {
		if result, err := a.step(ctx); result != nil || err != nil {
			return result, err
		}
	}
}

// step does the one thing that the trail calls for.
func (a *attempt) step(ctx context.Context) (*tasks.Result, error) {
	if skill, found := a.unrecordedSkill(); found {
		a.add(skill)
	}
	last, planned := a.last(), a.plan().Active()
	outOfRepairs := a.countInRound(tasks.VerdictStep) > maxRepairs
	outOfSteps := a.countInRound(tasks.CallsStep, tasks.DraftStep) >= a.MaxSteps
	switch {
	case len(a.waitingCalls()) > 0:
		return a.runCalls(ctx)
	case len(a.unheard(loops.Delegate, tasks.ReportStep)) > 0:
		return a.gather(ctx)
	case len(a.unheard(loops.AskUser, tasks.AnswerStep)) > 0:
		return a.askRequester(ctx)
	case last.Kind == tasks.DraftStep:
		return a.review(ctx)
	case last.Kind == tasks.CheckStep:
		return a.decide(ctx)
	case a.stuck && (last.Kind == tasks.VerdictStep || !a.foundSomething()):
		return a.brokenOff(""), nil
	case planned && (len(a.steps) == 0 || last.Verdict == verify.Pass || outOfRepairs || outOfSteps):
		return a.check(ctx)
	case outOfRepairs && a.trimDraft():
		return nil, nil
	case outOfRepairs:
		return a.withheld(), nil
	case outOfSteps:
		return a.giveUp(a.phrases().OutOfSteps, errOutOfSteps), nil
	}
	return a.advance(ctx)
}

// advance takes the model's next turn. It has a result only if the model
// failed or a budget is used up.
func (a *attempt) advance(ctx context.Context) (*tasks.Result, error) {
	if err := cmp.Or(a.save(ctx), context.Cause(ctx)); err != nil {
		return nil, err
	}
	if _, refusal, err := a.standing(ctx); err != nil {
		return nil, err
	} else if refusal != nil {
		return a.overBudget(refusal), nil
	}
	req := a.request(ctx)
	if window := a.model().Window(); window > 0 && req.Tokens() > window*3/4 && a.makeRoom(ctx, req) {
		return nil, nil
	}
	reply, err := a.model().Complete(ctx, req)
	switch kind := llm.KindOf(err); {
	case kind == llm.Overflow && a.makeRoom(ctx, req), (kind == llm.Filtered || kind == llm.Refused) && a.leaveOut():
		return nil, nil
	case isShutdown(ctx, err):
		return nil, err
	case err != nil:
		return a.modelFailed(err), nil
	}
	step := tasks.Step{Kind: tasks.DraftStep, Usage: reply.Usage, StepBody: tasks.StepBody{CutOff: reply.CutOff}}
	switch asksForTools := len(reply.Message.Calls) > 0; {
	case asksForTools && !a.stuck:
		step.Kind, step.Message = tasks.CallsStep, &reply.Message
	case !asksForTools && strings.TrimSpace(reply.Message.Content) != "":
		step.Message = &reply.Message
	}
	if a.add(step); step.Kind == tasks.DraftStep {
		return nil, nil
	}
	return nil, a.logCalls(ctx, a.last())
}

func (a *attempt) model() *llm.Client { return cmp.Or(a.ChatModels[a.lease.Chat], a.Model) }

// leaveOut drops what is new in a request that a provider refused: the latest
// results, or else the talk. It reports false if there is no more to drop.
func (a *attempt) leaveOut() bool {
	if latest := a.lastOf(tasks.CallsStep).Seq; latest > a.lastOf(tasks.DraftStep).Seq && !slices.Contains(a.refused, latest) {
		a.refused = append(a.refused, latest)
		return true
	}
	return a.scene.dropTalk()
}

// standing is read afresh for each use, so that the owner's word holds at once.
// The refusal is nil while the task may call a model.
func (a *attempt) standing(ctx context.Context) (role gates.Role, refusal *tasks.Refusal, err error) {
	err = a.DB.Read(ctx, func(tx *store.Tx) error {
		standing, err := a.lease.Office.Standing(tx, a.lease.Chat, a.lease.Sender)
		if role = standing.Role; err == nil {
			refusal, err = a.lease.Office.OverBudget(tx, a.lease.Task, role)
		}
		return err
	})
	return role, refusal, err
}

// isShutdown reports whether a model call failed only because the process is stopping.
func isShutdown(ctx context.Context, err error) bool {
	return err != nil && ctx.Err() != nil && !errors.Is(context.Cause(ctx), errOutOfTime)
}
