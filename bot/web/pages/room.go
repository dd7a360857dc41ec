package pages

import (
	"context"
	"net/http"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/bot/render"
	"reins/bot/room"
	"reins/bot/web"
	"reins/internal/chat"
	"reins/memory"
	"reins/tasks"
	"reins/tasks/schedule"
)

func (p *Pages) mountRoom() {
	p.console.Section("/room", "Chat room", "聊天室")
	p.page("/room", (*look).room)
	p.live("/room", func(context.Context) { p.Room.Attend() }, (*look).talk)
	p.console.Action("/room", func(v *web.Visit) (web.Outcome, error) {
		in, sender := roomIn(v), room.Owner
		if in == room.Group && v.Field("as") == string(room.Guest) {
			sender = room.Guest
		}
		if v.Field("text") == "" {
			return web.Outcome{}, web.Refusal{Status: http.StatusBadRequest, Words: v.T("The message is empty.", "消息是空的。")}
		}
		return web.Outcome{Next: roomPath(in)}, p.Room.Say(v.Context(), room.Message(in, sender, v.Field("text")))
	})
}

func roomIn(v *web.Visit) chat.ID {
	if v.Field("in") == "group" {
		return room.Group
	}
	return room.DM
}

func roomPath(in chat.ID) string {
	if in == room.Group {
		return "/room?in=group"
	}
	return "/room"
}

func (l *look) room() web.Page {
	l.Room.Attend()
	in, hint := roomIn(l.Visit), l.T("Ask anything, or say help", "随便问，或者说「帮助」")
	if in == room.Group {
		hint = l.T("Write @reins to ask", "写上 @reins 就是提问")
	}
	title := l.T("Chat room", "聊天室")
	return web.Page{Title: title, Headed: true, Body: h.Div(h.Class("room"),
		h.Header(h.Class("row heading"), h.H1(g.Text(title)), h.Div(h.Class("end"),
			tabs(l.T("Chats", "会话"), tab(roomPath(room.DM), l.T("DM", "私聊"), in == room.DM), tab(roomPath(room.Group), l.T("Group", "群聊"), in == room.Group)))),
		h.Div(h.Class("scroller"), h.TabIndex("0"), h.Role("log"), h.Aria("label", l.T("Messages", "聊天记录")), livePart(roomPath(in), l.talk())),
		l.Form(roomPath(in), h.Class("composer"),
			g.If(in == room.Group, h.Select(h.Name("as"), h.Aria("label", l.T("Who speaks", "发言身份")),
				h.Option(h.Value(string(room.Guest)), l.Text("Member", "成员")), h.Option(h.Value(string(room.Owner)), l.Text("Owner", "主人")))),
			h.Textarea(h.Name("text"), h.Rows("1"), h.Required(), h.AutoFocus(), h.Placeholder(hint), h.Aria("label", l.T("Message", "消息"))),
			h.Button(h.Class("primary"), l.Text("Send", "发送"))),
	)}
}

func (l *look) talk() g.Node {
	in := roomIn(l.Visit)
	messages, err := memory.LatestByPeople(l.tx, in, pageSize)
	l.check(err)
	letters, err := tasks.Shown(l.tx, in, pageSize)
	l.check(err)
	open, err := tasks.OpenIn(l.tx, in)
	l.check(err)
	var lines []event
	for _, m := range messages {
		if !strings.HasPrefix(m.Key, schedule.AnchorPrefix) { // which nobody typed
			lines = append(lines, event{m.SentAt, l.ownLine(m)})
		}
	}
	for _, letter := range slices.Backward(letters) {
		lines = append(lines, event{letter.CreatedAt, l.botLine(letter)})
	}
	if len(lines) == 0 {
		return empty(l.T("This is the real bot, with its tools and its checks. Each answer links to what it did.", "这里就是真正的机器人，工具和核对都一样。每条回答都能点开看它做了什么。"))
	}
	slices.SortStableFunc(lines, func(a, b event) int { return a.at.Compare(b.at.Time) })
	return g.Group{g.Map(lines[max(0, len(lines)-pageSize):], func(e event) g.Node { return e.node }), g.Map(open[:min(len(open), catchesShown)], func(t tasks.Task) g.Node {
		return h.Div(h.Class("row bubble open"), l.statusBadge(t), l.taskLink(t.ID))
	})}
}

func (l *look) ownLine(m memory.Message) g.Node {
	who := l.T("Owner", "主人")
	if m.Sender == room.Guest {
		who = l.T("Member", "成员")
	}
	return h.Div(h.Class("bubble own"), said(m.Text), meta(h.Span(g.Text(who)), g.If(m.Role == memory.Talk, h.Span(l.Text("not to the bot", "没有 @ 机器人"))), l.when(m.SentAt)))
}

func (l *look) botLine(letter tasks.Letter) g.Node {
	caught, err := tasks.WasCaught(l.tx, letter.Task)
	l.check(err)
	return h.Div(h.Class("bubble"), render.HTML(letter.Text),
		meta(h.Span(g.Text("reins")), l.when(letter.CreatedAt), l.taskLink(letter.Task), g.If(caught, badge(warn, l.T("A false draft was stopped", "不实的初稿已拦下")))))
}
