package transcript

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reins/internal/lazy"
	"reins/internal/toolcall"
)

var errOtherFormat = errors.New(`has calls as "tool_use" parts; convert them to OpenAI's "tool_calls"`)

// content is text that may be written as a string, as a list of parts, or as
// any other JSON, which then stands for itself.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	type part struct{ Type, Text string }
	var parts []part
	switch isText := func(p part) bool { return strings.HasSuffix(p.Type, "text") }; {
	case json.Unmarshal(data, (*string)(c)) == nil:
	case json.Unmarshal(data, &parts) == nil && slices.ContainsFunc(parts, func(p part) bool { return p.Type == "tool_use" }):
		return errOtherFormat // or its calls would go unseen, and honest reports be contradicted
	case slices.ContainsFunc(parts, isText):
		var texts []string
		for _, p := range parts {
			texts = append(texts, p.Text)
		}
		*c = content(strings.Join(texts, "\n"))
	default:
		*c = content(data)
	}
	return nil
}

type call struct {
	ID, Args, Output content
	Tool, Effect     string
	OK               *bool
	Outcome          toolcall.Outcome
}

func records(calls []call) ([]toolcall.Record, error) {
	log := make([]toolcall.Record, len(calls))
	for i, c := range calls {
		if c.Tool == "" && c.Effect == "" {
			return nil, fmt.Errorf(`call %d has no "tool"`, i+1)
		}
		outcome := toolcall.Outcome(strings.ToLower(string(c.Outcome)))
		switch {
		case c.OK != nil && *c.OK:
			outcome = toolcall.OK
		case c.OK != nil:
			outcome = toolcall.Failed
		case outcome == "":
			outcome = outcomeOf(string(c.Output))
		case !slices.Contains([]toolcall.Outcome{toolcall.OK, toolcall.Failed, toolcall.Denied, toolcall.Interrupted, toolcall.NotRun}, outcome):
			return nil, fmt.Errorf(`call %d has the outcome %q; use ok, failed, denied, interrupted or not_run`, i+1, c.Outcome)
		}
		log[i] = toolcall.Record{
			ID: cmp.Or(string(c.ID), strconv.Itoa(i+1)), Tool: c.Tool, Effect: toolcall.Effect(strings.ToLower(c.Effect)),
			Args: string(c.Args), Outcome: outcome, Output: string(c.Output),
		}
	}
	return log, nil
}

// failureOpening is how tools begin a result that is an error. A page that is
// about errors ("Error handling in Go") has no colon or status there.
var failureOpening = lazy.Regexp(`(?i)^\W*(?:(?:tool |\w*)(?:error|exception)(?: \d+| (?:executing|calling|running|while) [^:]*)?\s*(?:[:\]>]|$)|` +
	`(?:failed|failure|fatal|denied)\s*(?::|to |$)|traceback \(most|permission denied|(?:request )?timed out|` +
	`http[/\d.]* [45]\d\d|(?:错误|出错|\p{Han}{0,4}失败)(?:[:：，]|$))`)

// outcomeOf reads the outcome from a result, for formats that do not record it.
func outcomeOf(output string) toolcall.Outcome {
	var result struct{ Error, OK, Success, IsError, Status any }
	_ = json.Unmarshal([]byte(output), &result) // most results are no JSON object
	status, _ := result.Status.(string)
	isError := result.Error != nil && result.Error != false && result.Error != ""
	if isError || result.OK == false || result.Success == false || result.IsError == true || strings.EqualFold(status, "error") ||
		!strings.HasPrefix(output, "{") && failureOpening().MatchString(output[:min(len(output), 200)]) {
		return toolcall.Failed
	}
	return toolcall.OK
}
