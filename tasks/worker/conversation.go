package worker

import (
	"slices"
	"strings"

	"reins/gates/verify"
	"reins/internal/clip"
	"reins/internal/llm"
	"reins/internal/toolcall"
	"reins/tasks"
)

const (
	maxFindingsShown = 8

	lastTurn = "\n\n[Automatic check] You got the same result three times, so no more calls will run. " +
		"Reply with what you have found so far, and say what is missing."
)

// conversation replays the trail for the model. Each call is followed by its result.
func (a *attempt) conversation() []llm.Message {
	turns := slices.Clone(a.scene.opening)
	for _, step := range a.steps {
		if step.Message != nil {
			turns = append(turns, *step.Message)
		}
		if step.Kind == tasks.VerdictStep {
			turns = withTurn(turns, llm.User, feedback(step.Findings))
		}
		for _, call := range a.calls {
			if call.Step == step.Seq {
				turns = append(turns, llm.Message{Role: llm.Tool, CallID: call.ID, Content: resultOf(call.Record)})
			}
		}
	}
	if a.stuck {
		turns[len(turns)-1].Content += lastTurn
	}
	return turns
}

func resultOf(call toolcall.Record) string {
	switch {
	case call.Outcome == toolcall.OK:
		return call.Output
	case call.Outcome != toolcall.Interrupted:
		return string(call.Outcome) + ": " + call.Output
	case call.Effect.OnlyLooks():
		return "interrupted: there is no result; it is safe to ask again"
	}
	return "interrupted: it may or may not have taken effect; check before you repeat it"
}

func feedback(findings []verify.Finding) string {
	var text strings.Builder
	text.WriteString("[Automatic check] Your reply was not sent:\n")
	for _, finding := range findings[:min(len(findings), maxFindingsShown)] {
		text.WriteString("- ")
		if finding.Claim != "" {
			text.WriteString(`"` + clip.Line(finding.Claim, 200) + `": `)
		}
		text.WriteString(finding.Detail + "\n")
	}
	text.WriteString("Do what is missing if you have a tool for it, or say plainly that it was not done. " +
		"Then give the whole reply again, in the request's language, without mentioning this check.")
	return text.String()
}
