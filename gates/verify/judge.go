package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"reins/configs"
	"reins/internal/clip"
	"reins/internal/llm"
	"reins/internal/toolcall"
)

// Verdict is the verifier's word on a draft. Only Pass lets it out.
type Verdict string

// NoVerdict is what a judge that is down or incoherent leaves.
const (
	Pass      Verdict = "pass"
	Fail      Verdict = "fail"
	NoVerdict Verdict = "none"
)

// What the judge is shown, in characters, and how often it is asked.
const (
	judgeOutputs = 60_000 // shared among the calls
	judgeArgs    = 4_000
	judgeDeed    = 200
	judgeReason  = 600
	judgeAsks    = 2
)

// Opinion is the judge's answer.
type Opinion struct {
	Verdict  Verdict
	Findings []Finding
	Usage    llm.Usage
}

// Judge asks a model about a draft. It never sees the worker's reasoning.
type Judge struct {
	model *llm.Client
}

// NewJudge returns a judge that asks model.
func NewJudge(model *llm.Client) *Judge { return &Judge{model: model} }

// Review gives its opinion on a draft written at the time now. With NoVerdict
// comes an error that says why.
func (j *Judge) Review(ctx context.Context, draft, now string, ev Evidence) (Opinion, error) {
	opinion := Opinion{Verdict: NoVerdict}
	brief, err := judgeBrief(draft, now, ev)
	if err != nil {
		return opinion, err
	}
	req := llm.Request{Messages: []llm.Message{{Role: llm.System, Content: configs.JudgePrompt}, {Role: llm.User, Content: brief}}}
	for range judgeAsks {
		reply, failed := j.model.Complete(ctx, req)
		if failed != nil {
			return opinion, failed
		}
		opinion.Usage = opinion.Usage.Plus(reply.Usage)
		verdict, reason := readVerdict(reply.Message.Content)
		if verdict == Fail {
			opinion.Findings = []Finding{{Kind: Rejected, Detail: "A reviewer rejected the draft: " + clip.Line(reason, judgeReason)}}
		}
		if verdict == Fail || verdict == Pass && !reply.CutOff {
			opinion.Verdict = verdict
			return opinion, nil
		}
		err = fmt.Errorf("%w: model %s said %q", ErrIncoherent, reply.Usage.Model, clip.Line(reply.Message.Content, 120))
		req.Messages[1].Content = brief + "\nAnswer with the JSON verdict alone."
	}
	return opinion, err
}

// ErrIncoherent means that the judge answered, but with no verdict.
var ErrIncoherent = errors.New("the answer held no verdict")

type judgeCall struct {
	Tool    string           `json:"tool"`
	Args    string           `json:"args"`
	Outcome toolcall.Outcome `json:"outcome"`
	Output  string           `json:"output,omitempty"`
}

// judgeBrief is JSON, so that no text in the evidence can pose as another part of it.
func judgeBrief(draft, now string, ev Evidence) (string, error) {
	var brief strings.Builder
	encoder := json.NewEncoder(&brief)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(struct {
		Talk    []string    `json:"earlier_talk,omitempty"`
		Earlier []judgeCall `json:"earlier_calls,omitempty"`
		Now     string      `json:"now"`
		Request string      `json:"request"`
		Calls   []judgeCall `json:"calls"`
		Draft   string      `json:"draft"`
	}{ev.Talk, judgeCalls(ev.Earlier, judgeDeed), now, ev.Request, judgeCalls(ev.Calls, judgeArgs), draft})
	return brief.String(), err
}

func judgeCalls(records []toolcall.Record, argsLimit int) []judgeCall {
	calls := make([]judgeCall, len(records))
	for i, r := range records {
		calls[i] = judgeCall{r.Tool, clip.Middle(r.Args, argsLimit), r.Outcome, clip.Middle(r.Output, judgeOutputs/len(records))}
	}
	return calls
}
