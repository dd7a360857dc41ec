package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"reins/internal/clip"
	"reins/internal/llm"
	"reins/internal/toolcall"
)

// LoadTool is the tool that brings in what is on demand.
const LoadTool = "load"

const longestHint = 60

// Shelf holds things that load can bring in, such as skills. Its entries may change at any time.
type Shelf interface {
	// Entries is called for each turn of the model's, so it must be quick.
	Entries() []Entry
	// Open returns the text of an entry, or of a part of it. It does not repeat
	// the model's words, since its result counts as the owner's text.
	Open(ctx context.Context, name, part string) (string, error)
}

type loadArgs struct {
	Name   string `json:"name"`
	Offset int    `json:"offset,omitempty"`
}

// Specs describes the tools that are offered to a task with this log. One that
// is on demand is offered once a load has named it, it has been called, or it is in also.
func (d *Dispatcher) Specs(_ context.Context, calls []toolcall.Record, also ...string) []llm.ToolSpec {
	specs := append(slices.Clip(d.always), d.loadSpec())
	for _, tool := range d.onDemand {
		brought := func(c toolcall.Record) bool {
			return c.Tool == tool.Name || c.Effect == toolcall.Load && c.Outcome == toolcall.OK && strings.Contains(c.Output, tool.Name)
		}
		if slices.Contains(also, tool.Name) || slices.ContainsFunc(calls, brought) {
			specs = append(specs, tool.spec())
		}
	}
	return specs
}

// loadSpec has the list in its schema, because some providers refuse a long description.
func (d *Dispatcher) loadSpec() llm.ToolSpec {
	spec, list := d.tools[LoadTool].spec(), must(json.Marshal(catalogue(d.entries())))
	spec.Schema = fmt.Appendf(nil, `{"type":"object","properties":{"name":{"type":"string","description":%s},"offset":{"type":"integer"}},"required":["name"]}`, list)
	return spec
}

func (d *Dispatcher) entries() (entries []Entry) {
	for _, tool := range d.onDemand {
		if hint, _, _ := strings.Cut(tool.Description, ". "); tool.Name != ReadLogTool { // the worker brings that in
			entries = append(entries, Entry{Name: tool.Name, About: clip.Line(strings.TrimSuffix(hint, "."), longestHint)})
		}
	}
	for _, shelf := range d.shelves {
		entries = append(entries, shelf.Entries()...)
	}
	return entries
}

func (d *Dispatcher) loadTool() Tool {
	return New(LoadTool, "Load a listed tool or skill, first, whenever one fits the request.", toolcall.Load,
		func(ctx context.Context, _ Scope, args loadArgs) (string, error) {
			text, err := d.load(ctx, strings.TrimSpace(args.Name))
			if err != nil {
				return "", err
			}
			return Excerpt(text, args.Offset)
		})
}

func (d *Dispatcher) load(ctx context.Context, wanted string) (string, error) {
	name, part, _ := strings.Cut(wanted, "/")
	for _, shelf := range d.shelves {
		entries := shelf.Entries()
		if i := slices.IndexFunc(entries, func(e Entry) bool { return strings.EqualFold(e.Name, name) }); i >= 0 {
			return shelf.Open(ctx, entries[i].Name, part)
		}
	}
	if tool, known := d.tools[strings.ToLower(wanted)]; known {
		return "You now have " + tool.Name + ".", nil
	}
	found := matching(d.entries(), wanted)
	if len(found) == 0 {
		return "", Fail(toolcall.NotFound, "nothing has that name, or those words in its description")
	}
	return "Nothing has that name. Load one of these, if it fits:\n" + catalogue(found), nil
}

// LoadOffset is where in its text a logged load began.
func LoadOffset(call toolcall.Record) int {
	var args loadArgs
	_ = json.Unmarshal([]byte(call.Args), &args) // a malformed call did not run
	return args.Offset
}
