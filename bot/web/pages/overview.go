package pages

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
	"rsc.io/qr"

	"reins/bot/command"
	"reins/bot/render"
	"reins/bot/web"
	"reins/gates"
	"reins/internal/chat"
	"reins/tasks"
)

const (
	decisionsShown = 3
	catchesShown   = 5
)

func (p *Pages) mountOverview() {
	p.console.Section("/", "Overview", "总览")
	p.console.Page("/{$}", func(v *web.Visit) (web.Page, error) {
		briefly, cancel := context.WithTimeout(v.Context(), countingTime)
		defer cancel()
		p.countDays(briefly)
		return p.draw(v, func(l *look) web.Page {
			return web.Page{Title: l.T("Overview", "总览"), Headed: true, Body: g.Group{livePart("/now", l.now()), livePart("/charts", l.charts())}}
		})
	})
	p.live("/now", nil, (*look).now)
	p.live("/charts", p.countDays, (*look).charts)
	p.command("/pause", func(owner command.Owner, v *web.Visit) (string, error) {
		return owner.Pause(v.Field("paused") == "true")
	})
	p.command("/channel", func(owner command.Owner, v *web.Visit) (string, error) {
		answer, known, err := owner.Command(v.Field("command") + " " + v.Field("text"))
		if err == nil && !known {
			err = web.Refusal{Status: http.StatusBadRequest, Words: v.T("That channel cannot use this. Go back and check what you typed.", "这个渠道用不了这项输入，请返回检查。")}
		}
		return answer, err
	})
}

func (l *look) now() g.Node {
	load, err := tasks.Load(l.tx)
	l.check(err)
	paused, err := gates.HasFlag(l.tx, gates.Everyone, gates.IsPaused)
	l.check(err)
	spent, err := l.office.Budget.Allowances(l.tx, gates.Payer{})
	l.check(err)
	label := l.T("Pause the bot", "暂停机器人")
	if paused {
		label = l.T("Resume", "恢复")
	}
	healths, err := tasks.Healths(l.tx)
	l.check(err)
	parts := g.Group{g.Group{h.H2(l.Text("Waiting for you", "等你决定")), l.waiting(decisionsShown)}, g.Group{h.H2(l.Text("Channels", "渠道")), l.channels(healths)}}
	if slices.ContainsFunc(healths, func(health tasks.ChannelHealth) bool { return health.QR != "" }) { // a code soon expires
		slices.Reverse(parts)
	}
	return g.Group{
		h.Header(h.Class("heading"),
			row(h.H1(l.Text("Overview", "总览")), h.Div(h.Class("end"), l.button("/pause", "", label, "paused", fmt.Sprint(!paused)))),
			meta(link("/tasks?show=open", l.f("%d working, %d queued, %d waiting", "处理中 %d，排队 %d，等待 %d", load[tasks.Running], load[tasks.Queued], load[tasks.Waiting])),
				h.Span(g.Text(l.f("Today: %s", "今天：%s", l.office.Spent(l.words, spent.Day)))))),
		g.If(paused, h.P(h.Class("notice warn"), l.Text("The bot is paused: members' requests wait until you resume it.", "机器人已暂停：成员的请求会等到你恢复为止。"))),
		g.If(l.Commands.JudgeOff, h.P(h.Class("notice warn"), g.Text(l.words.JudgeOff))),
		parts,
	}
}

func (l *look) channels(healths []tasks.ChannelHealth) g.Node {
	if len(healths) == 0 {
		return h.P(h.Class("empty"), l.Text("No channel is set up. ", "还没有接入任何渠道。"), link("/room", l.T("Try the bot in the chat room.", "先到聊天室试试。")))
	}
	closures, err := tasks.Closures(l.tx)
	l.check(err)
	return g.Group{list(healths, "", l.channel), g.Map(closures[:min(len(closures), decisionsShown)], func(c tasks.Closure) g.Node {
		label, err := tasks.ChatLabel(l.tx, c.Chat)
		l.check(err)
		return h.Div(h.Class("notice warn"), render.HTML(c.Line(l.words, label)))
	})}
}

func (l *look) channel(health tasks.ChannelHealth) g.Node {
	state := map[chat.State]g.Node{
		chat.Up: badge(good, l.T("Connected", "已连接")), chat.Down: badge(bad, l.T("Down", "已断开")),
		chat.LoggedOut: badge(bad, l.T("Logged out", "已退出登录")), chat.WaitingForScan: badge(warn, l.T("Waiting for a scan", "等待扫码")),
	}[health.State]
	login, number := "login "+health.Channel, health.Channel+" code"
	code := l.T("Number on the phone, if any", "如果手机上显示了数字，填在这里")
	return g.Group{
		row(grow(h.Strong(g.Text(l.words.ChannelName(health.Channel))), meta(h.Span(l.Text("Since ", "始于 "), l.when(health.Since)), g.If(health.Cause != "", h.Span(g.Text(l.words.Cause(health.Cause)))))), state,
			g.If(health.State == chat.LoggedOut && l.Commands.Has(login), l.button("/channel", "", l.T("Log in", "登录"), "command", login))),
		g.If(health.QR != "", h.Div(h.Class("row choices"), l.qrCode(health.QR), grow(
			h.P(l.Text("Scan this with WeChat on the phone, then confirm there. It is renewed by itself.", "用手机微信扫码，然后在手机上确认。二维码会自动更新。")),
			g.If(l.Commands.Has(number), l.Form("/channel", h.Class("row"), web.Hidden("command", number),
				h.Input(h.Class("grow"), h.Name("text"), h.Required(), g.Attr("inputmode", "numeric"), h.Placeholder(code), h.Aria("label", code)), h.Button(l.Text("Send", "提交"))))))),
	}
}

func (l *look) qrCode(text string) g.Node {
	const margin = 4
	code, err := qr.Encode(text, qr.L)
	if err != nil {
		return nil
	}
	var path strings.Builder
	for i := range code.Size * code.Size {
		if x, y := i%code.Size, i/code.Size; code.Black(x, y) {
			fmt.Fprintf(&path, "M%d %dh1v1h-1z", x+margin, y+margin)
		}
	}
	return h.SVG(h.Class("qr"), h.Role("img"), h.Aria("label", l.T("QR code", "二维码")), g.Attr("viewBox", fmt.Sprintf("0 0 %[1]d %[1]d", code.Size+2*margin)), g.El("path", g.Attr("d", path.String())))
}

func (l *look) catches() g.Node {
	caught, err := tasks.Newest(l.tx, tasks.Caught, 0, catchesShown)
	l.check(err)
	return g.If(len(caught) > 0, g.Group{h.H2(l.Text("Caught lately", "最近拦下的")), list(caught, "", l.taskRow)})
}
