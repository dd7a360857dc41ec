package worker

import (
	"context"
	"slices"
	"strings"

	"reins/gates/verify"
	"reins/internal/clip"
	"reins/internal/llm"
	"reins/internal/toolcall"
	"reins/tasks"
	"reins/tasks/tools"
)

const (
	maxFindingsShown = 8

	refusedText = "the model's provider refused to take the text of the result, so it cannot be read"

	lastTurn = "\n\n[Automatic check] You got the same result three times, so no more calls will run. " +
		"Reply with what you have found so far, and say what is missing."
)

func (a *attempt) request(ctx context.Context) llm.Request {
	var also []string
	if a.room().CutThrough > 0 {
		also = append(also, tools.ReadLogTool)
	}
	return llm.Request{Messages: a.conversation(), Tools: a.Tools.Specs(ctx, a.records(), also...)}
}

// conversation replays the trail for the model. Each call is followed by its result.
func (a *attempt) conversation() []llm.Message {
	room := a.room()
	turns := a.scene.opening(room.NoTalk)
	if room.GoneThrough > 0 {
		turns = withTurn(turns, llm.User, a.progress(room))
	}
	for _, step := range a.steps[room.GoneThrough:] {
		if step.Message != nil {
			turns = append(turns, *step.Message)
		}
		if step.Kind == tasks.CallsStep {
			turns = append(turns, a.results(step, room)...)
		}
		turns = withNote(turns, a.guidance(step))
	}
	if a.stuck {
		turns[len(turns)-1].Content += lastTurn
	}
	return turns
}

func (a *attempt) results(step tasks.Step, room tasks.Room) (results []llm.Message) {
	for _, call := range a.callsOf(step) {
		result := resultOf(call.Record)
		if slices.Contains(a.refused, step.Seq) {
			result = string(call.Outcome) + ", but " + refusedText
		} else if step.Seq <= room.CutThrough {
			result = cutShort(call, result)
		}
		results = append(results, llm.Message{Role: llm.Tool, CallID: call.ID, Content: result})
	}
	return results
}

// withNote joins a note to a tool's result, since strict chat templates take no user's turn after one.
func withNote(turns []llm.Message, note string) []llm.Message {
	if note == "" {
		return turns
	} else if turns[len(turns)-1].Role == llm.Tool {
		return withTurn(turns, llm.Tool, "\n"+note)
	}
	return withTurn(turns, llm.User, note)
}

func resultOf(call toolcall.Record) string {
	switch {
	case call.Outcome == toolcall.OK:
		return tools.Shown(call)
	case call.Outcome != toolcall.Interrupted:
		return string(call.Outcome) + ": " + tools.Shown(call)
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
