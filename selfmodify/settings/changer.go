// Package settings changes the settings file from the owner's chat: validate,
// probe, ask, swap. Only the edited keys change in the file's text. Nothing is
// sent to a new address, and no key to an address that did not have it, before
// the owner has seen that and said yes. No permission can waive the asking.
package settings

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/selfmodify/probe"
	"reins/selfmodify/swap"
	"reins/tasks"
)

const applyTool = "apply_settings"

// Changer does tasks of the kind tasks.Settings.
type Changer struct {
	swap.Keeper
	HTTP     *http.Client
	Channels []configs.ChannelKind
}

// job is one process's go at one task. Until there is a swap, each go begins again from the file.
type job struct {
	Changer
	lease *tasks.Lease
	p     *configs.Phrases
	swap  swap.Swap
	draft draft
}

// refusal ends a task with the settings as they were.
type refusal struct{ line, detail string }

func (r refusal) Error() string { return strings.TrimSpace(r.line + " " + r.detail) }

var errWaiting = errors.New("the task waits")

// Handle is the changer's tasks.Handler.
func (c Changer) Handle(ctx context.Context, lease *tasks.Lease) (tasks.Result, error) {
	j := &job{Changer: c, lease: lease, p: configs.PhrasesIn(lease.Language), swap: swapOf(lease.ID)}
	err := j.do(ctx)
	if r, refused := errors.AsType[refusal](err); refused {
		result := tasks.Result{Status: tasks.Failed, Reply: r.line, Cause: j.draft.mask(r.Error())}
		if r.detail != "" && lease.Direct {
			result.Reply += "\n" + literal.Block(clip.Middle(j.draft.mask(r.detail), 600))
		}
		return result, nil
	} else if errors.Is(err, errWaiting) {
		return tasks.Result{Status: tasks.Waiting}, nil
	}
	line := j.p.Self.Live
	if j.swap.Status == swap.Installed {
		line = j.p.Self.LiveAtNextStart
	}
	return tasks.Result{Status: tasks.Done, Reply: fmt.Sprintf(line, lease.ID)}, err
}

func swapOf(task int64) swap.Swap { return swap.Swap{Task: task, Attempt: 1, Part: swap.Settings} }

func (j *job) do(ctx context.Context) error {
	if j.DB.Shared() {
		return refusal{line: j.p.Self.SettingsInCluster}
	}
	var standing gates.Standing
	begun := false
	err := j.DB.Read(ctx, func(tx *store.Tx) (err error) {
		if _, begun, err = swap.Find(tx, j.swap.Task, j.swap.Attempt); err == nil {
			standing, err = j.lease.Office.Standing(tx, j.lease.Chat, j.lease.Sender)
		}
		return err
	})
	if err == nil && !begun {
		if standing.Role != gates.Owner {
			return refusal{line: j.p.OnlyOwner}
		}
		err = j.prepare(ctx)
	}
	if err != nil {
		return err
	}
	if j.swap, err = j.Apply(ctx, j.lease, j.swap); err != nil || j.swap.InForce() {
		return err
	}
	return refusal{fmt.Sprintf(j.p.Self.Restored, j.p.Self.Faults[string(j.swap.Fault)]), j.swap.Log}
}

// prepare stages a file that is valid, probed and approved.
func (j *job) prepare(ctx context.Context) (err error) {
	mustAsk := true
	if undoes := j.lease.Brief.Change.Undoes; undoes != 0 {
		mustAsk, err = j.draftUndo(undoes)
	} else {
		var edits []Edit
		if err = json.Unmarshal([]byte(j.lease.Brief.Data), &edits); err == nil {
			j.draft, err = j.Changer.draft(editing(edits))
		}
	}
	if _, worded := errors.AsType[refusal](err); worded {
		return err
	} else if err != nil {
		return refusal{j.p.Self.Invalid, err.Error()}
	} else if len(differences(j.draft.before, j.draft.after)) == 0 {
		return refusal{line: j.p.Self.Same}
	}
	if mustAsk {
		if err := j.ask(ctx); err != nil {
			return err
		}
	}
	if !mustAsk || !j.draft.mayProbeUnasked() {
		if err := j.probeAll(ctx); err != nil {
			return err
		}
	}
	j.swap.Digest, j.swap.Replaces = swap.Digest([]byte(j.draft.after.text)), swap.Digest([]byte(j.draft.before.text))
	return j.Stage(j.swap, strings.NewReader(j.draft.after.text))
}

