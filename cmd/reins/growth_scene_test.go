package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"reins/internal/standin"
)

// busyMonths is a bot after 80 days in busy groups, with scale times the usual of everything.
// Its history is in four chats at any scale, so that each of those grows too.
type busyMonths struct {
	*site
	scale int
	least timings
}

func (s busyMonths) lines(usual int, line func(i int) string) string {
	var all strings.Builder
	for i := range usual * s.scale {
		all.WriteString(line(i) + "\n")
	}
	return all.String()
}

// plantFiles writes the settings, and the inputs of the commands that take one.
func (s busyMonths) plantFiles() {
	s.configure(noLimits)
	s.putData("mcp.json", fmt.Sprintf(`{"mcpServers":{"desk":{"url":%q}}}`, s.serveTools(20*s.scale)))
	s.putData("talk.jsonl", s.lines(6000, func(i int) string {
		at := time.Now().Add(-time.Duration(i+1) * 80 * 24 * time.Hour / time.Duration(6000*s.scale))
		return fmt.Sprintf(`{"id":"m%d","chat":"slack:C%d","sender":"U%d","time":%d,"text":"On topic%d, word%d: 第%d章的练习做完了"}`, i, i%4, i%23, at.Unix(), i%89, i%1009, i%97)
	}))
	s.putData("queries.jsonl", s.lines(1, func(i int) string {
		return fmt.Sprintf(`{"id":"q","chat":"slack:C1","query":"who raised topic%d?"}`, i)
	}))
	s.putData("records.jsonl", s.lines(100, func(i int) string {
		return fmt.Sprintf(`{"id":"%d","request":"Run the tests","calls":[],"reply":"I ran the tests; all %[1]d passed."}`, i)
	}))
	s.putData("requests.txt", s.lines(5, func(i int) string { return fmt.Sprint("What is 2+", i, "?") }))
	for i := range 10 * s.scale {
		for _, shelf := range []string{"skills/old", "offered/new"} {
			s.putData(fmt.Sprint(shelf, i, "/SKILL.md"), fmt.Sprintf("---\nname: %s%d\ndescription: Writes up a meeting\n---\n%s", filepath.Base(shelf), i, strings.Repeat("Be tidy.\n", 200)))
		}
	}
	for i := range 50 * s.scale {
		s.putData(fmt.Sprintf("workspaces/slack/C%d/%d.md", i%4, i), standin.Incompressible(4000))
	}
}

// plantRows gives each table rows from t, which has the next numbers.
func (s busyMonths) plantRows() {
	s.plantHistory(3000*s.scale, 80, 4)
	s.exec(`UPDATE search_mark SET last = 0`)
	s.exec(fmt.Sprintf(`UPDATE lessons SET topic = 'topic' || (id / 60 %% %d)`, 5*s.scale)) // a chat has one rule for each
	for _, rows := range []struct {
		usual  int
		insert string
	}{
		{10, `group_chats (id, name) SELECT 'slack:C' || i, 'group ' || i FROM t`},
		{20, `bot_rules (id, chat, topic, text, gate, first_number, began_at) SELECT id, chat, 'topic' || (i / 4), 'Rule ' || i, '{}', 2000, at FROM t`},
		{10, `proposals (id, kind, chat, topic, text, gate, basis, status, created_at) SELECT id, 'rule', chat, 'new topic' || i, 'Be brief.', '{}', '{}', 'pending', at FROM t`},
		{30, `schedules SELECT id, 'reminder', 'active', chat, FALSE, '', 'U' || (i % 23), 'name', 'en', 0, '0 9 * * *', 'UTC', 2 * at, '', 'Reminder ' || i, '', '{}', '{}' FROM t`},
		{100, `approvals (id, task_id, step, position, chat, schedule_id, account, by_owner, after_reading, action, status, standing, life, created_at, expires_at, decided_at)
			SELECT id, 1003 + 3 * i, 0, 0, chat, 0, 'slack:U1', FALSE, FALSE, '{"tool":"run_command","subject":"make ' || i || '"}', 'approved', i % 10 = 0, 0, at, at, at FROM t`},
		{100, `messages (id, chat, thread, role, sender, sender_name, text, sent_at) SELECT 2 * id, chat, '', 'note', 'U1', 'U1', 'We meet in room ' || i, at FROM t;
			notes (message_id, number, chat, by_owner, direct, source, replaces, retired, held_from, learned_at, heat, warmed_at, place)
			SELECT 2 * id, id, chat, FALSE, FALSE, 0, 0, FALSE, at, at, 1, at, '' FROM t`},
	} {
		count := rows.usual * s.scale
		for insert := range strings.SplitSeq(rows.insert, ";") {
			s.exec(fmt.Sprintf(`WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %d),
				t AS (SELECT i, last + 1 + i AS id, 'slack:C' || (i %% 4) AS chat, CAST(%d AS BIGINT) AS at FROM n, numbers) INSERT INTO %s`, count, time.Now().AddDate(0, 0, -40).UnixMilli(), insert))
		}
		s.exec(fmt.Sprint(`UPDATE numbers SET last = last + `, count))
	}
	if standin.OnPostgres() { // whose next id does not follow those that were given
		for _, table := range []string{"messages", "outbox"} {
			s.exec(fmt.Sprintf(`SELECT setval(pg_get_serial_sequence('%s', 'id'), max(id)) FROM %[1]s`, table))
		}
	}
}

