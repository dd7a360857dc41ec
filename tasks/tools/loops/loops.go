// Package loops holds the tools by which a task queues more work or waits:
// sub-agents, goals, follow-ups and questions. What they queue has its asker's
// permissions and budget, and every bound of the task that queued it.
package loops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"reins/configs"
	"reins/gates"
	"reins/gates/verify"
	"reins/internal/goal"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
	"reins/tasks/tools"
)

// The tools for which the worker has a task wait.
const (
	Delegate = "delegate"
	AskUser  = toolcall.AskUser
)

const startGoalName, followUpName = "start_goal", "follow_up"

const (
	mostChildren  = 8
	mostFollowUps = 2
	mostCriteria  = 10
	deepest       = 3
	longestText   = 6000
)

// Tools returns the tools. All are offered on demand.
func Tools() []tools.Tool {
	all := []tools.Tool{
		tools.New(Delegate, "Run sub-agents in parallel. You get their conclusions. Each sees only its task's text, and has an empty workspace.",
			toolcall.Load, delegate),
		tools.NewPlanned(startGoalName, "Work until criteria are met. It is a new task, which replies by itself.", toolcall.Schedule, startGoal, planGoal),
		tools.NewPlanned(followUpName, "Queue a next task. It starts once this one has replied.", toolcall.Schedule, followUp, planFollowUp).
			WithCases(tools.Case{Relays: true}),
		tools.NewPlanned(AskUser, "Ask the requester and wait. For a goal or a skill's step; otherwise just reply.", toolcall.Send, askUser, planQuestion),
	}
	for i := range all {
		all[i].OnDemand = true
	}
	return all
}

// AwaitsReply reports whether what a tool queues is dropped unless its task is done.
func AwaitsReply(tool string) bool {
	return tool == startGoalName || tool == followUpName || tool == "start_coding"
}

func checkTexts(texts ...string) error {
	unusable := func(text string) bool {
		return strings.TrimSpace(text) == "" || utf8.RuneCountInString(text) > longestText
	}
	if len(texts) == 0 || slices.ContainsFunc(texts, unusable) {
		return tools.Fail(toolcall.BadArguments, "each text must have 1 to %d characters", longestText)
	}
	return nil
}

// order is tasks to be queued, unless their parent would then have more than limit that are alike.
type order struct {
	limit   int
	alike   func(tasks.Task) bool
	tasks   func(parent tasks.Task) []tasks.Task
	receipt func(words *configs.Phrases, id int64) string
}

func begin(ctx context.Context, scope tools.Scope, o order) (string, error) {
	var ids []int64
	err := scope.Write(ctx, func(tx *store.Tx) error {
		parent, _, err := tasks.ByID(tx, scope.Task)
		had, failed := tasks.Offspring(tx, scope.Task)
		more := o.tasks(parent)
		had = slices.DeleteFunc(had, func(t tasks.Task) bool { return !o.alike(t) })
		if ids, err = nil, cmp.Or(err, failed); err != nil || len(had)+len(more) > o.limit {
			return err
		}
		for _, t := range more {
			t.Brief.Bounds = slices.Concat(scope.Bounds, t.Brief.Bounds)
			id, err := tasks.Enqueue(tx, t)
			if ids = append(ids, id); err != nil {
				return err
			}
		}
		if o.receipt == nil {
			return nil
		}
		return scope.Receipt(tx, o.receipt(configs.PhrasesIn(scope.Language), ids[0]))
	})
	switch {
	case err != nil:
		return "", err
	case ids == nil:
		return "", tools.Fail(toolcall.NotAllowed, "a task may start at most %d of these", o.limit)
	case o.receipt == nil:
		return fmt.Sprint("started as tasks ", ids), nil
	}
	return fmt.Sprintf("queued as task %d. Code adds that to your reply, so do not repeat it.", ids[0]), nil
}

type delegateArgs struct {
	Tasks []string `json:"tasks"`
}

func delegate(ctx context.Context, scope tools.Scope, args delegateArgs) (string, error) {
	if err := checkTexts(args.Tasks...); err != nil {
		return "", err
	}
	// A sub-agent speaks to nobody, and leaves nothing behind.
	bounds := []goal.Bounds{{NoTools: []string{Delegate, AskUser, startGoalName, followUpName, "send_message", "remember", "revise_note", "*schedule*", "watch*"}}}
	return begin(ctx, scope, order{
		limit: mostChildren, alike: func(t tasks.Task) bool { return t.Kind == tasks.Child },
		tasks: func(parent tasks.Task) (children []tasks.Task) {
			for _, text := range args.Tasks {
				children = append(children, parent.Beget(tasks.Child, text, tasks.Brief{Bounds: bounds}))
			}
			return children
		},
	})
}

