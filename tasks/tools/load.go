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
	// Open returns the text of an entry, or of a part of it, under a heading of one line.
	// It does not repeat the model's words, since its result counts as the owner's text.
	Open(ctx context.Context, name, part string) (string, error)
}

type loadArgs struct {
	Name   string `json:"name"`
	Offset int    `json:"offset,omitempty"`
}

// Specs describes the tools that are offered to a task with this log. One that
// is on demand is offered once a load has named it, it has been called, or it is in also.
func (d *Dispatcher) Specs(ctx context.Context, calls []toolcall.Record, also ...string) []llm.ToolSpec {
	specs := append(slices.Clip(d.always), d.loadSpec())
	for _, tool := range d.onDemand {
		brought := func(c toolcall.Record) bool {
			return c.Tool == tool.Name || tool.Name == ReadLogTool && isLong(c) ||
				c.Effect == toolcall.Load && c.Outcome == toolcall.OK && strings.Contains(c.Output, tool.Name)
		}
		if slices.Contains(also, tool.Name) || slices.ContainsFunc(calls, brought) {
			specs = append(specs, tool.spec())
		}
	}
	return append(specs, d.outsideSpecs(ctx, calls)...)
}

// listing is load's spec, with the entries that it was made of.
type listing struct {
	tools, skills []Entry
	spec          llm.ToolSpec
}

// loadSpec has the list in its schema, because some providers refuse a long description.
func (d *Dispatcher) loadSpec() llm.ToolSpec {
	tools, skills := d.toolEntries(), d.shelfEntries()
	if last := d.listing.Load(); last != nil && slices.Equal(last.tools, tools) && slices.Equal(last.skills, skills) {
		return last.spec
	}
	spec, list := d.tools[LoadTool].spec(), must(json.Marshal("Tools:\n"+catalogue(tools)+"\nSkills:\n"+catalogue(skills)))
	spec.Schema = fmt.Appendf(nil, `{"type":"object","properties":{"name":{"type":"string","description":%s},"offset":{"type":"integer"}},"required":["name"]}`, list)
	d.listing.Store(&listing{tools, skills, spec})
	return spec
}

func (t Tool) entry() Entry {
	hint, _, _ := strings.Cut(t.Description, ". ")
	return Entry{Name: t.Name, About: clip.Line(strings.TrimSuffix(hint, "."), longestHint)}
}

func (d *Dispatcher) toolEntries() []Entry {
	entries := slices.Clip(d.hints)
	for _, server := range d.servers {
		entries = append(entries, Entry{allOf(server), server.Entry().About})
	}
	return entries
}

func (d *Dispatcher) shelfEntries() (entries []Entry) {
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
			heading, body, _ := strings.Cut(text, "\n") // every page has it, since the log is read by it
			body, err = Excerpt(body, args.Offset)
			return strings.TrimSpace(heading + "\n" + body), err
		})
}

func (d *Dispatcher) load(ctx context.Context, wanted string) (string, error) {
	if server := d.serverOf(wanted); server != nil {
		return loadFrom(ctx, server, wanted)
	}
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
	found := matching(append(d.toolEntries(), d.shelfEntries()...), wanted)
	if len(found) == 0 {
		return "", Fail(toolcall.NotFound, "nothing has that name, or those words in its description")
	}
	return "Nothing has that name. Load one of these, if it fits:\n" + catalogue(found), nil
}

func loadArgsOf(raw string) (args loadArgs) {
	_ = json.Unmarshal([]byte(raw), &args) // a malformed call does not run
	return args
}

// subject lets permissions match what is loaded.
func (a loadArgs) subject() string { return strings.TrimSpace(a.Name) }
