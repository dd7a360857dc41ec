package pages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/bot/command"
	"reins/bot/web"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/search"
	"reins/tasks"
)

const (
	chatsOffered = 200 // in a menu; any other is reached from its own page
	tasksOfChat  = 10
)

func (p *Pages) mountChats() {
	p.console.Section("/chats", "Chats", "会话与权限")
	p.page("/chats", (*look).chatList)
	p.page("/chats/one", (*look).chat)
	p.command("/chats/disable", func(owner command.Owner, v *web.Visit) (string, error) {
		return owner.Disable(chatIn(v), v.Field("off") == "true")
	})
	p.command("/chats/instruct", func(owner command.Owner, v *web.Visit) (string, error) {
		return owner.Instruct(chatIn(v), v.Field("text"))
	})
	for _, flag := range []gates.Flag{gates.IsTrusted, gates.IsMuted} {
		p.command("/chats/"+string(flag), func(owner command.Owner, v *web.Visit) (string, error) {
			return owner.Flag(chat.Account(v.Field("account")), flag, v.Field("raised") == "true")
		})
	}
}

type knownChat struct {
	id    chat.ID
	heard store.Time
}

// allChats lists the liveliest first. Last come the groups of which nothing is stored.
func (l *look) allChats() []knownChat {
	heard, err := memory.LastHeard(l.tx)
	l.check(err)
	groups, err := gates.GroupIDs(l.tx)
	l.check(err)
	for _, id := range groups {
		if _, stored := heard[id]; !stored {
			heard[id] = store.Time{}
		}
	}
	var all []knownChat
	for id, at := range heard {
		all = append(all, knownChat{id, at})
	}
	slices.SortFunc(all, func(a, b knownChat) int { return cmp.Or(b.heard.Compare(a.heard.Time), cmp.Compare(a.id, b.id)) })
	return all
}

func (l *look) chatChooser(chats []knownChat, chosen chat.ID, first ...g.Node) g.Node {
	chats = chats[:min(len(chats), chatsOffered):min(len(chats), chatsOffered)]
	if chosen != "" && !slices.ContainsFunc(chats, func(c knownChat) bool { return c.id == chosen }) {
		chats = append(chats, knownChat{id: chosen})
	}
	return h.Select(h.Name("chat"), h.Aria("label", l.T("Chat", "会话")), g.Group(first), g.Map(chats, func(c knownChat) g.Node {
		return h.Option(h.Value(string(c.id)), g.If(c.id == chosen, h.Selected()), g.Text(l.chatName(c.id)))
	}))
}

func (l *look) chatList() web.Page {
	chats, more := pageOf(l, l.allChats(), pageSize)
	return web.Page{Title: l.T("Chats", "会话与权限"), Body: g.Group{
		list(chats, l.T("The bot has heard from no chat yet.", "机器人还没有收到任何会话的消息。"), func(c knownChat) g.Node {
			return row(grow(h.Div(h.Class("title"), l.chatLink(c.id)), l.chatFacts(c.id, g.If(!c.heard.IsZero(), l.when(c.heard)))), l.groupSwitch(c.id))
		}), more,
	}}
}

func (l *look) chatFacts(in chat.ID, others ...g.Node) g.Node {
	budget, err := l.office.Budget.Allowances(l.tx, gates.Payer{Chat: in})
	l.check(err)
	return meta(g.If(l.chatName(in) != string(in), h.Span(g.Text(string(in)))), h.Span(g.Text(l.f("Today: %s", "今天：%s", l.office.Spent(l.words, budget.Chat)))), g.Group(others))
}

func (l *look) groupSwitch(in chat.ID) g.Node {
	isGroup, err := gates.IsGroup(l.tx, in)
	l.check(err)
	off, err := gates.HasFlag(l.tx, gates.OfChat(in), gates.IsDisabled)
	l.check(err)
	if off {
		return g.Group{badge(warn, l.T("Disabled", "已停用")), l.button("/chats/disable", "primary", l.T("Enable", "启用"), "chat", string(in))}
	}
	return g.If(isGroup, l.button("/chats/disable", "", l.T("Disable", "停用"), "chat", string(in), "off", "true"))
}

func (l *look) chat() web.Page {
	in := chatIn(l.Visit)
	voices, err := search.Voices(l.tx, in, "")
	if !l.need(strings.Contains(string(in), ":"), err) {
		return web.Page{}
	}
	people, more := pageOf(l, slices.CompactFunc(voices, func(a, b search.Voice) bool { return a.Sender == b.Sender }), pageSize)
	people = slices.DeleteFunc(people, func(v search.Voice) bool { return v.Sender == "" }) // the bot itself
	instructions, err := memory.Instructions(l.tx, in)
	l.check(err)
	latest, err := tasks.LatestIn(l.tx, in, tasksOfChat)
	l.check(err)
	title := l.T("Standing instructions", "常驻指示")
	return web.Page{Title: l.chatName(in), Headed: true, Body: g.Group{
		h.Header(h.Class("heading"), row(h.H1(g.Text(l.chatName(in))), h.Div(h.Class("row end"), l.groupSwitch(in))),
			l.chatFacts(in, link(address("/memory", "chat", string(in)), l.T("Search its memory", "搜索它的记忆")))),
		h.H2(l.Text("People", "成员")), list(people, l.T("Nobody has spoken here.", "还没有人在这里发言。"), l.member), more,
		h.H2(l.Text("Permissions", "权限")), l.permissions(in),
		h.H2(g.Text(title)),
		l.Form("/chats/instruct", web.Hidden("chat", string(in)), h.Textarea(h.Name("text"), h.Rows("3"), h.MaxLength(fmt.Sprint(memory.LongestInstructions)), h.Aria("label", title),
			h.Placeholder(l.T("What the bot should always keep in mind here", "希望机器人在这里始终记得的事")), g.Text(instructions)), h.Button(l.Text("Save", "保存"))),
		h.H2(l.Text("Latest answers", "最近的回答")), list(latest, l.T("The bot has not answered here.", "机器人还没有在这里回答过。"), l.taskRow),
	}}
}

func (l *look) roleName(role gates.Role) string {
	return [...]string{l.T("Member", "成员"), l.T("Trusted", "受信任"), l.T("Owner", "主人")}[role]
}

func (l *look) member(v search.Voice) g.Node {
	standing, err := l.office.Standing(l.tx, v.Chat, v.Sender)
	l.check(err)
	account := string(chat.AccountOf(v.Chat, v.Sender))
	toggle := func(flag gates.Flag, isRaised bool, raise, lower string) g.Node {
		if isRaised {
			raise = lower
		}
		return g.If(standing.Role != gates.Owner, l.button("/chats/"+string(flag), "", raise, "account", account, "raised", fmt.Sprint(!isRaised)))
	}
	return row(grow(h.Strong(person(v.Sender, v.Name)), meta(h.Span(g.Text(account)))),
		g.If(standing.Role != gates.Member, badge(good, l.roleName(standing.Role))), g.If(standing.Muted, badge(warn, l.T("Muted", "已屏蔽"))),
		toggle(gates.IsTrusted, standing.Role == gates.Trusted, l.T("Trust", "信任"), l.T("Untrust", "取消信任")),
		toggle(gates.IsMuted, standing.Muted, l.T("Mute", "屏蔽"), l.T("Unmute", "取消屏蔽")))
}
