package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/llm"
	"reins/internal/toolcall"
)

const (
	// The first line of a server's load lists the tools that it brought in, after this.
	nowOffered = "You now have:"

	schemasAtOnce = 16_000 // bytes
)

// Server has tools that others wrote. Each is named for it, as in files__read.
type Server interface {
	Entry() Entry
	// Tools starts the server if need be. Unless fresh is set, it may give what it found before.
	Tools(ctx context.Context, fresh bool) ([]Tool, error)
}

// WithServers lets tasks load and call the servers' tools. Call it before any task runs.
func (d *Dispatcher) WithServers(servers ...Server) *Dispatcher {
	d.servers = servers
	return d
}

// Outside makes a tool of a server's. The owner is shown the very JSON that call gets.
func Outside(name, description string, schema json.RawMessage, call func(context.Context, json.RawMessage) (string, error)) Tool {
	return Tool{
		Name: name, Description: description, Effect: toolcall.Other, Schema: schema, OnDemand: true,
		plan: func(_ context.Context, _ Scope, raw string) (toolcall.Action, error) {
			args, err := oneSpelling(raw)
			if err == nil {
				err = fits(schema, args)
			}
			if err != nil {
				return toolcall.Action{}, Fail(toolcall.BadArguments, "bad arguments: %w", err)
			}
			return toolcall.Action{Tool: name, Effect: toolcall.Other, Args: args, Subject: args}, nil
		},
		run: func(ctx context.Context, _ Scope, raw string) (string, error) {
			args, _ := oneSpelling(raw) // it passed the plan
			return call(ctx, json.RawMessage(args))
		},
	}
}

// oneSpelling sorts the keys, drops repeated ones, and keeps each number's digits.
func oneSpelling(raw string) (string, error) {
	if raw = strings.TrimSpace(raw); raw == "" || raw == "null" {
		return "{}", nil
	}
	var args map[string]any
	decoder := json.NewDecoder(strings.NewReader(raw))
	if decoder.UseNumber(); !json.Valid([]byte(raw)) || decoder.Decode(&args) != nil {
		return "", errors.New("they must be one JSON object")
	}
	return literal.JSON(args), nil
}

// fits spares the owner a request that would fail. A schema that we cannot read is left to its server.
func fits(schema json.RawMessage, args string) error {
	var parsed jsonschema.Schema
	if json.Unmarshal(schema, &parsed) == nil {
		parsed.Schema = "" // servers name all sorts of drafts, and use what they share
		if resolved, err := parsed.Resolve(nil); err == nil {
			_, err = decodeArgs[json.RawMessage](resolved, []byte(args))
			return err
		}
	}
	return nil
}

// serverOf is nil unless the name begins with a server's.
func (d *Dispatcher) serverOf(name string) Server {
	prefix, _, found := strings.Cut(strings.ToLower(strings.TrimSpace(name)), toolcall.OfServer)
	if i := slices.IndexFunc(d.servers, func(s Server) bool { return found && s.Entry().Name == prefix }); i >= 0 {
		return d.servers[i]
	}
	return nil
}

// find returns the tool of a name, whether it is the bot's own or a server's.
func (d *Dispatcher) find(ctx context.Context, name string) (Tool, error) {
	if tool, known := d.tools[name]; known {
		return tool, nil
	}
	server := d.serverOf(name)
	if server == nil {
		return Tool{}, fmt.Errorf("there is no such tool; you have %s, and what %s lists", strings.Join(d.names, ", "), LoadTool)
	}
	all, err := server.Tools(ctx, false)
	if i := slices.IndexFunc(all, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return all[i], nil
	} else if err == nil {
		err = fmt.Errorf("there is no such tool; %s %s lists that server's", LoadTool, allOf(server))
	}
	return Tool{}, err
}

func allOf(s Server) string { return s.Entry().Name + toolcall.OfServer + "*" }

// loadFrom brings in the tool of a name, or all of a small server's, or else those that match some words.
func loadFrom(ctx context.Context, server Server, wanted string) (string, error) {
	all, err := server.Tools(ctx, true)
	if err != nil {
		return "", err
	}
	_, words, _ := strings.Cut(wanted, toolcall.OfServer)
	entries, size := make([]Entry, len(all)), 0
	for i, tool := range all {
		if strings.EqualFold(tool.Name, wanted) {
			return nowOffered + " " + tool.Name, nil
		}
		entries[i], size = Entry{tool.Name, tool.Description}, size+len(tool.Description)+len(tool.Schema)
	}
	brought := entries
	if size > schemasAtOnce {
		brought = matching(entries, words)
	}
	var text strings.Builder
	text.WriteString(nowOffered)
	for _, entry := range brought {
		text.WriteString(" " + entry.Name)
	}
	if len(brought) == 0 && len(all) > 0 {
		fmt.Fprintf(&text, "\nNone yet, since there are many. Load one by its name, or give %s%sKEYWORDS.", server.Entry().Name, toolcall.OfServer)
		for _, entry := range entries {
			text.WriteString("\n" + entry.Name + ": " + clip.Line(entry.About, longestHint))
		}
	}
	return text.String(), nil
}

// outsideSpecs are in the order in which they came, so that a request's beginning stays the same.
func (d *Dispatcher) outsideSpecs(ctx context.Context, calls []toolcall.Record) (specs []llm.ToolSpec) {
	var names []string
	for _, call := range calls {
		first, _, _ := strings.Cut(call.Output, "\n")
		if list, found := strings.CutPrefix(first, nowOffered); found && call.Effect == toolcall.Connect && call.Outcome == toolcall.OK {
			names = append(names, strings.Fields(list)...)
		} else if call.Outcome == toolcall.OK || call.Reason == toolcall.BadArguments {
			names = append(names, call.Tool)
		}
	}
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] && d.serverOf(name) != nil && len(specs) < mostOutsideTools {
			if tool, err := d.find(ctx, name); err == nil { // a call to it would say why not
				specs = append(specs, tool.spec())
			}
		}
		seen[name] = true
	}
	return specs
}

// mostOutsideTools keeps a request within the 128 tools that providers take.
const mostOutsideTools = 100

// isLong reports whether a server's result is more than the model is shown at once.
func isLong(call toolcall.Record) bool {
	return call.Effect == toolcall.Other && utf8.RuneCountInString(call.Output) > excerptChars
}

// Shown is the part of a call's output that the model gets without asking for more.
func Shown(call toolcall.Record) string {
	if !isLong(call) {
		return call.Output
	}
	return fmt.Sprintf("%s\n[%s with call %q and offset %d has the rest]", clip.First(call.Output, excerptChars), ReadLogTool, call.ID, excerptChars)
}
