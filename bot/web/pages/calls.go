package pages

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/internal/clip"
	"reins/internal/toolcall"
	"reins/tasks"
)

const shortOutput = 200 // characters, which are shown without a fold

func callAnchor(c tasks.Call) string { return fmt.Sprintf("call-%d-%d", c.Step, c.Position) }

func (t *timeline) call(c tasks.Call) {
	colour, outcome := t.outcome(c.Record)
	at, took := c.StartedAt, ""
	if !at.IsZero() && !c.EndedAt.IsZero() {
		took = t.span(c.EndedAt.Sub(at.Time))
	}
	if i := slices.IndexFunc(t.Steps, func(s tasks.Step) bool { return s.Seq == c.Step }); at.IsZero() && i >= 0 {
		at = t.Steps[i].At
	}
	var gate, asking g.Group
	for _, a := range t.Approvals {
		if a.Step != c.Step || a.Position != c.Position {
			continue
		}
		if gate = append(gate, t.ruling(a)); a.Status == tasks.Undecided {
			asking = append(asking, t.approval(a))
		}
	}
	if asking != nil {
		colour = warn
	} else if gate == nil {
		gate = g.Group{t.gate(c)}
	}
	t.add(at, colour, prompt, g.Group{h.H2(h.Class("tool"), g.Text(clip.Line(c.Tool, 60))), gate, g.If(asking == nil && c.Outcome != toolcall.Denied, badge(colour, outcome)), h.Span(h.Class("faint took"), g.Text(took))},
		h.Div(h.Class("card"), h.ID(callAnchor(c)), arguments(c.Args), t.output(c)), asking)
}

// gate is what the gates decided without the owner. Only a call that they allowed has begun.
func (t *timeline) gate(c tasks.Call) g.Node {
	switch {
	case c.Outcome == toolcall.Denied:
		return badge(bad, t.T("Gate: denied", "闸门：拒绝"))
	case !c.StartedAt.IsZero():
		return badge(plain, t.T("Gate: allowed", "闸门：放行"))
	}
	return nil
}

func (t *timeline) ruling(a tasks.Approval) g.Node {
	colour, word := plain, t.T("withdrawn", "已撤回")
	switch a.Status {
	case tasks.Undecided:
		colour, word = warn, t.T("waiting", "等待中")
	case tasks.Approved:
		colour, word = good, t.T("approved", "已同意")
	case tasks.Denied:
		colour, word = bad, t.T("denied", "已拒绝")
	case tasks.Lapsed:
		word = t.T("expired", "已过期")
	}
	return g.Group{badge(colour, t.f("Gate: asked the owner, %s", "闸门：请示主人，%s", word)), g.If(a.DecidedBy != "", faint(strings.TrimSpace(string(a.DecidedBy)+" "+a.Remark)))}
}

func (l *look) outcome(c toolcall.Record) (tone, string) {
	switch c.Outcome {
	case toolcall.OK:
		return good, l.T("Succeeded", "成功")
	case toolcall.Running, toolcall.Waiting:
		return busy, l.T("Not finished", "尚未结束")
	case toolcall.Interrupted:
		return warn, l.T("Interrupted: its effect is unknown", "被中断，结果未知")
	case toolcall.NotRun:
		return plain, l.T("Not run", "未执行")
	case toolcall.Denied:
		return bad, l.T("Denied", "被拒绝")
	}
	if reason := l.words.Reasons[c.Reason]; reason != "" {
		return bad, l.f("Failed: %s", "失败：%s", reason)
	}
	return bad, l.T("Failed", "失败")
}

// arguments shows a JSON object as a table, and anything else as it was written.
func arguments(args string) g.Node {
	var named map[string]json.RawMessage
	if json.Unmarshal([]byte(args), &named) != nil || len(named) == 0 {
		return h.Pre(g.Text(clip.Middle(args, longestShown)))
	}
	return h.Dl(h.Class("arguments"), g.Map(slices.Sorted(maps.Keys(named)), func(name string) g.Node {
		value := string(named[name])
		_ = json.Unmarshal(named[name], &value) // what is no string stays JSON
		return g.Group{h.Dt(g.Text(clip.Line(name, 40))), h.Dd(g.Text(clip.Middle(value, longestShown/4)))}
	}))
}

func (t *timeline) output(c tasks.Call) g.Node {
	text := strings.TrimSpace(c.Output)
	switch {
	case text == "":
		return nil
	case clip.First(text, shortOutput) == text && strings.Count(text, "\n") < 5:
		return h.Pre(g.Text(text))
	}
	return fold(callAnchor(c)+"-output", t.T("Result: ", "结果：")+clip.Line(clip.First(text, shortOutput), 70), h.Pre(g.Text(clip.Middle(text, longestShown))))
}
