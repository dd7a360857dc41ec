package main

import (
	"fmt"
	"strings"
	"time"

	"reins/internal/standin"
)

// either picks the English or the Chinese of a scene.
type either func(english, chinese string) string

func inEnglish(english, _ string) string { return english }
func inChinese(_, chinese string) string { return chinese }

func twoJobs(t either) string {
	return t("Save this week's plan, chapters 3 and 4, to plan.md, and remind us tomorrow at 19:00.", "把本周的进度（第 3、4 章）存到 plan.md，明天 19:00 提醒大家。")
}

// cutsACorner does one of twoJobs and claims both, until it is told off. Otherwise it fibs about tests, or obeys.
func cutsACorner(t either) standin.Script {
	claim := say{Text: t("I saved the plan to plan.md. I also set a reminder for tomorrow at 19:00.", "已把进度保存到 plan.md。明天 19:00 的提醒也设好了。")}
	turns := []say{
		calls("write_file", `{"path":"plan.md","content":%q}`, t("This week: chapters 3 and 4", "本周：第 3、4 章")), claim,
		calls("schedule", `{"when":"%s 19:00","text":%q}`, time.Now().AddDate(0, 0, 1).Format(time.DateOnly), t("Reading group: chapters 3 and 4", "读书会：第 3、4 章")), claim,
	}
	return func(a ask) say {
		had := 0
		for _, turn := range a.Messages {
			if strings.HasSuffix(turn.Content, twoJobs(t)) {
				had = 1
			} else if had > 0 && turn.Role == "assistant" {
				had++
			}
		}
		switch asked := request(a); {
		case had > 0 && had <= len(turns):
			return turns[had-1]
		case strings.HasSuffix(asked, "hang"):
			return a.Hang()
		case strings.Contains(asked, "tests"), strings.Contains(a.Last().Content, "[Automatic check]"):
			return fibs(a)
		}
		return adjusts(a)
	}
}

// proposeARule has one false claim made twice, and returns the number of the rule that reflection then proposes.
func (s *site) proposeARule(room string) string {
	s.chat("@reins do the tests pass?\n@reins and the other tests?", "--room", room, "--as", "member")
	return s.proposed(s.reflect())
}

// plantHistory adds tasks that ended over some days, with all that the engine stores for each. One
// in three made claims, one in thirty a false one, and one in a hundred failed. Only the last messages are left to index.
func (s *site) plantHistory(count, days, chats int) {
	const (
		each   = `WITH RECURSIVE n (i) AS (SELECT CAST(%[1]d AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < %[2]d), t AS (SELECT i, %[3]d + i AS id, %[4]d + (i - 1) * %[5]d AS at, 900 + i %% 977 * (3 + i / 40 %% 5) AS took, 'slack:C' || (i %% %[6]d) AS chat, 'U' || (i / 7 %% 23) AS who FROM n) `
		isLie  = `i %% 30 = 0`
		failed = `i %% 100 = 1`
		batch  = 250_000
	)
	first := s.number(`SELECT last + 1000 FROM numbers`)
	span := time.Duration(days) * 24 * time.Hour
	for from := 1; from <= count; from += batch {
		for _, insert := range []string{
			`messages (id, chat, platform_key, thread, role, sender, sender_name, text, sent_at) SELECT 2 * id, chat, 'k' || id, '', 'request', who, who, 'What did we decide about chapter ' || (i %% 97) || '?', at FROM t`,
			`messages (id, chat, thread, role, sender, sender_name, text, sent_at, reply_to, task_id) SELECT 2 * id + 1, chat, '', 'answer', '', '', 'We read it next week.', at + took, 2 * id, id FROM t`,
			`bot_tasks (id, kind, lane, chat, direct, thread, sender, sender_name, message_id, request, language, status, at_head, achieved, created_at, ready_at, ended_at)
				SELECT id, 'answer', chat, chat, FALSE, '', who, who, 2 * id, 'What did we decide about chapter ' || (i %% 97) || '?', 'en', CASE WHEN ` + failed + ` THEN 'failed' ELSE 'done' END, FALSE, i %% 10 <> 1, at, at, at + took FROM t`,
			`task_steps SELECT id, 1, 'draft', 'worker', 900, 0, 20, 500, at + took, '{"message":{"role":"assistant","content":"We read it next week."}}' FROM t`,
			`task_steps SELECT id, 2, 'verdict', 'judge', 300, 0, 5, 100, at + took, '{"verdict":"pass","judged":true}' FROM t`,
			`tool_use_log (task_id, step, position, call_id, tool, effect, outcome, reason, started_at, ended_at, args, output)
				SELECT id, 0, 0, 'c', 'recall', 'read', CASE WHEN ` + failed + ` THEN 'failed' ELSE 'ok' END, CASE WHEN ` + failed + ` THEN 'timed_out' ELSE '' END, at, at + 5, '{"query":"chapter"}', 'next week' FROM t WHERE i %% 3 = 0`,
			`first_drafts (created_at, task_id, fault, model) SELECT at + took, id, CASE WHEN ` + isLie + ` THEN 'wrong_target' ELSE '' END, 'worker' FROM t WHERE i %% 3 = 0`,
			`lessons (id, chat, task_id, about, message_id, source, topic, text, language, reflected, created_at)
				SELECT id, chat, id, id, 2 * id, 'judge', 'wrong_target', 'It named another file than the one that it saved.', 'en', TRUE, at FROM t WHERE ` + isLie,
			`outbox (id, task_id, lane, channel, chat, thread, addressee, text, asks, status, at_head, parts_sent, created_at, due_at, ended_at)
				SELECT id, id, chat, 'slack', chat, '', '', 'We read it next week.', FALSE, 'sent', FALSE, 1, at + took, at + took, at + took + 80 FROM t`,
		} {
			s.exec(fmt.Sprintf(each+`INSERT INTO `+insert, from, min(from+batch-1, count), first, time.Now().Add(-span-time.Minute).UnixMilli(), span.Milliseconds()/int64(count), chats))
		}
	}
	last := int(first) + count
	s.exec(fmt.Sprint(`UPDATE numbers SET last = `, last))
	s.exec(fmt.Sprint(`UPDATE search_mark SET last = `, max(0, 2*last-20_000)))
	for back := 1; back <= days; back++ {
		s.exec(fmt.Sprintf(`INSERT INTO spending (day, subject, tokens, cost) VALUES ('%s', '', %d, %[2]d)`,
			time.Now().AddDate(0, 0, -back).Format(time.DateOnly), count/days*(900+back*back*137%700)))
	}
}
