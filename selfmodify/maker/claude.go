package maker

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"reins/internal/toolcall"
)

// claudeArgs loads no settings file, since a repository's could name hooks,
// and has commands run in Claude Code's sandbox or not at all.
func (j Job) claudeArgs() []string {
	settings := object{"sandbox": object{
		"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false, "autoAllowBashIfSandboxed": true,
		"filesystem": object{"allowWrite": []string{j.Writable}, "denyRead": j.Hidden, "allowRead": []string{j.Worktree}},
	}}
	args := []string{
		"-p", "--output-format", "stream-json", "--verbose", "--max-turns", strconv.Itoa(j.MakerSteps), "--permission-mode", "acceptEdits",
		"--tools", "Bash,Read,Edit,Write,Glob,Grep", "--setting-sources=", "--strict-mcp-config", "--settings", asJSON(settings),
	}
	if j.MakerModel != "" {
		args = append(args, "--model", j.MakerModel)
	}
	return args
}

type claudeEvent struct {
	Type, Subtype, Result string
	Message               struct{ Content claudeContent }
	IsError               bool `json:"is_error"`
	Errors                []string
	Usage                 struct {
		Fresh   int64 `json:"input_tokens"`
		Stored  int64 `json:"cache_creation_input_tokens"`
		Cached  int64 `json:"cache_read_input_tokens"`
		Written int64 `json:"output_tokens"`
	}
}

type claudeBlock struct {
	Type, Text, ID, Name string
	Input                object
	Answers              string `json:"tool_use_id"`
	Content              claudeContent
	IsError              bool `json:"is_error"`
}

// claudeContent comes as blocks, or as one string.
type claudeContent []claudeBlock

func (c *claudeContent) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]claudeBlock)(c))
	}
	*c = claudeContent{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c claudeContent) text() string {
	texts := make([]string, len(c))
	for i, block := range c {
		texts[i] = block.Text
	}
	return strings.Join(texts, "\n")
}

func (s *session) readClaude(line []byte) {
	var event claudeEvent
	_ = json.Unmarshal(line, &event) // what is not understood backs no claim
	for _, block := range event.Message.Content {
		switch {
		case event.Type == "assistant" && block.Type == "tool_use":
			s.note(s.claudeCall(block))
		case event.Type == "user" && block.Type == "tool_result" && slices.Contains(s.calls, block.Answers):
			call := toolcall.Record{ID: block.Answers, Outcome: toolcall.OK, Output: block.Content.text()}
			if block.IsError {
				call.Outcome = toolcall.Failed
			}
			s.note(call)
		}
	}
	if event.Type != "result" {
		return
	}
	u := event.Usage
	s.finished, s.Report = true, event.Result
	s.Usage.Input, s.Usage.Cached, s.Usage.Output = u.Fresh+u.Stored+u.Cached, u.Cached, u.Written
	if event.IsError || event.Subtype != "success" { // an API error can come as a success
		s.Report, s.Broke = "", cmp.Or(strings.Join(event.Errors, "; "), event.Result, event.Subtype, "it reported an error")
	}
	if event.Subtype == "error_max_turns" {
		s.Broke += " (maker_steps)"
	}
}

func (s *session) claudeCall(use claudeBlock) toolcall.Record {
	if file, ok := use.Input["file_path"].(string); ok {
		use.Input["path"] = relative(s.Worktree, file)
		delete(use.Input, "file_path")
	}
	delete(use.Input, "description") // the model's own words must not make `true` pass for a test
	effect := map[string]toolcall.Effect{
		"Bash": toolcall.Exec, "Read": toolcall.Read, "Glob": toolcall.Search, "Grep": toolcall.Search, "Edit": toolcall.Write, "Write": toolcall.Write,
	}[use.Name]
	return toolcall.Record{ID: use.ID, Tool: use.Name, Effect: cmp.Or(effect, toolcall.Other), Args: asJSON(use.Input), Outcome: toolcall.Running}
}
