package pages

import (
	"cmp"
	"fmt"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/bot/command"
	"reins/bot/render"
	"reins/bot/web"
	"reins/memory/learned"
	"reins/tasks"
	"reins/tasks/proposal"
)

const (
	rulesShown   = 20
	lessonsShown = 20
)

func rulePath(id int64) string { return fmt.Sprint("/rules/", id) }

func (p *Pages) mountRules() {
	p.console.Section("/rules", "Rules", "规则")
	p.page("/rules", (*look).ruleList)
	p.page("/rules/{n}", (*look).ruleEvidence)
	p.command("/rules", func(owner command.Owner, v *web.Visit) (string, error) {
		return owner.AddRule(chatIn(v), v.Field("text"))
	})
}

func (l *look) ruleList() web.Page {
	rules, err := learned.AllRules(l.tx)
	l.check(err)
	lessons, err := learned.LatestLessons(l.tx, lessonsShown)
	l.check(err)
	slices.SortFunc(rules, func(a, b learned.Rule) int { return cmp.Compare(b.ID, a.ID) })
	rules, more := pageOf(l, rules, rulesShown)
	words := l.T("A rule in your own words", "用你自己的话写一条规则")
	return web.Page{Title: l.T("Rules", "规则"), Body: g.Group{
		list(rules, l.T("No rule is in force. When a mistake is repeated, the bot proposes one at night.", "还没有生效的规则。同一个错误反复出现时，机器人会在夜里提议。"), l.rule), more,
		l.Form("/rules", h.Class("row bar"),
			h.Input(h.Class("grow"), h.Name("text"), h.Required(), h.MaxLength(fmt.Sprint(learned.LongestRule)), h.Placeholder(words), h.Aria("label", words)),
			l.chatChooser(l.allChats(), "", h.Option(h.Value(""), l.Text("In every chat", "所有会话"))), h.Button(l.Text("Add the rule", "添加规则"))),
		h.H2(l.Text("Latest lessons", "最近的教训")), list(lessons, l.T("No mistake has been noted.", "还没有记下任何教训。"), l.lesson),
	}}
}

// pageOf cuts a list that is small enough to read whole.
func pageOf[T any](l *look, all []T, size int) (page []T, more g.Node) {
	skip := int(min(number(l.Field("skip")), int64(len(all))))
	return all[skip:min(skip+size, len(all))], l.older(skip+size < len(all), "skip", skip+size)
}

func (l *look) rule(r learned.Rule) g.Node {
	e, err := learned.EffectOf(l.tx, r)
	l.check(err)
	recurrence := badge(good, l.T("No recurrence", "没有再犯"))
	if e.Fails() {
		recurrence = badge(bad, l.T("Not working", "没见效"))
	} else if e.After > 0 {
		recurrence = badge(warn, l.T("Has recurred", "又犯过"))
	}
	gate := proposal.GateText(l.words, r.Gate)
	return row(grow(h.A(h.Class("title"), h.Href(rulePath(r.ID)), g.Text(r.Text)),
		g.If(gate != "", h.Div(h.Class("faint"), render.HTML(fmt.Sprintf(l.words.Enforced, gate)))),
		meta(h.Span(g.Textf("#%d", r.ID)), l.chatLink(r.Chat), l.when(r.BeganAt),
			h.Span(g.Text(l.f("Mistakes: %d before it, %d since, %d stopped by code", "之前出错 %d 次，之后 %d 次，代码拦下 %d 次", e.Before, e.After, e.Stopped))))),
		recurrence, l.undo(r.ID))
}

// ruleEvidence serves a proposal too, whose number its rule takes.
func (l *look) ruleEvidence() web.Page {
	n := numberIn(l.Visit)
	r, inForce, err := learned.RuleByID(l.tx, n)
	l.check(err)
	head := list([]learned.Rule{r}, "", l.rule)
	if !inForce {
		p, found, err := proposal.ByID(l.tx, n)
		if !l.need(found && (p.Kind.Enacts() || p.Kind == proposal.Retire), err) {
			return web.Page{}
		}
		r, head = learned.Rule{Chat: p.Chat, Topic: p.Topic}, card(row(grow(said(p.Text)), badge(plain, l.T("Not in force", "未生效"))))
		if p.Status == tasks.Undecided {
			head = l.proposal(p)
		}
	}
	lessons, err := learned.LatestOnTopic(l.tx, r.Topic, r.Chat, pageSize)
	l.check(err)
	isSince := func(lesson learned.Lesson) bool { return inForce && lesson.About >= r.FirstNumber }
	since := slices.DeleteFunc(slices.Clone(lessons), func(lesson learned.Lesson) bool { return !isSince(lesson) })
	return web.Page{Title: l.f("Rule %d", "规则 %d", n), Body: g.Group{
		head,
		g.If(inForce, g.Group{h.H2(l.Text("Since the rule", "规则生效之后")), list(since, l.T("The mistake has not come back.", "这个错误没有再出现。"), l.lesson)}),
		h.H2(l.Text("Evidence", "依据")), list(slices.DeleteFunc(lessons, isSince), l.T("There is no earlier mistake to show.", "没有更早的错误可看。"), l.lesson),
	}}
}

func (l *look) lesson(lesson learned.Lesson) g.Node {
	source := cmp.Or(l.words.Sources[string(lesson.Source)], l.T("stopped by the rule's check", "被规则的检查拦下"))
	return row(grow(said(lesson.Text), meta(h.Span(g.Text(source)), l.taskLink(lesson.Task), l.chatLink(lesson.Chat), l.when(lesson.CreatedAt))),
		l.button(fmt.Sprint("/undo/", lesson.ID), "", l.T("Remove", "移除")))
}
