package pages

import (
	"net/http"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/bot/render"
	"reins/bot/web"
	"reins/memory/learned"
	"reins/tasks/reflection"
)

func (p *Pages) mountReports() {
	p.console.Section("/reports", "Reports", "日报")
	p.page("/reports", (*look).report)
}

func (l *look) report() web.Page {
	now := time.Now().In(l.Zone)
	day, err := reflection.Day(l.Field("day"), now)
	if err != nil {
		l.check(web.Refusal{Status: http.StatusBadRequest, Words: l.f("That is not one day. Write it as %s.", "这不是某一天。请写成 %s 这样。", now.Format(time.DateOnly))})
		return web.Page{}
	}
	date := day.Format(time.DateOnly)
	report, err := reflection.ReportOn(l.tx, l.office, day, l.Language)
	l.check(err)
	thoughts, err := learned.ThoughtsOn(l.tx, date, pageSize)
	l.check(err)
	beside := func(days int, format string) g.Node {
		other := day.AddDate(0, 0, days)
		return g.If(other.Before(now), tab(address("/reports", "day", other.Format(time.DateOnly)), l.f(format, format, other.Format(l.words.Date)), false))
	}
	return web.Page{Title: l.T("Reports", "日报"), Body: g.Group{
		h.Div(h.Class("row bar"), tabs(l.T("Days", "日期"), beside(-1, "← %s"), tab(address("/reports", "day", date), day.Format(l.words.Date), true), beside(1, "%s →")),
			h.Form(h.Class("row end"), h.Input(h.Type("date"), h.Name("day"), h.Value(date), h.Aria("label", l.T("Day", "日期"))), h.Button(l.Text("Show", "查看")))),
		h.Div(h.Class("card report"), render.HTML(report.Text)),
		h.H2(l.Text("The model's look back", "模型的复盘")),
		list(thoughts, l.T("There is none for this day. It is written at night.", "这一天还没有复盘，复盘在夜里进行。"), func(r learned.Reflection) g.Node {
			return g.Group{said(r.Thoughts), meta(l.chatLink(r.Chat), h.Span(l.Text("the model's own words, not checked", "模型的原话，未经核对")))}
		}),
	}}
}
