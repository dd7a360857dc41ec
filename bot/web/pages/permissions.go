package pages

import (
	"cmp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/gates"
	"reins/internal/chat"
)

// permissions asks the real gate what each role may do with each tool. Tools that it treats alike share a row.
func (l *look) permissions(in chat.ID) g.Node {
	type verdicts [gates.Owner + 1]gates.Verdict
	var kinds []verdicts
	alike, gate := map[verdicts][]string{}, gates.Permissions(l.Rules)
	for _, sample := range l.Tools.Samples(in) {
		var got verdicts
		for role := range got {
			if gates.Role(role) == gates.Owner || !sample.ForOwner {
				got[role] = gate(gates.Request{Chat: in, Role: gates.Role(role), Action: sample.Action}).Verdict
			}
		}
		if alike[got] = append(alike[got], sample.Tool+sample.When.In(l.Language)); !slices.Contains(kinds, got) {
			kinds = append(kinds, got)
		}
	}
	head := g.Group{h.Th(l.Text("Tools", "工具")), g.Map([]gates.Role{gates.Member, gates.Trusted, gates.Owner}, func(r gates.Role) g.Node { return h.Th(g.Text(l.roleName(r))) })}
	return g.Group{
		table(head, g.Map(kinds, func(kind verdicts) g.Node {
			return h.Tr(h.Td(h.Class("tools"), g.Text(strings.Join(alike[kind], ", "))), g.Map(kind[:], func(v gates.Verdict) g.Node { return h.Td(l.verdictBadge(v)) }))
		})),
		l.ownPermissions(in),
		h.P(h.Class("faint"), l.Text("Change these with [[permissions]] in the settings. The settings tools work only in a DM, and the gates are stricter once a task has read text from outside.",
			"在设置文件的 [[permissions]] 里修改。设置类工具只能在私聊里用；任务读过外部内容之后，闸门会更严。")),
	}
}

func (l *look) verdictBadge(v gates.Verdict) g.Node {
	return [...]g.Node{badge(bad, l.T("No", "禁止")), badge(warn, l.T("Asks", "请示")), badge(good, l.T("Yes", "允许"))}[v]
}

// ownPermissions lists the entries of the settings that hold in a chat, since the table cannot show an argument's pattern.
func (l *look) ownPermissions(in chat.ID) g.Node {
	var lines []string
	for i, p := range l.Permissions {
		if l.Rules[i].HoldsIn(in) {
			lines = append(lines, strings.Join([]string{p.Verdict, cmp.Or(p.Role, "*"), cmp.Or(p.Tool, "*"), p.Argument}, "  "))
		}
	}
	return g.If(lines != nil, card(faint(l.T("From the settings, in order: verdict, role, tool, argument", "设置里的条目，按顺序：结论、角色、工具、参数")), h.Pre(g.Text(strings.Join(lines, "\n")))))
}
