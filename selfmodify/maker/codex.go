package maker

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"reins/internal/toolcall"
)

func (j Job) codexArgs() []string {
	args := []string{
		"exec", "--json", "--skip-git-repo-check", "--ephemeral", "--sandbox", "workspace-write", "--cd", j.Worktree,
		"-c", "sandbox_workspace_write.writable_roots=" + asJSON([]string{j.Writable}),
		"-c", fmt.Sprint("sandbox_workspace_write.network_access=", slices.Contains(j.Network, "maker")),
	}
	if j.MakerModel != "" {
		args = append(args, "--model", j.MakerModel)
	}
	return append(args, "-")
}

type codexEvent struct {
	Type  string
	Item  codexItem
	Error struct{ Message string }
	Usage struct {
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached_input_tokens"`
		Output int64 `json:"output_tokens"`
	}
}

type codexItem struct {
	ID, Type, Status, Text, Command, Query, Server, Tool string
	Output                                               string `json:"aggregated_output"`
	ExitCode                                             *int   `json:"exit_code"`
	Changes                                              []struct{ Path, Kind string }
	Arguments, Result                                    json.RawMessage
}

func (s *session) readCodex(line []byte) {
	var event codexEvent
	_ = json.Unmarshal(line, &event) // what is not understood backs no claim
	switch event.Type {
	case "item.started", "item.completed":
		s.readCodexItem(event.Item, event.Type == "item.completed")
	case "turn.completed":
		s.finished, s.Usage.Input, s.Usage.Cached, s.Usage.Output = true, event.Usage.Input, event.Usage.Cached, event.Usage.Output
	case "turn.failed":
		s.Broke = cmp.Or(event.Error.Message, "its turn failed")
	}
}

func (s *session) readCodexItem(item codexItem, ended bool) {
	call := toolcall.Record{ID: item.ID, Tool: item.Type, Outcome: toolcall.Running}
	if ended {
		call.Outcome = cmp.Or(map[string]toolcall.Outcome{"completed": toolcall.OK, "failed": toolcall.Failed, "declined": toolcall.Denied}[item.Status], toolcall.Interrupted)
	}
	switch {
	case item.Type == "command_execution":
		call.Effect, call.Args, call.Output = toolcall.Exec, asJSON(object{"command": item.Command}), item.Output
		if item.ExitCode != nil {
			call.Output += fmt.Sprint("\nexit status ", *item.ExitCode)
		}
		if call.Outcome == toolcall.OK && (item.ExitCode == nil || *item.ExitCode != 0) {
			call.Outcome = toolcall.Failed
		}
		s.note(call)
	case item.Type == "file_change":
		for _, change := range item.Changes {
			file := relative(s.Worktree, change.Path)
			call.ID, call.Effect, call.Args = item.ID+" "+file, toolcall.Write, asJSON(object{"path": file, "kind": change.Kind})
			s.note(call)
		}
	case item.Type == "mcp_tool_call":
		call.Tool, call.Effect, call.Args, call.Output = item.Server+"."+item.Tool, toolcall.Other, string(item.Arguments), string(item.Result)
		s.note(call)
	case item.Type == "web_search" && ended: // it has neither a status nor results
		call.Effect, call.Args, call.Outcome = toolcall.Search, asJSON(object{"query": item.Query}), toolcall.OK
		s.note(call)
	case item.Type == "agent_message" && ended:
		s.Report = item.Text
	}
}
