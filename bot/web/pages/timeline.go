package pages

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/bot/render"
	"reins/gates/verify"
	"reins/internal/clip"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/tasks"
)

// longestShown is in characters, of a call's output or a step's text.
const longestShown = 6000

// timeline draws one task's trail.
type timeline struct {
	*look
	tasks.Trail
	events []event
	drafts int
}

// event is a stop on the timeline.
type event struct {
	at   store.Time
	node g.Node
}

func (l *look) timeline() g.Node {
	trail, found, err := tasks.TrailOf(l.tx, numberIn(l.Visit))
	if !l.need(found, err) {
		return nil
	}
	t := &timeline{look: l, Trail: trail}
	t.request()
	for i, step := range t.Steps {
		t.step(i)
		for _, call := range t.Calls {
			if call.Step == step.Seq {
				t.call(call)
			}
		}
	}
	for _, call := range t.Calls {
		if !slices.ContainsFunc(t.Steps, func(s tasks.Step) bool { return s.Seq == call.Step }) {
			t.call(call)
		}
	}
	t.offspring()
	t.end()
	for _, letter := range t.Letters {
		t.letter(letter)
	}
	return g.Group{t.heading(), t.summary(), h.Ol(h.Class("timeline"), g.Map(t.events, func(e event) g.Node { return e.node }))}
}

func (t *timeline) stop(at store.Time, colour tone, sign string, title g.Node, body ...g.Node) event {
	var clock g.Node
	if !at.IsZero() {
		clock = h.Time(h.Class("faint end"), h.Title("+"+t.span(at.Sub(t.CreatedAt.Time))), g.Text(at.In(t.Zone).Format("15:04:05")))
	}
	return event{at, h.Li(h.Span(h.Class("sign "+string(colour)), h.Aria("hidden", "true"), icon(sign)), h.Div(h.Class("row head"), title, clock), g.Group(body))}
}

func (t *timeline) add(at store.Time, colour tone, sign string, title g.Node, body ...g.Node) {
	t.events = append(t.events, t.stop(at, colour, sign, title, body...))
}

func titled(title string, beside ...g.Node) g.Node {
	return g.Group{h.H2(g.Text(title)), g.Group(beside)}
}

func (t *timeline) heading() g.Node {
	var spent llm.Usage
	for _, u := range t.usages() {
		spent.Input, spent.Cost = spent.Input+u.Tokens(), spent.Cost+u.Cost
	}
	action := t.button(fmt.Sprint("/stop/", t.ID), "danger", t.T("Stop", "叫停"))
	if !t.EndedAt.IsZero() {
		action = g.If(t.Kind == tasks.Answer || t.Kind == tasks.Coding, t.button(fmt.Sprint("/retry/", t.ID), "", t.T("Retry", "重试")))
	}
	return h.Header(h.Class("heading"),
		row(h.H1(g.Text(t.f("Task %d", "任务 %d", t.ID))), t.statusBadge(t.Task), h.Div(h.Class("end"), action)),
		meta(t.chatLink(t.Chat), t.when(t.CreatedAt),
			g.If(!t.EndedAt.IsZero(), h.Span(g.Text(t.span(t.EndedAt.Sub(t.CreatedAt.Time))))),
			g.If(spent.Input > 0, h.Span(g.Text(t.f("%s tokens", "%s token", humanize.Comma(spent.Input))))),
			g.If(spent.Cost > 0, h.Span(g.Text(t.cost(spent.Cost)))),
			g.If(t.Brief.Parent != 0, link(taskPath(t.Brief.Parent), t.f("Started by task %d", "由任务 %d 发起", t.Brief.Parent))),
			g.If(t.Kind == tasks.Coding || t.Kind == tasks.Settings, link(changePath(t.ID), t.T("See the diff", "查看差异"))),
		))
}

func (t *timeline) usages() (all []llm.Usage) {
	for _, step := range t.Steps {
		all = append(all, step.Usage)
	}
	for _, call := range t.Calls {
		all = append(all, call.Usage...)
	}
	return all
}

// cost has more places than a day's spending, since one task costs little.
func (l *look) cost(millionths int64) string {
	return fmt.Sprintf("%s%.4f", l.office.Budget.Limits.Currency, float64(millionths)/1e6)
}

func (t *timeline) summary() g.Node {
	caught := 0
	for _, step := range t.Steps {
		if step.Contradicted() {
			caught++
		}
	}
	return g.If(caught > 0, h.P(h.Class("notice caught"), icon(shield), g.Text(t.count(caught,
		"%d draft said something that the log does not back. It never reached the chat.",
		"%d drafts said something that the log does not back. They never reached the chat.",
		"有 %d 份草稿的说法与记录不符，已被拦下，没有发出。"))))
}

func (t *timeline) request() {
	title := t.T("Request", "请求")
	if t.Kind == tasks.Job {
		title = t.f("Run of schedule %d", "定时 %d 的一次运行", t.Brief.Schedule)
	}
	text := t.Task.Request
	if text == "" {
		text = t.titleOf(t.Task)
	}
	t.add(t.CreatedAt, plain, speech, titled(title, h.Span(h.Class("faint"), person(t.Sender, t.SenderName))),
		card(said(clip.Middle(text, longestShown)),
			g.If(t.Brief.Data != "" && t.Kind == tasks.Job, fold("data", t.T("What came with it", "随附的内容"), h.Pre(g.Text(clip.Middle(t.Brief.Data, longestShown)))))))
}

