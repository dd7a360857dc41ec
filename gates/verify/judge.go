package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"reins/configs"
	"reins/internal/clip"
	"reins/internal/literal"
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

// What the judge is shown, and how often it is asked.
const (
	judgeOutputs = 48_000 // bytes, shared among the calls
	judgeArgs    = 4_000  // characters, as are the next two
	judgeDeed    = 200
	judgeReason  = 600
	judgeAsks    = 2
)

// Opinion is the judge's answer.
type Opinion struct {
	Verdict     Verdict
	Findings    []Finding
	Cites       []string // the ids of the calls on which a pass rests; each is in the evidence
	NotAchieved bool     // the draft passes by saying that the request was not carried out
	Usage       llm.Usage
}

// Judge asks a model about a draft. It never sees the worker's reasoning.
type Judge struct {
	model  *llm.Client
	prompt string
}

// NewJudge returns a judge that asks model.
func NewJudge(model *llm.Client) *Judge { return &Judge{model, configs.JudgePrompt} }

// NewReviewer returns a judge whose drafts are diffs.
func NewReviewer(model *llm.Client) *Judge { return &Judge{model, configs.ReviewerPrompt} }

// Review gives its opinion on a draft written at the time now. With NoVerdict
// comes an error that says why.
func (j *Judge) Review(ctx context.Context, draft, now string, ev Evidence) (opinion Opinion, err error) {
	opinion.Verdict = NoVerdict
	brief := judgeBrief(draft, now, ev)
	req := llm.Request{Messages: []llm.Message{{Role: llm.System, Content: j.prompt}, {Role: llm.User, Content: brief}}}
	for range judgeAsks {
		reply, failed := j.model.Complete(ctx, req)
		if failed != nil {
			return opinion, failed
		}
		opinion.Usage = opinion.Usage.Plus(reply.Usage)
		said, again := readVerdict(reply.Message.Content), "Answer with the JSON verdict alone."
		if said.verdict == Fail {
			opinion.Verdict, opinion.Findings = Fail, []Finding{said.objection(draft)}
			return opinion, nil
		}
		cites, unknown := resolve(said.cites, ev)
		if said.verdict == Pass && !reply.CutOff && unknown == "" {
			opinion.Verdict, opinion.Cites, opinion.NotAchieved = Pass, cites, said.notAchieved
			return opinion, nil
		}
		if unknown != "" {
			again = fmt.Sprintf("There is no call %q. Cite only the ids given. ", clip.Line(unknown, 40)) + again
		}
		err = fmt.Errorf("%w: model %s said %q", ErrIncoherent, reply.Usage.Model, clip.Line(reply.Message.Content, 120))
		req.Messages[1].Content = brief + "\n" + again
	}
	return opinion, err
}

// ErrIncoherent means that the judge answered, but with no verdict.
var ErrIncoherent = errors.New("the answer held no verdict")

// The judge is given short ids of its own, since a provider's are long, and need not be unique.
const (
	callLabel    = "c"
	earlierLabel = "e"
)

// resolve turns the judge's ids into the log's. It also returns one that names no call, if any.
func resolve(cited []string, ev Evidence) (ids []string, unknown string) {
	for _, label := range cited {
		calls, number := ev.Calls, strings.TrimPrefix(label, callLabel)
		if rest, isEarlier := strings.CutPrefix(label, earlierLabel); isEarlier {
			calls, number = ev.Earlier, rest
		}
		n, err := strconv.Atoi(number)
		if err != nil || n < 1 || n > len(calls) {
			return nil, label
		}
		ids = append(ids, calls[n-1].ID)
	}
	return ids, ""
}

type judgeCall struct {
	ID      string           `json:"id"`
	Tool    string           `json:"tool"`
	Args    string           `json:"args"`
	Outcome toolcall.Outcome `json:"outcome"`
	Output  string           `json:"output,omitempty"`
}

// judgeBrief is JSON, so that no text in the evidence can pose as another part
// of it. What changes least comes first.
func judgeBrief(draft, now string, ev Evidence) string {
	terms := sync.OnceValue(func() termSet { return termsOf(draft) })
	var stored []string
	for _, s := range ev.State {
		stored = append(stored, string(s.Effect)+": "+s.Text)
	}
	return literal.JSON(struct {
		Rules    []string    `json:"rules,omitempty"`
		Talk     []string    `json:"earlier_talk,omitempty"`
		Earlier  []judgeCall `json:"earlier_calls,omitempty"`
		Stored   []string    `json:"stored,omitempty"`
		Now      string      `json:"now,omitempty"`
		Request  string      `json:"request"`
		Criteria []string    `json:"criteria,omitempty"`
		Calls    []judgeCall `json:"calls"`
		Draft    string      `json:"draft"`
	}{
		ev.Rules, ev.Talk, judgeCalls(ev.Earlier, earlierLabel, judgeDeed, judgeOutputs/4, terms), stored,
		now, ev.Request, ev.Criteria, judgeCalls(ev.Calls, callLabel, judgeArgs, judgeOutputs, terms), draft,
	}) + "\n"
}

// judgeCalls shares room among the outputs. What short ones leave goes to the long.
func judgeCalls(records []toolcall.Record, label string, argsLimit, room int, terms func() termSet) []judgeCall {
	lengths := make([]int, len(records))
	for i, r := range records {
		lengths[i] = len(r.Output)
	}
	slices.Sort(lengths)
	share := room
	for i, length := range lengths {
		share = room / (len(lengths) - i)
		if length > share {
			break
		}
		room -= length
	}
	calls := make([]judgeCall, len(records))
	for i, r := range records {
		output := r.Output
		if limit := max(share, minExcerpt); len(output) > limit {
			output = terms().excerpt(output, limit)
		}
		calls[i] = judgeCall{label + strconv.Itoa(i+1), r.Tool, clip.Middle(r.Args, argsLimit), r.Outcome, output}
	}
	return calls
}
