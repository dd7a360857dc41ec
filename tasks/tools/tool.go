// Package tools holds what the worker can do, and the one dispatcher that
// every call passes: it asks the gates, writes the row, runs the call and
// writes the outcome. A tool's failure is a result for the model, not an error.
package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"reins/gates"
	"reins/internal/chat"
	"reins/internal/goal"
	"reins/internal/literal"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
)

// Scope is what a call may touch. It comes from the task, never from the model.
type Scope struct {
	Chat       chat.ID
	Direct     bool
	Thread     string
	Sender     chat.UserID
	SenderName string
	ByOwner    bool
	Task       int64
	Message    int64  // the stored request
	Request    string // its text

	Language  chat.Language
	Kind      tasks.Kind
	Brief     tasks.Brief
	Bounds    []goal.Bounds
	Workspace chat.ID // whose files it works on, if not the chat's
	Role      gates.Role
	Tainted   bool              // the model had read untrusted text when it asked
	Calls     []toolcall.Record // of the task's earlier turns

	// Receipt has the reply end with the bot's own words, such as a confirmation from a stored row. Call it within Write.
	Receipt func(tx *store.Tx, text string) error
	// Write runs fn in a transaction, if the task is still ours. fn may run more than once.
	Write func(ctx context.Context, fn func(*store.Tx) error) error
	// Ask calls the worker's model within the task's budget. It is safe for concurrent use.
	Ask func(context.Context, llm.Request) (llm.Reply, error)
	// Spend makes a call to any other model, if the task's budget allows, and charges it.
	Spend func(ctx context.Context, call func() (llm.Usage, error)) error
}

func (s Scope) files() chat.ID { return cmp.Or(s.Workspace, s.Chat) }

// Tool is a function that the model may ask for.
type Tool struct {
	Name        string
	Description string
	Effect      toolcall.Effect
	Schema      json.RawMessage
	// OnDemand keeps the schema out of a request until the task loads or calls the tool.
	// Until then the model sees the name and the description's first sentence, which should be a few words.
	OnDemand bool

	cases    []Case
	forOwner bool

	run func(ctx context.Context, scope Scope, args string) (string, error)
	// plan checks the arguments, and says what a call would do without doing it.
	plan func(ctx context.Context, scope Scope, args string) (toolcall.Action, error)
}

// Deferred is the tool with OnDemand set.
func (t Tool) Deferred() Tool {
	t.OnDemand = true
	return t
}

func (t Tool) spec() llm.ToolSpec {
	return llm.ToolSpec{Name: t.Name, Description: t.Description, Schema: t.Schema}
}

// subjecter is the arguments of a tool that permissions can match by pattern.
type subjecter interface{ subject() string }

// New makes a tool from a function over a struct. The schema comes from the
// struct, and arguments are checked against it before run sees them. New
// panics if the struct has no schema, which is a mistake in the program.
func New[Args any](name, description string, effect toolcall.Effect, run func(context.Context, Scope, Args) (string, error)) Tool {
	return NewPlanned(name, description, effect, run, func(_ context.Context, _ Scope, args Args) (action toolcall.Action, _ error) {
		if named, ok := any(args).(subjecter); ok {
			action.Subject = named.subject()
		}
		return action, nil
	})
}

// NewPlanned is New for a tool whose action is more than its arguments.
func NewPlanned[Args any](name, description string, effect toolcall.Effect,
	run func(context.Context, Scope, Args) (string, error), plan func(context.Context, Scope, Args) (toolcall.Action, error),
) Tool {
	schema := must(jsonschema.For[Args](nil))
	schema.AdditionalProperties = nil // a stray argument is not worth a round trip to the model
	resolved := sync.OnceValue(func() *jsonschema.Resolved { return must(schema.Resolve(nil)) })
	return Tool{
		Name: name, Description: description, Effect: effect, Schema: must(json.Marshal(schema)),
		run: withArgs(resolved, run),
		plan: withArgs(resolved, func(ctx context.Context, scope Scope, args Args) (toolcall.Action, error) {
			action, err := plan(ctx, scope, args)
			action.Tool, action.Effect, action.Args = name, effect, literal.JSON(args)
			return action, err
		}),
	}
}

func withArgs[Args, Out any](schema func() *jsonschema.Resolved, use func(context.Context, Scope, Args) (Out, error)) func(context.Context, Scope, string) (Out, error) {
	return func(ctx context.Context, scope Scope, raw string) (none Out, _ error) {
		args, err := decodeArgs[Args](schema(), []byte(raw))
		if err != nil {
			return none, Fail(toolcall.BadArguments, "bad arguments: %w", err)
		}
		return use(ctx, scope, args)
	}
}

func decodeArgs[Args any](schema *jsonschema.Resolved, raw []byte) (args Args, err error) {
	var untyped any
	if err := json.Unmarshal(raw, &untyped); err != nil {
		return args, err
	}
	if err := schema.Validate(untyped); err != nil {
		return args, err
	}
	err = json.Unmarshal(raw, &args)
	return args, err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Failure is a tool's error with a reason that a member may be told. Its text
// goes to the model and the log only.
type Failure struct {
	Reason toolcall.Reason
	Err    error
}

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// Fail returns a Failure whose text is formatted as by fmt.Errorf.
func Fail(reason toolcall.Reason, format string, args ...any) error {
	return &Failure{Reason: reason, Err: fmt.Errorf(format, args...)}
}
