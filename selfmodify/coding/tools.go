package coding

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory"
	"reins/tasks"
	"reins/tasks/tools"
)

// The tools that an ordinary task gets once a repository is registered.
const (
	StartTool = "start_coding"
	ReadTool  = "read_task"
)

const (
	longestRequest = 6000
	mostStarted    = 3
	failuresListed = 10
)

type startArgs struct {
	Repo    string   `json:"repo"`
	Request string   `json:"request" jsonschema:"a one-line title, then all that the coder must know; it sees nothing else"`
	Files   []string `json:"files,omitempty" jsonschema:"that it is known to change"`
}

func (c *Coder) names() string {
	names := make([]string, len(c.Repos))
	for i, r := range c.Repos {
		names[i] = r.Name
	}
	return strings.Join(names, ", ")
}

// StartCoding returns the tool that queues a coding task.
func (c *Coder) StartCoding() tools.Tool {
	return tools.NewPlanned(StartTool, "Change code in: "+c.names()+". It is a new task, which checks the change, asks the owner and replies by itself.",
		toolcall.Schedule, c.start, c.planStart).Deferred().WithCases(tools.Case{Relays: true})
}

// planStart relays, so anyone but the owner needs the owner's yes. So does the owner's
// task that has read others' text, if code would get the network before it is approved.
func (c *Coder) planStart(_ context.Context, scope tools.Scope, args startArgs) (action toolcall.Action, _ error) {
	r, known := c.Find(args.Repo)
	switch {
	case !known:
		return action, tools.Fail(toolcall.NotFound, "no such repository; there are: %s", c.names())
	case r.OwnerOnly && !scope.ByOwner:
		return action, tools.Fail(toolcall.NotAllowed, "only the owner may change %s", r.Name)
	case scope.Kind == tasks.Child:
		return action, tools.Fail(toolcall.NotAllowed, "a sub-agent may not start a task")
	case c.Sandbox == nil:
		return action, tools.Fail(toolcall.NotAllowed, "coding needs a sandbox, and this machine has none")
	case strings.TrimSpace(args.Request) == "" || utf8.RuneCountInString(args.Request) > longestRequest:
		return action, tools.Fail(toolcall.BadArguments, "the request must have 1 to %d characters", longestRequest)
	}
	online := r.Maker != configs.OwnMaker || slices.ContainsFunc(r.Network, func(step string) bool { return step != deployStep && step != smokeStep })
	title := func(l chat.Language) string {
		return fmt.Sprintf(configs.PhrasesIn(l).Coding.Start, literal.Span(r.Name))
	}
	return toolcall.Action{
		Title:   chat.InBoth(title),
		Subject: r.Name + ": " + args.Request, Relays: true, Grants: toolcall.Grants{Network: online},
	}, nil
}

func (c *Coder) start(ctx context.Context, scope tools.Scope, args startArgs) (string, error) {
	r, _ := c.Find(args.Repo)
	brief := tasks.Brief{Change: tasks.Change{Repo: r.Name}, Bounds: scope.Bounds}
	for _, file := range args.Files {
		if file = path.Clean(strings.TrimSpace(file)); file != "." {
			brief.Change.Files = append(brief.Change.Files, file)
		}
	}
	var id int64
	err := scope.Write(ctx, func(tx *store.Tx) error {
		parent, _, err := tasks.ByID(tx, scope.Task)
		had, failed := tasks.Offspring(tx, scope.Task)
		had = slices.DeleteFunc(had, func(t tasks.Task) bool { return t.Kind != tasks.Coding })
		if id, err = 0, cmp.Or(err, failed); err != nil || len(had) >= mostStarted {
			return err
		}
		task := parent.Beget(tasks.Coding, args.Request, brief)
		task.WaitsFor = tasks.ForParent
		if id, err = tasks.Enqueue(tx, task); err != nil {
			return err
		}
		return scope.Receipt(tx, fmt.Sprintf(configs.PhrasesIn(scope.Language).Coding.Started, id, literal.Span(r.Name)))
	})
	if err == nil && id == 0 {
		err = tools.Fail(toolcall.NotAllowed, "a task may start at most %d of these", mostStarted)
	}
	return fmt.Sprintf("queued as task %d. Code adds that to your reply, so do not repeat it.", id), err
}

