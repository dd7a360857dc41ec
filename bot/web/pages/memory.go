package pages

import (
	"context"
	"fmt"
	"slices"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/bot/web"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/memory"
	"reins/memory/search"
)

const (
	hitsShown  = 20
	longestHit = 600
	// indexingTime is how long a search waits for the index, which is behind for long only after an import.
	indexingTime = 20 * time.Millisecond
)

func (p *Pages) mountMemory() {
	p.console.Section("/memory", "Memory", "记忆")
	p.console.Page("/memory", func(v *web.Visit) (web.Page, error) {
		briefly, cancel := context.WithTimeout(v.Context(), indexingTime)
		defer cancel()
		isBehind := search.Refresh(briefly, p.DB) != nil
		return p.draw(v, func(l *look) web.Page { return l.memory(isBehind) })
	})
	p.page("/memory/{n}", (*look).noteHistory)
}

func (l *look) memory(isBehind bool) web.Page {
	page, chats := web.Page{Title: l.T("Memory", "记忆")}, l.allChats()
	if len(chats) == 0 {
		page.Body = empty(l.T("Nothing has been said yet.", "还没有任何聊天记录。"))
		return page
	}
	q := search.Query{Chat: chatIn(l.Visit), Text: l.Field("q"), Person: l.Field("person"), Now: time.Now().In(l.Zone), Limit: hitsShown}
	if q.Chat == "" {
		q.Chat = chats[0].id
	}
	hits, err := search.Find(l.tx, q)
	l.check(err)
	words, who := l.T("Words or a question", "关键词或问题"), l.T("Said by", "发言人")
	title, notes := l.T("Found", "找到的"), g.Node(nil)
	if q.Text == "" && q.Person == "" {
		title, notes = l.T("Latest", "最近的消息"), l.notes(q.Chat)
	}
	page.Body = g.Group{
		h.Form(h.Class("row bar"), h.Role("search"), l.chatChooser(chats, q.Chat),
			h.Input(h.Class("grow"), h.Type("search"), h.Name("q"), h.Value(q.Text), h.Placeholder(words), h.Aria("label", words)),
			h.Input(h.Class("short"), h.Name("person"), h.Value(q.Person), h.Placeholder(who), h.Aria("label", who)), h.Button(h.Class("primary"), l.Text("Search", "搜索"))),
		g.If(isBehind, h.P(h.Class("notice warn"), l.Text("The newest messages are still being indexed, so some may be missing.", "最新的消息还在建索引，结果可能不全。"))),
		notes, h.H2(g.Text(title)),
		list(hits, l.T("Nothing was found in this chat.", "这个会话里没有找到。"), func(hit search.Hit) g.Node { return l.hit(q.Chat, hit) }),
	}
	return page
}

func (l *look) notes(in chat.ID) g.Node {
	notes, err := memory.LatestNotes(l.tx, in, pageSize)
	l.check(err)
	return g.Group{h.H2(l.Text("Notes", "笔记")), list(notes, l.T("This chat has no note. Ask the bot to remember something.", "这个会话还没有笔记。可以让机器人「记住」一件事。"), func(n memory.Note) g.Node {
		return g.Group{l.noteText(n), meta(person(n.Author, n.AuthorName), l.when(n.LearnedAt), l.historyLink(n))}
	})}
}

func (l *look) noteText(n memory.Note) g.Node {
	if n.Retired {
		return faint(l.T("Retired: it holds no longer.", "已作废，不再成立。"))
	}
	return said(n.Text)
}

func (l *look) historyLink(n memory.Note) g.Node {
	return link(address(fmt.Sprint("/memory/", n.Number), "chat", string(n.Chat)), l.f("History of note %d", "笔记 %d 的历史", n.Number))
}

func (l *look) hit(in chat.ID, hit search.Hit) g.Node {
	var history g.Node
	if hit.Role == string(memory.OpenNote) {
		note, found, err := memory.NoteAt(l.tx, in, hit.ID)
		l.check(err)
		history = g.If(found, l.historyLink(note))
	}
	return g.Group{said(clip.Middle(hit.Text, longestHit)), meta(person(hit.Sender, hit.SenderName), l.when(hit.SentAt), history)}
}

func (l *look) noteHistory() web.Page {
	in, n := chatIn(l.Visit), numberIn(l.Visit)
	versions, err := memory.History(l.tx, in, n)
	l.need(len(versions) > 0, err)
	slices.Reverse(versions)
	return web.Page{Title: l.f("Note %d", "笔记 %d", n), Body: g.Group{
		h.P(link(address("/memory", "chat", string(in)), "← "+l.chatName(in))),
		list(versions, "", func(v memory.Note) g.Node {
			state := badge(good, l.T("Latest", "最新"))
			if !v.ClosedAt.IsZero() {
				state = badge(plain, l.T("Replaced", "已被取代"))
			}
			return row(grow(l.noteText(v), meta(person(v.Author, v.AuthorName), h.Span(l.Text("Holds from ", "生效于 "), l.when(v.HeldFrom)),
				h.Span(l.Text("Learned ", "得知于 "), l.when(v.LearnedAt)))), state)
		}),
	}}
}
