package pages

import (
	"cmp"
	"fmt"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/bot/command"
	"reins/bot/web"
	"reins/internal/clip"
	"reins/tasks"
	"reins/tasks/erase"
	"reins/tasks/reflection"
)

func (p *Pages) mountTasks() {
	p.console.Section("/tasks", "Tasks", "任务")
	p.page("/tasks", (*look).taskList)
	p.page("/tasks/{n}", func(l *look) web.Page {
		n := numberIn(l.Visit)
		return web.Page{Title: l.f("Task %d", "任务 %d", n), Headed: true, Body: livePart(taskPath(n), l.timeline())}
	})
	p.live("/tasks/{n}", nil, (*look).timeline)
	p.command("/stop/{n}", func(owner command.Owner, v *web.Visit) (string, error) { return owner.Stop(numberIn(v)) })
	p.console.Action("/retry/{n}", func(v *web.Visit) (outcome web.Outcome, _ error) {
		err := p.asOwner(v, func(owner command.Owner) error {
			answer, began, err := owner.Retry(numberIn(v))
			if outcome.Notice = answer; began != 0 {
				outcome.Next = taskPath(began)
			}
			return err
		})
		return outcome, err
	})
}

func (l *look) taskList() web.Page {
	shown := tasks.Every
	var filters []g.Node
	for _, filter := range []struct {
		of    tasks.Selection
		label string
	}{
		{tasks.Every, l.T("All", "全部")}, {tasks.Open, l.T("Open", "进行中")}, {tasks.Caught, l.T("Caught", "被拦下")},
		{tasks.Selection(tasks.Failed), l.T("Failed", "失败")}, {tasks.Selection(tasks.Cancelled), l.T("Stopped", "已叫停")},
	} {
		here := string(filter.of) == l.Field("show")
		if filters = append(filters, tab(address("/tasks", "show", string(filter.of)), filter.label, here)); here {
			shown = filter.of
		}
	}
	before := number(l.Field("before"))
	if from := number(l.Field("from")); from != 0 {
		before = max(from+1, 0)
	}
	found, err := tasks.Newest(l.tx, shown, before, pageSize)
	l.check(err)
	none := l.T("No task is of this kind.", "没有这类任务。")
	if shown == tasks.Every && before == 0 {
		none = l.T("No task yet. Mention the bot in a chat, or try the chat room.", "还没有任务。在群里 @ 机器人，或者到聊天室试试。")
	}
	jump := l.T("Task number", "任务编号")
	return web.Page{Title: l.T("Tasks", "任务"), Body: g.Group{
		h.Div(h.Class("row bar"), tabs(l.T("Kinds of task", "任务类别"), filters...),
			h.Form(h.Class("row end"), h.Input(h.Name("from"), h.Class("short"), g.Attr("inputmode", "numeric"), h.Placeholder(jump), h.Aria("label", jump)), h.Button(l.Text("Go", "跳转")))),
		list(found, none, l.taskRow), l.olderTasks(found),
	}}
}

func (l *look) olderTasks(found []tasks.Task) g.Node {
	if len(found) < pageSize {
		return nil
	}
	return h.P(link(address(l.URL.Path, "show", l.Field("show"), "before", fmt.Sprint(found[len(found)-1].ID)), l.T("Older →", "更早 →")))
}

func (l *look) taskRow(t tasks.Task) g.Node {
	caught, err := tasks.WasCaught(l.tx, t.ID)
	l.check(err)
	return row(
		grow(h.A(h.Class("title"), h.Href(taskPath(t.ID)), g.Text(l.titleOf(t))),
			meta(h.Span(g.Textf("#%d", t.ID)), l.chatLink(t.Chat), person(t.Sender, t.SenderName), l.when(t.CreatedAt))),
		g.If(caught, badge(bad, l.T("False claim caught", "拦下不实自报"))), l.statusBadge(t),
	)
}

func (l *look) titleOf(t tasks.Task) string {
	switch t.Kind {
	case reflection.Kind:
		return l.T("Reflection", "复盘")
	case erase.Kind:
		return l.T("Erasure", "删除记录")
	}
	title, _, _ := strings.Cut(strings.TrimSpace(t.Request), "\n\n")
	return cmp.Or(clip.Line(clip.First(title, 1000), 110), l.T("(no text on record)", "（没有留存的文字）"))
}

func (l *look) statusBadge(t tasks.Task) g.Node { return badge(l.status(t)) }

func (l *look) status(t tasks.Task) (tone, string) {
	switch {
	case t.Status == tasks.Done && t.Achieved:
		return good, l.T("Done", "完成")
	case t.Status == tasks.Done:
		return warn, l.T("Not achieved", "没做成")
	case t.Status == tasks.Failed:
		return bad, l.T("Failed", "失败")
	case t.Status == tasks.Cancelled:
		return plain, l.T("Stopped", "已叫停")
	case t.Status == tasks.Running:
		return busy, l.T("Working", "处理中")
	case t.Status == tasks.Queued:
		return busy, l.T("Queued", "排队中")
	case t.WaitsFor == tasks.ForApproval:
		return warn, l.T("Waits for you", "等你批准")
	case t.WaitsFor == tasks.ForAnswer:
		return warn, l.T("Waits for an answer", "等待回答")
	case t.WaitsFor == tasks.ForResume:
		return warn, l.T("Paused", "已暂停")
	}
	return busy, l.T("Waits for another task", "等待其他任务")
}