func (t *timeline) step(i int) {
	step := t.Steps[i]
	switch step.Kind {
	case tasks.CallsStep, tasks.CheckStep: // their calls speak for them
	case tasks.DraftStep:
		var verdict tasks.Step
		if i+1 < len(t.Steps) && t.Steps[i+1].Kind == tasks.VerdictStep {
			verdict = t.Steps[i+1]
		}
		t.drafts++
		t.draft(t.f("Draft %d", "第 %d 稿", t.drafts), step, verdict)
	case tasks.VerdictStep:
		if i == 0 || t.Steps[i-1].Kind != tasks.DraftStep {
			t.draft(t.T("Verdict", "核对结论"), step, step)
		}
	case tasks.RoundStep:
		t.round(step)
	default:
		text := step.Text
		if step.Message != nil {
			text = verify.Clean(step.Message.Content)
		} else if step.Room != nil {
			text = step.Room.Summary
		}
		t.add(step.At, plain, dot, titled(t.stepName(step.Kind), faint(step.Usage.Model)), g.If(text != "", card(said(clip.Middle(text, longestShown)))))
	}
}

func (t *timeline) stepName(kind tasks.StepKind) string {
	name, known := map[tasks.StepKind]string{
		tasks.RoomStep: t.T("The conversation was shortened", "压缩了上下文"), tasks.SkillStep: t.T("A skill was loaded", "加载了技能"),
		tasks.AnswerStep: t.T("The asker answered", "提问者的回答"), tasks.ReportStep: t.T("The sub-agents reported", "子任务的汇报"),
		tasks.ConclusionStep: t.T("Conclusion", "结论"), tasks.ThoughtStep: t.T("The model was asked", "询问了模型"),
		tasks.TrimmedStep: t.T("Long outputs and earlier drafts were trimmed, as the task is old", "任务较早，长输出和较早的草稿已清理"),
		"settings":        t.T("A change of settings", "设置改动"), "probe": t.T("A model was tried", "试用了模型"),
	}[kind]
	if !known {
		return string(kind)
	}
	return name
}

func (t *timeline) round(step tasks.Step) {
	if step.Round == nil {
		return
	}
	title := titled(t.f("Checks of stage %d", "第 %d 步的验收", step.Round.Stage+1))
	if len(step.Round.Unmet) == 0 {
		t.add(step.At, good, tick, g.Group{title, badge(good, t.T("Met", "达标"))})
		return
	}
	t.add(step.At, warn, cross, g.Group{title, badge(warn, t.T("Not met", "未达标"))}, card(render.HTML(tasks.CriteriaText(t.words, step.Round.Unmet))))
}

func (t *timeline) offspring() {
	started, err := tasks.Offspring(t.tx, t.ID)
	if t.check(err); len(started) > 0 {
		t.add(started[0].CreatedAt, plain, dot, titled(t.T("Tasks that it started", "它发起的任务")), list(started, "", t.taskRow))
	}
}

// end says nothing of a plain success, for which the reply speaks.
func (t *timeline) end() {
	colour, status := t.status(t.Task)
	switch {
	case t.EndedAt.IsZero():
		t.add(store.Time{}, colour+" pulse", dot, titled(status+"…"))
	case colour != good || t.Cause != "" || len(t.Letters) == 0:
		t.add(t.EndedAt, colour, dot, titled(status), g.If(t.Cause != "", h.P(h.Class("faint"), g.Text(t.words.Cause(t.Cause)))))
	}
}

// letter takes its place by the time of its writing, since a task may speak before it ends.
func (t *timeline) letter(letter tasks.Letter) {
	colour, title := t.delivery(letter.Status)
	at := letter.EndedAt
	if at.IsZero() {
		at = letter.CreatedAt
	}
	e := t.stop(at, colour, arrow, titled(title, g.If(letter.Chat != t.Chat, t.chatLink(letter.Chat)),
		g.If(letter.Failures > 0, faint(t.count(letter.Failures, "%d failed try", "%d failed tries", "失败 %d 次")))),
		g.If(letter.Cause != "", h.P(h.Class("faint"), g.Text(t.words.Cause(letter.Cause)))),
		card(render.HTML(clip.Middle(letter.Text, 4*longestShown)), g.If(letter.File != "", h.Code(g.Text(letter.File)))))
	place := slices.IndexFunc(t.events, func(other event) bool { return other.at.After(letter.CreatedAt.Time) })
	if isLast := !t.EndedAt.IsZero() && !letter.CreatedAt.Before(t.EndedAt.Time); place < 0 || isLast {
		if place = len(t.events); t.EndedAt.IsZero() {
			place--
		}
	}
	e.at = letter.CreatedAt
	t.events = slices.Insert(t.events, place, e)
}

func (t *timeline) delivery(status tasks.Delivery) (tone, string) {
	switch status {
	case tasks.Sent:
		return good, t.T("Delivered", "已送达")
	case tasks.Pending, tasks.Sending:
		return busy, t.T("Not delivered yet", "尚未送达")
	case tasks.Held:
		return warn, t.T("Held until its chat opens", "暂存，等会话恢复后再发")
	case tasks.Unknown:
		return warn, t.T("It may not have arrived", "不确定是否送达")
	}
	return bad, t.T("Not delivered", "未送达")
}