type goalArgs struct {
	Goal       string   `json:"goal"`
	Commands   []string `json:"commands,omitempty" jsonschema:"that must exit with 0"`
	Files      []string `json:"files,omitempty" jsonschema:"that must exist"`
	Statements []string `json:"statements,omitempty" jsonschema:"that must be true of the result"`
}

func (args goalArgs) criteria() (criteria []goal.Criterion) {
	for _, command := range args.Commands {
		criteria = append(criteria, goal.Criterion{Command: command})
	}
	for _, file := range args.Files {
		criteria = append(criteria, goal.Criterion{File: file})
	}
	for _, statement := range args.Statements {
		criteria = append(criteria, goal.Criterion{Statement: statement})
	}
	return criteria
}

// planGoal has the criteria verified as the chat will be shown them.
func planGoal(_ context.Context, scope tools.Scope, args goalArgs) (toolcall.Action, error) {
	words := configs.PhrasesIn(scope.Language)
	return toolcall.Action{Subject: args.Goal, To: scope.Chat, Speech: words.DoneWhen + tasks.CriteriaText(words, args.criteria())}, checkGoal(scope, args)
}

func checkGoal(scope tools.Scope, args goalArgs) error {
	criteria := args.criteria()
	running := gates.Request{Action: toolcall.Action{Tool: "run_command", Effect: toolcall.Exec}, Bounds: scope.Bounds}
	switch {
	case scope.Brief.Depth > 0 || len(scope.Brief.Criteria) > 0 || scope.Kind != tasks.Answer: // or it would be a relay without the limits
		return tools.Fail(toolcall.NotAllowed, "only a person's own request may start a goal; do the work in this task")
	case len(criteria) == 0 || len(criteria) > mostCriteria:
		return tools.Fail(toolcall.BadArguments, "give 1 to %d criteria", mostCriteria)
	case slices.ContainsFunc(args.Statements, func(s string) bool { return verify.Clean(s) != strings.TrimSpace(s) }): // the chat is shown them
		return tools.Fail(toolcall.BadArguments, "a statement holds reasoning or a stray marker")
	case len(args.Commands) > 0 && gates.WithinBounds(running).Verdict != gates.Allow: // a check is let past the bounds
		return tools.Fail(toolcall.NotAllowed, "this task may not run commands, so neither may its goal's criteria")
	}
	return checkTexts(slices.Concat(args.Commands, args.Files, args.Statements, []string{args.Goal})...)
}

func startGoal(ctx context.Context, scope tools.Scope, args goalArgs) (string, error) {
	criteria := args.criteria()
	return begin(ctx, scope, order{
		limit: 1, alike: func(t tasks.Task) bool { return len(t.Brief.Criteria) > 0 },
		tasks: func(parent tasks.Task) []tasks.Task { return afterParent(parent, args.Goal, criteria) },
		receipt: func(words *configs.Phrases, id int64) string {
			return fmt.Sprintf(words.GoalStarted, id) + words.Space + words.DoneWhen + tasks.CriteriaText(words, criteria)
		},
	})
}

func afterParent(parent tasks.Task, request string, criteria []goal.Criterion) []tasks.Task {
	next := parent.Beget(tasks.Answer, request, tasks.Brief{Criteria: criteria})
	next.WaitsFor = tasks.ForParent
	return []tasks.Task{next}
}

type followUpArgs struct {
	Task string `json:"task"`
}

func planFollowUp(_ context.Context, scope tools.Scope, args followUpArgs) (toolcall.Action, error) {
	if scope.Brief.Depth >= deepest {
		return toolcall.Action{}, tools.Fail(toolcall.NotAllowed, "a chain may have at most %d follow-ups; say what is left to do", deepest)
	}
	return toolcall.Action{Subject: args.Task, Relays: true}, checkTexts(args.Task)
}

func followUp(ctx context.Context, scope tools.Scope, args followUpArgs) (string, error) {
	return begin(ctx, scope, order{
		limit: mostFollowUps, alike: func(t tasks.Task) bool { return t.Kind == tasks.Answer },
		tasks:   func(parent tasks.Task) []tasks.Task { return afterParent(parent, args.Task, nil) },
		receipt: func(words *configs.Phrases, id int64) string { return fmt.Sprintf(words.FollowsUp, id) },
	})
}

// Question is the arguments of ask_user.
type Question struct {
	Question string `json:"question"`
}

func planQuestion(_ context.Context, scope tools.Scope, args Question) (toolcall.Action, error) {
	if scope.Kind != tasks.Answer || scope.Brief.Schedule != 0 {
		return toolcall.Action{}, tools.Fail(toolcall.NotAllowed, "nobody is there to answer an unattended run")
	}
	return toolcall.Action{To: scope.Chat, Speech: strings.TrimSpace(args.Question)}, checkTexts(args.Question)
}

// askUser leaves the posting to the worker, so that the question and the wait commit together.
func askUser(context.Context, tools.Scope, Question) (string, error) { return "asked", nil }
