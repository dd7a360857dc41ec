package pages

import (
	"cmp"
	"fmt"
	"net/url"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/bot/room"
	"reins/bot/web"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
)

// tone is a colour, as the style sheet names it. Words always say the same as the colour.
type tone string

const (
	plain tone = "plain"
	good  tone = "good"
	bad   tone = "bad"
	warn  tone = "warn"
	busy  tone = "busy"
)

// pageSize is how many rows a list shows at once.
const pageSize = 50

func badge(t tone, text string) g.Node { return h.Span(h.Class("badge "+string(t)), g.Text(text)) }
func faint(text string) g.Node         { return h.Span(h.Class("faint"), g.Text(text)) }
func card(children ...g.Node) g.Node   { return h.Div(h.Class("card"), g.Group(children)) }
func row(children ...g.Node) g.Node    { return h.Div(h.Class("row"), g.Group(children)) }
func grow(children ...g.Node) g.Node   { return h.Div(h.Class("grow"), g.Group(children)) }
func meta(children ...g.Node) g.Node   { return h.Div(h.Class("meta"), g.Group(children)) }
func link(to, text string) g.Node      { return h.A(h.Href(to), g.Text(text)) }

// said shows somebody's words exactly as they are.
func said(text string) g.Node { return g.If(text != "", h.Div(h.Class("text"), g.Text(text))) }

// fold has an id so that it stays open when its page is redrawn.
func fold(id, summary string, children ...g.Node) g.Node {
	return h.Details(h.ID(id), h.Summary(g.Text(summary)), g.Group(children))
}

func empty(text string) g.Node { return h.P(h.Class("empty"), g.Text(text)) }

// list is a card of rows, or says that there are none.
func list[T any](items []T, none string, draw func(T) g.Node) g.Node {
	if len(items) == 0 {
		return empty(none)
	}
	return h.Ul(h.Class("list"), g.Map(items, func(item T) g.Node { return h.Li(draw(item)) }))
}

// address takes pairs of a name and a value for the query, and leaves the empty ones out.
func address(path string, pairs ...string) string {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// button is a form of one button. It takes pairs of a name and a value for its fields.
func (l *look) button(path, class, label string, pairs ...string) g.Node {
	var fields g.Group
	for i := 0; i < len(pairs); i += 2 {
		fields = append(fields, web.Hidden(pairs[i], pairs[i+1]))
	}
	return l.Form(path, fields, h.Button(g.If(class != "", h.Class(class)), g.Text(label)))
}

func (l *look) f(english, chinese string, args ...any) string {
	return fmt.Sprintf(l.T(english, chinese), args...)
}

// count is a number with its noun.
func (l *look) count(n int, one, many, chinese string) string {
	if n == 1 {
		many = one
	}
	return l.f(many, chinese, n)
}

func (l *look) when(at store.Time) g.Node {
	local, layout := at.In(l.Zone), l.words.Date+" 15:04"
	if local.Year() != time.Now().In(l.Zone).Year() {
		layout = "2006-01-02 15:04"
	}
	return h.Time(h.DateTime(local.Format(time.RFC3339)), g.Text(local.Format(layout)))
}

func (l *look) span(d time.Duration) string {
	switch {
	case d < time.Second:
		return l.f("%d ms", "%d 毫秒", max(d.Milliseconds(), 0))
	case d < 100*time.Second:
		return l.f("%.1f s", "%.1f 秒", d.Seconds())
	case d < 100*time.Minute:
		return l.f("%.0f min", "%.0f 分钟", d.Minutes())
	}
	return l.f("%.1f h", "%.1f 小时", d.Hours())
}

func (l *look) chatName(in chat.ID) string {
	switch in {
	case "":
		return l.T("every chat", "所有会话")
	case room.DM:
		return l.T("Console DM", "控制台私聊")
	case room.Group:
		return l.T("Console group", "控制台群聊")
	}
	name, err := gates.GroupName(l.tx, in)
	l.check(err)
	return clip.Line(cmp.Or(name, string(in)), 40)
}

// chatLink has the id in its title, since anyone can give a group any name.
func (l *look) chatLink(in chat.ID) g.Node {
	if in == "" {
		return h.Span(g.Text(l.chatName(in)))
	}
	return h.A(h.Href(address("/chats/one", "chat", string(in))), h.Title(string(in)), g.El("bdi", g.Text(l.chatName(in))))
}

func person(id chat.UserID, name string) g.Node {
	return g.El("bdi", h.Title(string(id)), g.Text(clip.Line(cmp.Or(name, string(id), "reins"), 40)))
}

func taskPath(id int64) string { return fmt.Sprint("/tasks/", id) }

func (l *look) taskLink(id int64) g.Node {
	return g.If(id != 0, link(taskPath(id), l.f("Task %d", "任务 %d", id)))
}

func (l *look) older(has bool, name string, value any) g.Node {
	return g.If(has, h.P(link(l.With(name, fmt.Sprint(value)), l.T("More →", "更多 →"))))
}

func tabs(label string, links ...g.Node) g.Node {
	return h.Nav(h.Class("tabs"), h.Aria("label", label), g.Group(links))
}

func tab(to, text string, here bool) g.Node {
	return h.A(h.Href(to), g.If(here, h.Aria("current", "true")), g.Text(text))
}
