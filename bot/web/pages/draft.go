package pages

import (
	"cmp"
	"fmt"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/bot/render"
	"reins/gates/verify"
	"reins/internal/clip"
	"reins/internal/toolcall"
	"reins/tasks"
)

const (
	mostPoints  = 60
	mostWitness = 3 // calls shown against one claim
)

// draft sets a draft's words beside what the log says of each claim.
func (t *timeline) draft(title string, step, verdict tasks.Step) {
	text := ""
	if step.Message != nil {
		text = verify.Clean(step.Message.Content)
	}
	points := pointsOf(text, verdict.Report)
	if len(points) > mostPoints { // the faults matter most
		points = slices.DeleteFunc(points, func(p point) bool { return p.tone() == good })
		points = points[:min(len(points), mostPoints)]
	}
	var evidence g.Group
	for i, p := range points {
		evidence = append(evidence, h.Li(numeral(i, p), h.Div(t.evidence(p, fmt.Sprintf("told-%d-%d", verdict.Seq, i), step.Seq))))
	}
	colour, sign, word := t.verdict(verdict)
	by := step.Usage.Model
	if step.Trimmed {
		by = t.T("cut by code to its supported part", "由代码删减到有依据的部分")
	}
	t.add(step.At, colour, sign, titled(title, badge(colour, word), faint(by)), h.Div(h.Class("card draft "+string(colour)),
		h.Section(h.H3(t.Text("The model wrote", "模型写的")), h.Div(h.Class("text"), marked(text, points)), g.If(text == "", faint(t.T("(no text on record)", "（没有留存的文字）")))),
		h.Section(h.H3(t.Text("The log shows", "记录里的")), g.If(evidence != nil, h.Ol(h.Class("evidence"), evidence)), t.checkedBy(verdict, len(verdict.Claims))),
	))
}

func (t *timeline) verdict(step tasks.Step) (_ tone, sign, word string) {
	switch {
	case step.Verdict == verify.Pass:
		return good, tick, t.T("Passed", "通过")
	case step.Contradicted():
		return bad, cross, t.T("False claim caught", "拦下不实自报")
	case step.Verdict == verify.Fail:
		return bad, cross, t.T("Rejected", "被退回")
	case step.Seq == 0 && t.EndedAt.IsZero():
		return busy, dot, t.T("Being checked", "核对中")
	}
	return warn, dot, t.T("No verdict, so not sent", "没有核对结论，未发出")
}

func (t *timeline) checkedBy(verdict tasks.Step, claims int) g.Node {
	if verdict.Verdict != verify.Pass {
		return nil
	}
	line := t.T("Checked by code; the judge was off.", "已由代码核对；核对模型未开启。")
	if verdict.Judged {
		line = t.T("Checked by code and by the judge.", "已由代码和核对模型核对。")
	}
	if claims == 0 {
		line = t.T("It claims nothing that the log must back. ", "没有需要记录佐证的说法。") + line
	}
	return h.P(h.Class("faint"), g.Text(line))
}

func (t *timeline) evidence(p point, id string, before int) g.Node {
	if p.tone() == good {
		return t.backing(p.backedBy, before)
	}
	f := p.finding
	unmarked := g.If(p.start == p.end && f.Claim != "", h.P(h.Q(g.Text(f.Claim))))
	fault, named := t.words.Faults[string(f.Kind)]
	if !named {
		fault = cmp.Or(map[verify.Kind]string{
			verify.Rejected: t.T("the judge objected", "核对模型有异议"), verify.NotAnAnswer: t.T("not an answer", "不算回答"), "broken_rule": t.T("broke a rule", "违反了规则"),
		}[f.Kind], string(f.Kind))
		return g.Group{h.Strong(h.Class("bad"), g.Text(fault)), unmarked, said(f.Detail)}
	}
	return g.Group{h.Strong(h.Class("bad"), g.Text(fault)), unmarked, t.witnesses(f, before), fold(id, t.T("What the model was told", "给模型的反馈"), said(f.Detail))}
}

// witnesses shows the calls of the kind that was claimed, as the log had them then.
func (t *timeline) witnesses(f verify.Finding, before int) g.Node {
	if f.Effect == "" {
		return h.P(t.Text("Nothing that the model was shown has this.", "模型看到的内容里都没有这一条。"))
	}
	calls := slices.DeleteFunc(slices.Clone(t.Calls), func(c tasks.Call) bool { return c.Effect != f.Effect || c.Step > before })
	if len(calls) > 0 {
		return g.Map(calls[max(0, len(calls)-mostWitness):], t.witness)
	}
	job := t.words.ByTool[string(f.Effect)].Job
	if format, named := t.words.Jobs[f.Effect]; named {
		job = fmt.Sprintf(format, "")
	}
	return h.P(g.Text(t.f("There was no call to %s.", "没有任何「%s」的调用。", job)))
}

func (t *timeline) witness(c tasks.Call) g.Node {
	return h.Div(h.Class("witness"), render.HTML(tasks.Describe(t.words, c.Record, []string{t.Task.Request})),
		h.A(h.Href("#"+callAnchor(c)), h.Code(g.Text(c.Tool+" → "+cmp.Or(clip.Line(clip.First(c.Output, shortOutput), 90), string(c.Outcome))))))
}

func (t *timeline) backing(by verify.Source, before int) g.Node {
	lead := h.Strong(h.Class("good"), t.Text("backed", "有依据"))
	for _, c := range slices.Backward(t.Calls) { // a model may give two calls one id
		if by.From == verify.FromCall && c.ID == by.ID && c.Step <= before && c.Outcome != toolcall.Waiting {
			return g.Group{lead, t.witness(c)}
		}
	}
	return g.Group{lead, h.P(g.Text(map[verify.Origin]string{
		verify.FromCall: by.Tool, verify.FromTalk: t.words.FromTalk, verify.FromEarlier: t.words.FromEarlier, verify.FromState: t.words.FromState,
	}[by.From]))}
}
