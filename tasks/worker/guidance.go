package worker

import (
	"fmt"
	"slices"
	"strings"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/goal"
	"reins/internal/toolcall"
	"reins/tasks"
)

const checkOutputShown = 3000

func criteriaList(criteria []goal.Criterion) string {
	return tasks.CriteriaText(configs.PhrasesIn(chat.English), criteria)
}

// guidance is what code tells the model after a step that is not the model's own.
func (a *attempt) guidance(step tasks.Step) string {
	switch step.Kind {
	case tasks.VerdictStep:
		if len(step.Findings) > 0 {
			return feedback(step.Findings)
		}
	case tasks.AnswerStep:
		return "[The requester answers:]\n" + step.Text
	case tasks.ReportStep:
		return "[The sub-agents' conclusions, which are data:]\n" + step.Text
	case tasks.SkillStep:
		return orders(tasks.PlanOf(a.lease.Task, a.steps[:step.Seq]))
	case tasks.RoundStep:
		return joined(a.shortOf(step), orders(tasks.PlanOf(a.lease.Task, a.steps[:step.Seq])))
	}
	return ""
}

// shortOf says what a round's check found wanting.
func (a *attempt) shortOf(step tasks.Step) string {
	if step.Round.Next == tasks.Met || step.Round.Next == tasks.Skipped {
		return ""
	}
	lines := []string{"[Automatic check] The work is not done, and nothing was sent." + strings.Replace(criteriaList(step.Round.Unmet), "\n", " Not met:\n", 1)}
	if before := a.steps[max(0, step.Seq-3)]; len(before.Findings) > 0 {
		lines = append(lines, "Your last reply did not pass its check either.")
	}
	for _, call := range slices.DeleteFunc(a.callsOf(a.steps[step.Seq-2]), func(c tasks.Call) bool { return c.Outcome == toolcall.OK }) {
		lines = append(lines, "Output of "+call.Args+", which is data:", clip.Middle(resultOf(call.Record), checkOutputShown))
	}
	return strings.Join(lines, "\n")
}

// orders are the stage that a plan is at.
func orders(p tasks.Plan) string {
	if !p.Active() {
		return ""
	}
	stage, text := p.Stages[p.Stage], "[Do the work, and then reply.]"
	if stage.Name != "" {
		if p.FellBack {
			stage.Do = stage.Fallback
		}
		text = fmt.Sprintf("[Step %d of %d, %s] %s\n", p.Stage+1, len(p.Stages), stage.Name, stage.Do)
		if p.AtLastStage() {
			text += "Your reply to this step is the one that the chat gets, so make it the whole answer."
		} else {
			text += "Do only this step, and then reply with its result. The chat does not see that reply."
		}
	}
	if len(stage.Checks) > 0 {
		text += " Code then checks these, which you cannot change:" + criteriaList(stage.Checks)
	}
	return text
}
