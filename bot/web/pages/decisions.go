package pages

import (
	"fmt"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/bot/command"
	"reins/bot/render"
	"reins/bot/web"
	"reins/memory/learned"
	"reins/tasks"
	"reins/tasks/proposal"
)

func (p *Pages) mountDecisions() {
	p.console.Section("/decisions", "Decisions", "待定事项")
	p.page("/decisions", func(l *look) web.Page {
		return web.Page{Title: l.T("Decisions", "待定事项"), Body: livePart("/decisions", l.decisions())}
	})
	p.live("/decisions", nil, (*look).decisions)
	p.command("/approve/{n}", func(owner command.Owner, v *web.Visit) (string, error) {
		return owner.Decide(numberIn(v), tasks.Ruling{Decision: tasks.Approved, Always: v.Field("always") != ""})
	})
	p.command("/deny/{n}", func(owner command.Owner, v *web.Visit) (string, error) {
		return owner.Decide(numberIn(v), tasks.Ruling{Decision: tasks.Denied, Remark: v.Field("why")})
	})
	p.command("/reword/{n}", func(owner command.Owner, v *web.Visit) (string, error) {
		return owner.Reword(numberIn(v), v.Field("text"))
	})
	p.command("/undo/{n}", func(owner command.Owner, v *web.Visit) (string, error) { return owner.Undo(numberIn(v)) })
}

func (l *look) decisions() g.Node {
	standing, err := tasks.StandingApprovals(l.tx)
	l.check(err)
	return g.Group{
		l.waiting(pageSize),
		h.H2(l.Text("Approved for always", "长期有效的批准")),
		list(standing, l.T("Nothing is approved for always.", "没有长期有效的批准。"), func(a tasks.Approval) g.Node {
			line, err := a.Line(l.tx, l.words)
			l.check(err)
			return row(grow(render.HTML(line)), l.taskLink(a.Task), l.undo(a.ID))
		}),
	}
}

func (l *look) undo(n int64) g.Node {
	return l.button(fmt.Sprint("/undo/", n), "", l.T("Undo", "撤销"))
}

// waiting shows approvals first, since they expire.
func (l *look) waiting(most int) g.Node {
	approvals, err := tasks.PendingApprovals(l.tx)
	l.check(err)
	proposals, err := proposal.Pending(l.tx)
	l.check(err)
	cards := g.Map(approvals[:min(len(approvals), most)], l.approval)
	cards = append(cards, g.Map(proposals[:min(len(proposals), most-len(cards))], l.proposal)...)
	if len(cards) == 0 {
		return empty(l.T("Nothing waits for you.", "没有要你定的事。"))
	}
	rest := len(approvals) + len(proposals) - len(cards)
	return g.Group{cards, g.If(rest > 0, h.P(link("/decisions", l.f("%d more to decide →", "还有 %d 件 →", rest))))}
}

func (l *look) yesAndNo(n int64, others ...g.Node) g.Node {
	return h.Div(h.Class("row choices"),
		l.button(fmt.Sprint("/approve/", n), "primary", l.T("Approve", "同意")), l.button(fmt.Sprint("/deny/", n), "danger", l.T("Deny", "拒绝")), g.Group(others))
}

func (l *look) approval(a tasks.Approval) g.Node {
	t, _, err := tasks.ByID(l.tx, a.Task)
	l.check(err)
	text, err := a.Case(l.tx, l.words, t)
	l.check(err)
	why := l.T("Your reason, which becomes a lesson", "拒绝的理由，会记为教训")
	return h.Div(h.Class("card asks"), h.ID(fmt.Sprint("decide-", a.ID)), render.HTML(text),
		l.yesAndNo(a.ID, h.Div(h.Class("meta end"), l.taskLink(a.Task),
			g.If(t.Kind == tasks.Coding, link(changePath(t.ID), l.T("See the diff", "查看差异"))), h.Span(l.Text("Expires ", "有效至 "), l.when(a.ExpiresAt)))),
		fold(fmt.Sprint("more-", a.ID), l.T("Other answers", "其他处理方式"),
			l.Form(fmt.Sprint("/deny/", a.ID), h.Class("row choices"),
				h.Input(h.Class("grow"), h.Name("why"), h.Required(), h.MaxLength("300"), h.Placeholder(why), h.Aria("label", why)), h.Button(l.Text("Deny with a reason", "拒绝并说明"))),
			h.Div(h.Class("row choices"), l.button(fmt.Sprint("/approve/", a.ID), "", l.T("Always approve exactly this", "总是同意这个操作"), "always", "yes"))))
}

func (l *look) proposal(p proposal.Proposal) g.Node {
	text, err := p.Case(l.tx, l.words, l.Zone)
	l.check(err)
	return h.Div(h.Class("card asks"), h.ID(fmt.Sprint("decide-", p.ID)), render.HTML(text),
		l.yesAndNo(p.ID, g.If(p.Kind.Enacts() || p.Kind == proposal.Retire, h.Div(h.Class("meta end"), link(rulePath(p.ID), l.T("See the evidence", "查看依据"))))),
		g.If(p.Kind.Enacts(), fold(fmt.Sprint("more-", p.ID), l.T("Reword it", "改写"), l.Form(fmt.Sprint("/reword/", p.ID),
			h.Textarea(h.Name("text"), h.Required(), h.MaxLength(fmt.Sprint(learned.LongestRule)), h.Aria("label", l.T("The rule", "规则")), g.Text(p.Text)),
			h.Button(l.Text("Approve these words", "按这个写法同意"))))))
}
