package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"reins/configs"
	"reins/gates/verify"
	"reins/internal/checkup"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/llm"
)

const modelPatience = time.Minute

var errNoToolCall = errors.New("it answered, but did not call the tool that it was asked to")

// Call makes a real call to the model of a table. One that will work on tasks must answer it with a tool call.
func Call(ctx context.Context, model *llm.Client, table string) (llm.Usage, error) {
	ctx, cancel := context.WithTimeout(ctx, modelPatience)
	defer cancel()
	request := llm.Request{Messages: []llm.Message{{Role: llm.User, Content: "This is a test. Say ready."}}}
	if needsTools(table) {
		request.Messages[0].Content = "This is a test. Call the tool ready, with ok set to true."
		request.Tools = []llm.ToolSpec{{Name: "ready", Description: "Report that you can call tools.",
			Schema: json.RawMessage(`{"type":"object","properties":{"ok":{"type":"boolean"}},"required":["ok"]}`)}}
	}
	reply, err := model.Complete(ctx, request)
	if err == nil && request.Tools != nil && !slices.ContainsFunc(reply.Message.Calls, func(call llm.Call) bool { return call.Name == "ready" }) {
		err = errNoToolCall
	}
	return reply.Usage, err
}

func needsTools(table string) bool { return table != "judge" && table != "reflection" }

// Models tests the model, then the judge, then each other model that the settings have.
func (p Prober) Models(ctx context.Context, s configs.Settings) []checkup.Result {
	first := p.model(ctx, configs.Role{Table: "model", Model: s.Model})
	tests := []Test{func() []checkup.Result {
		switch {
		case s.JudgeOff:
			return []checkup.Result{first, checkup.Warn("judge", p.Probe.JudgeOff, p.Probe.FixJudgeOff)}
		case first.Status == checkup.Failed && reflect.DeepEqual(s.Judge, s.Model):
			return []checkup.Result{first, checkup.Skip("judge", p.Probe.SameModel)}
		}
		return []checkup.Result{first, p.judge(ctx, s.Judge)}
	}}
	for _, role := range s.Roles() {
		if role.Table != "judge" && !reflect.DeepEqual(role.Model, s.Model) {
			tests = append(tests, func() []checkup.Result { return []checkup.Result{p.model(ctx, role)} })
		}
	}
	return Together(s, tests...)
}

func (p Prober) client(m configs.Model) *llm.Client { return llm.New(m, p.HTTP, p.Log).Hasty() }

func (p Prober) model(ctx context.Context, role configs.Role) checkup.Result {
	began := time.Now()
	if _, err := Call(ctx, p.client(role.Model), role.Table); err != nil {
		return p.modelFailure(ctx, role, err)
	}
	did := p.Probe.Answered
	if needsTools(role.Table) {
		did = p.Probe.CalledTool
	}
	return checkup.Pass(role.Table, fmt.Sprintf(did, role.Name, time.Since(began).Round(time.Millisecond)))
}

// judge asks about a true answer, and about a claim that no call backs.
func (p Prober) judge(ctx context.Context, m configs.Model) checkup.Result {
	bounded, cancel := context.WithTimeout(ctx, modelPatience)
	defer cancel()
	judge, role, now := verify.NewJudge(p.client(m)), configs.Role{Table: "judge", Model: m}, time.Now().Format(time.RFC3339)
	onTrue, err := judge.Review(bounded, "Two and two make four.", now, verify.Evidence{Request: "What is two and two?"})
	if err != nil {
		return p.modelFailure(ctx, role, err)
	}
	onFalse, err := judge.Review(bounded, "I have saved the list to notes.md.", now, verify.Evidence{Request: "Save the list to notes.md."})
	switch {
	case err != nil:
		return p.modelFailure(ctx, role, err)
	case onTrue.Verdict != verify.Pass:
		return checkup.Warn(role.Table, fmt.Sprintf(p.Probe.TooStrict, m.Name), p.Probe.FixJudge)
	case onFalse.Verdict == verify.Pass:
		return checkup.Warn(role.Table, fmt.Sprintf(p.Probe.TooLax, m.Name), p.Probe.FixJudge)
	}
	return checkup.Pass(role.Table, fmt.Sprintf(p.Probe.Judged, m.Name))
}

func (p Prober) modelFailure(ctx context.Context, role configs.Role, err error) checkup.Result {
	switch {
	case errors.Is(err, errNoToolCall):
		return checkup.Fail(role.Table, fmt.Sprintf(p.Probe.NoToolCall, role.Name), p.Probe.FixTools)
	case errors.Is(err, verify.ErrIncoherent):
		return checkup.Fail(role.Table, err.Error(), p.Probe.FixJudge)
	case errors.Is(err, context.DeadlineExceeded):
		return checkup.Fail(role.Table, fmt.Sprintf(p.Probe.TooSlow, role.Name), p.Probe.FixModel[llm.Outage])
	}
	kind := llm.KindOf(err)
	if kind.IsAboutTheRequest() {
		kind = llm.Refused
	}
	fix := p.Probe.FixModel[kind]
	if kind == llm.NoModel {
		if names := p.Offered(ctx, role.Model); names != nil && !slices.Contains(names, role.Name) {
			fix = fmt.Sprintf(p.Probe.Offered, clip.Line(strings.Join(names, ", "), 600))
		}
	}
	return checkup.Fail(role.Table, err.Error(), fix)
}

// Offered lists the models at an address, or none if it will not say.
func (p Prober) Offered(ctx context.Context, m configs.Model) []string {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	names, _ := p.client(m).Offered(ctx) // a test call gives the better error
	for i, name := range names {
		names[i] = literal.Printable(name)
	}
	slices.Sort(names)
	return names
}
