package pages

import (
	"fmt"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/bot/command"
	"reins/bot/render"
	"reins/bot/web"
	"reins/internal/clip"
	"reins/tasks/schedule"
)

func (p *Pages) mountSchedules() {
	p.console.Section("/schedules", "Schedules", "定时")
	p.page("/schedules", func(l *look) web.Page {
		found, err := schedule.Newest(l.tx, number(l.Field("before")), pageSize)
		l.check(err)
		var last int64
		if len(found) == pageSize {
			last = found[pageSize-1].ID
		}
		return web.Page{Title: l.T("Schedules", "定时"), Body: g.Group{
			list(found, l.T("Nothing is scheduled. Ask the bot for a reminder, a daily job or a page to watch.", "还没有定时。可以让机器人设提醒、每天做一件事，或者关注一个网页。"), l.schedule),
			l.older(last != 0, "before", last),
		}}
	})
	keeper := p.Commands.Schedules
	for name, change := range map[string]schedule.Change{"pause": keeper.Pause, "resume": keeper.Resume, "cancel": keeper.Cancel} {
		p.command("/schedules/{n}/"+name, func(owner command.Owner, v *web.Visit) (string, error) {
			return owner.ChangeSchedule(numberIn(v), change)
		})
	}
}

func (l *look) schedule(s schedule.Schedule) g.Node {
	last, err := schedule.LastRun(l.tx, s)
	l.check(err)
	path, trouble := fmt.Sprint("/schedules/", s.ID), l.words.LastRuns[string(last)]
	toggle := l.button(path+"/pause", "", l.T("Pause", "暂停"))
	if s.State != schedule.Active {
		toggle = g.Group{badge(warn, l.T("Paused", "已暂停")), l.button(path+"/resume", "", l.T("Resume", "恢复"))}
	}
	return row(
		grow(said(clip.Middle(s.Text, longestHit)), g.If(s.Kind == schedule.Watch, h.Code(g.Text(s.Source))),
			h.Div(h.Class("faint"), render.HTML(l.Commands.Schedules.Times(l.words, s))),
			meta(h.Span(g.Textf("#%d %s", s.ID, l.words.ScheduleKinds[string(s.Kind)])), l.chatLink(s.Chat), person(s.Sender, s.SenderName),
				g.If(s.Runs.Task != 0, link(taskPath(s.Runs.Task), l.T("Last run", "上次运行"))))),
		g.If(trouble != "", badge(warn, trouble)), toggle, g.If(s.Kind != schedule.Webhook, l.button(path+"/cancel", "danger", l.T("Cancel", "取消"))))
}