// askLeave leaves requests that wait for the owner.
func (s busyMonths) askLeave() {
	waiting := 15 * s.scale
	for i := range waiting {
		s.slack.Say(said{Channel: fmt.Sprint("C", i%(10*s.scale)), User: fmt.Sprint("U9", i), Text: standin.Mention + " " + sends("slack:C"+fmt.Sprint((i+1)%10), "Hello")})
	}
	s.await(fmt.Sprint(`SELECT 1 WHERE (SELECT count(*) FROM approvals WHERE status = 'pending') >= `, waiting))
}

// converse leaves a member with a question to answer, and then an answer that came short.
func (s busyMonths) converse(channel, user string) {
	s.tell(channel, user, "", standin.Mention+` ask_user {"question":"Which chapter?"}`)
	s.await(`SELECT 1 FROM bot_tasks WHERE waits_for = 'answer' AND sender = '` + user + `'`)
	s.tell(channel, user, "", standin.Mention+" "+strings.Repeat("Say all of it. ", 400))
	s.await(`SELECT 1 FROM outbox WHERE status = 'sent' AND text LIKE '%all of it%' AND chat = 'slack:` + channel + `'`)
}

// inWeChatGroups is another bot, which is enabled in groups of 200.
func (s busyMonths) inWeChatGroups() *weChatSite {
	w := startWeChatSite(s.TB, withSlack, echoes)
	var enabling []wxSaid
	for i := range 3 * s.scale {
		id := fmt.Sprint("group", i)
		members := []string{"owner"}
		for member := range 200 {
			members = append(members, fmt.Sprint(id, "member", member))
		}
		w.wx.SetGroup(id, wxGroup{Name: id, Members: members})
		enabling = append(enabling, asking(id, "owner", "enable"))
	}
	w.wx.logIn(w.site)
	w.do(enabling...)
	return w
}

var blank = regexp.MustCompile(`\{\w+\}`)

// fill puts a number for each {thing} in a line.
func (s busyMonths) fill(line string) string {
	return blank.ReplaceAllStringFunc(line, func(name string) string {
		return fmt.Sprint(s.number(map[string]string{
			"{task}":     `SELECT min(id) + 29 FROM bot_tasks WHERE chat LIKE 'slack:C%'`,
			"{request}":  `SELECT max(id) FROM approvals WHERE status = 'pending'`,
			"{asking}":   `SELECT max(id) FROM bot_tasks WHERE waits_for = 'answer'`,
			"{standing}": `SELECT max(id) FROM approvals WHERE standing`,
			"{proposal}": `SELECT max(id) FROM proposals WHERE status = 'pending' AND kind = 'rule'`,
			"{rule}":     `SELECT min(id) FROM bot_rules WHERE ended_at = 0 AND chat = 'slack:C1'`,
			"{lesson}":   `SELECT max(id) FROM lessons WHERE removed_at = 0`,
			"{schedule}": `SELECT max(id) FROM schedules`,
			"{note}":     `SELECT max(number) FROM notes WHERE chat = 'slack:C1'`,
			"{change}":   `SELECT max(id) FROM bot_tasks WHERE kind = 'settings'`,
		}[name]))
	})
}
