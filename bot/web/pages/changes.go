package pages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/bot/render"
	"reins/bot/web"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/tasks"
)

// Attempt is one commit that a coding task made.
type Attempt struct {
	Number                      int
	Stage, Commit, Diff, Report string
	Checks                      []Check
	Warnings                    []Warning
}

// Check is how a required step of an Attempt ended.
type Check struct {
	Name   string
	Passed bool
	Log    string
}

// Warning is something in a file that the owner should look at.
type Warning struct{ Kind, Path string }

func changePath(task int64) string { return fmt.Sprint("/changes/", task) }

func (p *Pages) mountChanges() {
	p.console.Section("/changes", "Changes", "自我修改")
	p.page("/changes", func(l *look) web.Page {
		found, err := tasks.Newest(l.tx, tasks.Changes, number(l.Field("before")), pageSize)
		l.check(err)
		return web.Page{Title: l.T("Changes", "自我修改"), Body: g.Group{
			list(found, l.T("The bot has changed no code and no setting.", "机器人还没有改过任何代码或设置。"), func(t tasks.Task) g.Node {
				return row(grow(h.A(h.Class("title"), h.Href(changePath(t.ID)), g.Text(l.titleOf(t))), l.changeFacts(t)), l.statusBadge(t))
			}), l.olderTasks(found),
		}}
	})
	p.page("/changes/{n}", (*look).change)
}

func (l *look) changeFacts(t tasks.Task) g.Node {
	return meta(h.Span(g.Text(cmp.Or(t.Brief.Change.Repo, l.T("Settings", "设置")))), l.taskLink(t.ID), l.chatLink(t.Chat), l.when(t.CreatedAt))
}

func (l *look) change() web.Page {
	t, found, err := tasks.TrailOf(l.tx, numberIn(l.Visit))
	if !l.need(found && (t.Kind == tasks.Coding || t.Kind == tasks.Settings), err) {
		return web.Page{}
	}
	attempts, err := l.Attempts(l.tx, t.ID)
	l.check(err)
	slices.Reverse(attempts)
	title := l.f("Change %d", "改动 %d", t.ID)
	return web.Page{Title: title, Headed: true, Body: g.Group{
		h.Header(h.Class("heading"), row(h.H1(g.Text(title)), l.statusBadge(t.Task), g.If(t.Status == tasks.Done, h.Div(h.Class("end"), l.undo(t.ID)))), l.changeFacts(t.Task)),
		card(said(clip.Middle(t.Request, longestShown)), g.If(t.Cause != "", h.P(h.Class("bad"), g.Text(l.words.Cause(t.Cause))))),
		g.Map(slices.DeleteFunc(t.Steps, func(s tasks.Step) bool { return s.Kind != "settings" }), func(s tasks.Step) g.Node { return diff(settingsDiff(s.Text)) }),
		g.Map(attempts[:min(len(attempts), 1)], l.attempt),
		g.Map(slices.DeleteFunc(t.Approvals, func(a tasks.Approval) bool { return a.Status != tasks.Undecided }), l.approval),
		g.Map(attempts[min(len(attempts), 1):], l.attempt),
	}}
}

func (l *look) attempt(a Attempt) g.Node {
	colour, stage := l.stage(a.Stage)
	return g.Group{
		h.Div(h.Class("row attempt"), h.H2(g.Text(l.f("Attempt %d", "第 %d 次尝试", a.Number))), badge(colour, stage), g.If(a.Commit != "", h.Code(g.Text(clip.First(a.Commit, 10))))),
		g.Map(a.Warnings, func(w Warning) g.Node {
			return h.P(h.Class("notice warn"), g.Textf(cmp.Or(l.words.Coding.Warnings[w.Kind], "%s"), w.Path))
		}),
		g.If(len(a.Checks) > 0, list(a.Checks, "", func(c Check) g.Node {
			result := badge(bad, l.T("Failed", "没通过"))
			if c.Passed {
				result = badge(good, l.T("Passed", "通过"))
			}
			return g.Group{row(grow(g.Text(c.Name)), result), g.If(c.Log != "", h.Details(h.Summary(l.Text("Log", "日志")), h.Pre(g.Text(clip.Middle(c.Log, longestShown)))))}
		})),
		g.If(a.Report != "", card(faint(l.T("The maker's own words", "改动者的自述")), render.HTML(a.Report))),
		g.If(a.Diff != "", diff(a.Diff)),
	}
}

func (l *look) stage(stage string) (tone, string) {
	switch stage {
	case "landed":
		return good, l.T("Landed", "已合入")
	case "failed":
		return bad, l.T("Failed", "失败")
	case "rolled_back":
		return bad, l.T("Rolled back", "已回滚")
	case "conflicted", "merged":
		return plain, l.T("Overtaken by another change", "被其他改动抢先")
	case "asking":
		return warn, l.T("Asked the owner", "已请示主人")
	}
	return busy, l.T("Not finished", "尚未结束")
}

// settingsDiff turns each "key: old → new" that the owner was shown, with its secrets masked, into two lines of a diff.
func settingsDiff(shown string) string {
	var lines strings.Builder
	for line := range strings.SplitSeq(shown, "\n") {
		key, values, _ := strings.Cut(line, ": ")
		if before, after, changed := strings.Cut(values, " → "); changed && !strings.Contains(after, " → ") {
			fmt.Fprintf(&lines, "-%[1]s = %[2]s\n+%[1]s = %[3]s\n", key, before, after)
		} else {
			fmt.Fprintf(&lines, " %s\n", line)
		}
	}
	return lines.String()
}

// diff leaves no line out, since the owner approves by it.
func diff(text string) g.Node {
	var lines g.Group
	inHeader := false
	for line := range strings.Lines(text) {
		class := map[byte]string{'+': "added", '-': "removed", '@': "hunk"}[line[0]]
		if inHeader = strings.HasPrefix(line, "diff ") || inHeader && class != "hunk"; inHeader {
			class = "file"
		}
		lines = append(lines, h.Span(g.If(class != "", h.Class(class)), g.Text(literal.Visible(strings.TrimSuffix(line, "\n")))))
	}
	return h.Div(h.Class("card diff"), h.TabIndex("0"), lines)
}