type readArgs struct {
	Task   int64 `json:"task,omitempty" jsonschema:"its number; leave it out to list recent failures"`
	Offset int   `json:"offset,omitempty"`
}

// ReadTask returns the tool that reads a trail, which layout words.
func (c *Coder) ReadTask(layout func(tasks.Trail) string) tools.Tool {
	return tools.New(ReadTool, "Read a task's trail and errors. For the owner only.", toolcall.Read,
		func(ctx context.Context, scope tools.Scope, args readArgs) (text string, err error) {
			err = scope.Write(ctx, func(tx *store.Tx) (err error) {
				if args.Task == 0 {
					text, err = recentFailures(tx, scope)
				} else {
					text, err = readTrail(tx, scope, args.Task, layout)
				}
				return err
			})
			if err != nil {
				return "", err
			} else if text == "" {
				return "", tools.Fail(toolcall.NotFound, "there is no task %d in this chat; another chat's can be read only in the owner's DM", args.Task)
			}
			return tools.Excerpt(text, args.Offset)
		}).ForOwner("only the owner may read a task's trail").Deferred()
}

// noteReading has the reader erased with the request of the task that it read.
func noteReading(tx *store.Tx, scope tools.Scope, t tasks.Task) error {
	_, err := memory.RecordReading(tx, scope.Task, scope.Message, memory.Reading{Chat: t.Chat, Span: memory.Span{Least: t.Message, Most: t.Message}})
	return err
}

func recentFailures(tx *store.Tx, scope tools.Scope) (string, error) {
	failed, err := store.All(tx, func(t *tasks.Task) []any { return []any{&t.ID, &t.Chat, &t.Message, &t.Request, &t.Cause} }, `
		SELECT id, chat, message_id, request, cause FROM bot_tasks WHERE status = 'failed' AND ($1 OR chat = $2) ORDER BY id DESC LIMIT $3`,
		scope.Direct, scope.Chat, failuresListed)
	var lines []string
	for _, t := range failed {
		lines = append(lines, fmt.Sprintf("Task %d, %q: %s", t.ID, clip.Line(t.Request, 80), clip.Line(t.Cause, 200)))
		err = cmp.Or(err, noteReading(tx, scope, t))
	}
	return cmp.Or(strings.Join(lines, "\n"), toolcall.NoResults), err
}

// readTrail puts a coding task's failed steps first, since the timeline cuts outputs short.
// It is empty for a task that may not be read here.
func readTrail(tx *store.Tx, scope tools.Scope, id int64, layout func(tasks.Trail) string) (string, error) {
	trail, found, err := tasks.TrailOf(tx, id)
	if err != nil || !found || trail.Chat != scope.Chat && !scope.Direct {
		return "", err
	} else if err := noteReading(tx, scope, trail.Task); err != nil {
		return "", err
	}
	trail.Letters = slices.DeleteFunc(trail.Letters, func(l tasks.Letter) bool { return l.Chat != scope.Chat && !scope.Direct })
	var text strings.Builder
	attempts, err := Attempts(tx, id)
	for _, a := range attempts {
		fmt.Fprintf(&text, "Attempt %d in %s: %s. Files: %s\n", a.Number, a.Repo, a.Stage, clip.Line(strings.Join(a.Paths(), ", "), 500))
		if a.Child != 0 {
			fmt.Fprintf(&text, "Its maker was task %d.\n", a.Child)
		}
		if failure, failed := a.Failure(); failed {
			fmt.Fprintf(&text, "The step %q failed:\n%s\n", failure.Name, clip.Middle(failure.Log, logShown/2))
		}
	}
	return text.String() + layout(trail), err
}