// draftUndo keeps later changes to other keys. It must ask if that pairs a key with an address as neither file did.
func (j *job) draftUndo(task int64) (mustAsk bool, _ error) {
	was, err := readFile(j.Replaced(swapOf(task)))
	became, failed := readFile(j.Staged(swapOf(task)))
	if err := cmp.Or(err, failed); err != nil {
		return false, err
	}
	j.draft, err = j.Changer.draft(func(now file) (file, error) {
		if now.text == became.text {
			return was, nil
		}
		var back []Edit
		for _, diff := range differences(was, became) {
			if value := now.values()[diff.key]; value == diff.to {
				back = append(back, Edit{diff.key, diff.from})
			} else if value != diff.from {
				return now, refusal{line: fmt.Sprintf(j.p.Self.ChangedSince, literal.Span(diff.key))}
			}
		}
		if back == nil {
			return now, refusal{line: fmt.Sprintf(j.p.Self.UndoneAlready, task)}
		}
		return now.with(back)
	})
	earlier, _ := j.load(was) // if it no longer loads, it vouches for nothing
	return len(j.draft.newRoutes(j.draft.old, earlier)) > 0, err
}

// ask returns nil once the owner has said yes to the change as it now stands.
func (j *job) ask(ctx context.Context) error {
	action := toolcall.Action{
		Tool: applyTool, Effect: toolcall.Other, Args: fmt.Sprintf(`{"task":%d}`, j.lease.ID),
		Title: chat.InBoth(func(l chat.Language) string { return configs.PhrasesIn(l).Self.Question }), Subject: j.draft.proposal(j.p.Self),
	}
	call := tasks.Call{Step: 1, Record: toolcall.Record{ID: applyTool, Tool: applyTool, Effect: action.Effect, Args: action.Args, Outcome: toolcall.Waiting}}
	approved := false
	err := j.lease.Write(ctx, func(tx *store.Tx) error {
		steps, err := tasks.Steps(tx, j.lease.ID)
		if len(steps) == 0 {
			err = cmp.Or(err, j.lease.AddSteps(tx, []tasks.Step{{Seq: 1, Kind: "settings", At: store.Now(), StepBody: tasks.StepBody{Text: action.Subject}}}))
		}
		var failed error
		if approved, failed = j.lease.Approved(tx, call, action); approved {
			call.Outcome, call.Output = toolcall.OK, "the owner approved"
			return cmp.Or(err, tasks.SaveCall(tx, j.lease.ID, call))
		}
		return cmp.Or(err, failed)
	})
	if err != nil || approved {
		return err
	}
	if j.draft.mayProbeUnasked() {
		if err := j.probeAll(ctx); err != nil {
			return err
		}
	}
	if err := j.lease.Write(ctx, func(tx *store.Tx) error { return tasks.SaveCall(tx, j.lease.ID, call) }); err != nil {
		return err
	}
	whyNot, err := j.lease.AskOwner(ctx, tasks.Approval{Step: call.Step, ByOwner: true, Action: action})
	if whyNot != "" {
		return refusal{j.p.Self.Invalid, whyNot}
	}
	return cmp.Or(err, errWaiting)
}

func (j *job) probeAll(ctx context.Context) error {
	for _, role := range j.draft.newModels() {
		usage, failure := probe.Call(ctx, llm.New(role.Model, j.HTTP, j.Log), role.Table)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		err := j.lease.Write(ctx, func(tx *store.Tx) error {
			steps, err := tasks.Steps(tx, j.lease.ID)
			step := tasks.Step{Seq: len(steps) + 1, Kind: "probe", At: store.Now(), Usage: usage, StepBody: tasks.StepBody{Text: role.Table}}
			return cmp.Or(err, j.lease.AddSteps(tx, []tasks.Step{step}))
		})
		if err != nil {
			return err
		} else if failure != nil {
			return refusal{fmt.Sprintf(j.p.Self.ProbeFailed, literal.Span(role.Table)), failure.Error()}
		}
	}
	return nil
}
