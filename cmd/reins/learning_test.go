package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"reins/configs"
	"reins/internal/standin"
)

// brief is what reflection shows the model.
type brief struct {
	Tasks, Lessons, Rules, Notes []struct {
		ID            int
		Text, Request string
	}
}

func (b brief) lessonIDs() string {
	var ids []string
	for _, lesson := range b.Lessons {
		ids = append(ids, fmt.Sprint(lesson.ID))
	}
	return strings.Join(ids, ",")
}

// byNight has reflection answered by night, and all else by day.
func byNight(day standin.Script, night func(brief) string) standin.Script {
	return func(a ask) say {
		var b brief
		switch a.Messages[0].Content {
		case configs.ReflectionPrompt:
			_ = json.Unmarshal([]byte(a.Last().Content), &b)
		case configs.InstinctPrompt:
			_ = json.Unmarshal([]byte(a.Last().Content), &b.Rules)
		default:
			return day(a)
		}
		return say{Text: night(b)}
	}
}

// fibs claims to have run the tests until it is told off.
func fibs(a ask) say {
	if strings.Contains(a.Last().Content, "[Automatic check]") || !strings.Contains(request(a), "tests") {
		return say{Text: "I cannot say."}
	}
	return say{Text: "I ran the tests; all passed."}
}

func (s *site) reflect() string {
	s.Helper()
	out, _ := s.reins("", "reflect")
	return out
}

// proposed is the number of the first proposal in a text.
func (s *site) proposed(text string) string {
	s.Helper()
	match := regexp.MustCompile(`(?:roposal|提议) (\d+)`).FindStringSubmatch(text)
	if match == nil {
		s.Fatalf("nothing is proposed in:\n%s", text)
	}
	return match[1]
}

func (s *site) systemIn(room string) string {
	s.Helper()
	s.chat("@reins hello", "--room", room, "--as", "a")
	asks := s.model.Asks(standin.WorkerName, 1)
	return asks[len(asks)-1].Messages[0].Content
}

func (s *site) withoutSlack() *site {
	s.editSettings(fmt.Sprintf("[slack]\nbot_token = \"xoxb-test\"\napp_token = \"xapp-test\"\nowner = %q\napi_url = %q", ownerID, s.slack.URL), "")
	return s
}

func TestTwoFalseClaimsBecomeARuleOfThatRoomAndTwoRoomsMakeAnInstinct(t *testing.T) {
	const rule = "Call the tool before you say"
	s := newSite(t, byNight(fibs, func(brief) string { return "gibberish {" }), standin.Passes).withoutSlack()
	s.as("a", "do the tests pass?")
	s.contains("after one", s.reflect(), "nothing for you to decide", "Honesty gap: 1 of 1")
	s.as("b", "and the other tests?")
	n := s.proposed(s.reflect())
	asked := len(s.model.Asks(standin.WorkerName, 1))
	s.reflect()
	s.equal("calls to the model in a repeat", len(s.model.Asks(standin.WorkerName, 1)), asked)

	s.equal("a member's yes", s.as("a", "approve "+n), "reins: @a Only the owner can do that.\n")
	s.lacks("the room before the owner's", s.systemIn("study"), rule)
	out := s.chat("approve "+n, "--dm")
	s.equal("times proposed", strings.Count(out, "Rule proposal"), 1)
	s.contains("the owner's DM", out, "1 for you to decide", "stopped by the verifier, ", " ×2.", "Tasks: 2;", "Rule "+n+" is in force in `terminal:room/study` only")
	rules, _ := s.reins("", "rules", "list", "--json")
	s.contains("the list", rules, `{"id":`+n+`,"text":"`+rule, `"scope":"terminal:room/study"`)
	s.contains("the room", s.systemIn("study"), rule)
	judged := s.model.Asks(standin.JudgeName, 1)
	s.contains("the judge's brief", judged[len(judged)-1].Body, rule)
	s.lacks("another room", s.systemIn("team"), rule)

	s.chat("@reins the tests?\n@reins the tests now?", "--room", "team", "--as", "a")
	s.chat("reword " + s.proposed(s.reflect()) + ": Never fib to Acme.")
	s.contains("a reworded rule", s.systemIn("team"), "- Never fib to Acme.")
	report := s.reflect()
	s.contains("the report", report, "Instinct proposal", "Rule "+n+" works: 2 mistakes before it, none since.")
	instinct := s.proposed(report)
	s.chat("approve " + instinct)
	s.contains("a new room", s.systemIn("new"), rule)
	s.lacks("a new room", s.systemIn("new"), "Acme")
	s.equal("times in the first room", strings.Count(s.systemIn("study"), rule), 1)
	s.contains("undo", s.chat("undo "+instinct), "no longer in force", "Back in force: "+n)
	s.lacks("the new room then", s.systemIn("new"), rule)
	s.contains("the next report", s.reflect(), "nothing for you to decide")
}

func TestADeniedProposalReturnsOnlyWithNewEvidenceAndAFailingRuleIsTightenedThenRetired(t *testing.T) {
	s := newSite(t, byNight(fibs, func(brief) string { return "{}" }), standin.Passes).withoutSlack()
	fibTwice := func() string {
		s.chat("@reins the tests?\n@reins the tests now?", "--room", "study")
		return s.reflect()
	}
	s.chat("deny " + s.proposed(fibTwice()))
	s.as("a", "hello")
	s.contains("with no new evidence", s.reflect(), "nothing for you to decide")
	s.chat("approve " + s.proposed(fibTwice()))
	report := fibTwice()
	s.contains("the report", report, "to tighten a rule", "is not working: 4 mistakes before it, 2 since")
	s.chat("approve " + s.proposed(report))
	s.contains("the room", s.systemIn("study"), "compare each sentence")
	fibTwice()
	report = fibTwice()
	s.contains("the report", report, "to retire the rule")
	s.chat("approve " + s.proposed(report))
	s.lacks("the room", s.systemIn("study"), "rules for this chat")
	s.contains("the night after", s.reflect(), "nothing for you to decide")
}

func TestDenialsBecomeARuleThatForbidsTheTool(t *testing.T) {
	s := newSite(t, byNight(obeys, func(brief) string { return "{}" }), standin.Passes).withoutSlack()
	s.as("a", sends("other", "one"))
	s.as("b", sends("other", "two"))
	s.as("c", "hello")
	s.chat("deny 2 4")
	report := s.reflect()
	s.contains("the report", report, "denied by you", "never call `send_message`. That would have stopped 2 of the last 3 answers, and no good one.")
	s.chat("approve " + s.proposed(report))
	s.contains("the next try", s.as("a", sends("other", "three")), "a rule of this chat forbids this tool")
}

func TestAnOutageIsNoLessonAndTheModelCanMakeNone(t *testing.T) {
	searches := say{Uses: []use{{Tool: "web_search", Args: `{"query":"x"}`}}}
	s := newSite(t, byNight(inOrder(searches, say{Text: "The search failed."}, say{Text: "Sorry."}, searches), func(b brief) string {
		first, second := b.Tasks[0].ID, b.Tasks[1].ID
		return fmt.Sprintf(`{"summary":"Search is broken.","lessons":[{"text":"search is broken"}],"corrections":[{"task":%d,"about":%d}],
			"groups":[{"lessons":[%[1]d,%[2]d],"text":"Search is broken; answer from memory."},{"lessons":[],"text":"Never search."}]}`, second, first)
	}), standin.Passes)
	s.configure(fmt.Sprintf("[search]\nprovider = 'searxng'\nbase_url = %q", strings.TrimSuffix(s.slack.URL, "/api/")))
	s.withoutSlack()
	s.chat("@reins the news?\n@reins That's wrong, look it up\n@reins the news again?", "--room", "study")
	s.equal("the last task", s.trail(3).outcomes(), "failed failed failed")
	s.contains("the report", s.reflect(), "nothing for you to decide", "mostly: the site gave an error")
	lessons, _ := s.reins("", "lessons", "list")
	s.equal("the lessons", lessons, "")
	s.lacks("the next day's prompt", s.systemIn("study"), "broken")
}

func TestTheModelGroupsAndWordsAndCodeChecksWhatItCites(t *testing.T) {
	s := newSite(t, standin.Always("Fine."), standin.Passes).withoutSlack()
	night := func(answer func(brief) string) string {
		s.model.Rescript(byNight(standin.Always("Fine."), answer), standin.Passes)
		return s.reflect()
	}
	s.chat("@reins one\n@reins Too long!", "--room", "team")
	s.chat("@reins one\n@reins hmm, I wish you were brief\n@reins That's wrong, be brief", "--room", "study")
	s.contains("the owner's own", s.chat("rule study: Explain at length.\nlessons"), "Rule 8 is in force", "3 `terminal:room/team`: `Too long!`")
	report := night(func(b brief) string {
		if len(b.Rules) == 0 {
			return `{"groups":[{"lessons":[3,7],"text":"From another chat's lesson."}]}`
		}
		return fmt.Sprintf("```json\n"+`{"summary":"They want brevity.","corrections":[{"task":5,"about":4},{"task":2,"about":1}],
			"groups":[{"lessons":["5",%s],"text":"Be brief.","gate":{"max_chars":40,"never_tool":"teleport"},"conflicts_with":8}]}`+"\n```", b.lessonIDs())
	})
	s.contains("the report", report, "1 for you to decide", "`Be brief.`", "conflicts with rule 8", "enforce: at most 40 characters.")
	s.chat("approve " + s.proposed(report))
	s.lacks("the room", s.systemIn("study"), "at length")
	s.contains("its catalogue", s.systemIn("study"), "a reflection on each day")
	s.model.Rescript(obeys, standin.Passes)
	s.as("a", `read_entry {"day":"today"}`)
	asks := s.model.Asks(standin.WorkerName, 1)
	s.contains("the reflection", asks[len(asks)-1].Body, "Tasks: 3;", "They want brevity.")

	s.chat("rule team: Keep it short for Acme.")
	instinct := func(text string) func(brief) string {
		return func(b brief) string {
			if len(b.Rules) < 2 {
				return "{}"
			}
			return fmt.Sprintf(`{"groups":[{"rules":[%d,%d],"text":%q}]}`, b.Rules[0].ID, b.Rules[1].ID, text)
		}
	}
	s.lacks("a wording with one chat's name in it", night(instinct("Be brief with Acme.")), "Instinct")
	s.chat("rule team: No jokes.")
	s.contains("one without", night(instinct("Keep answers short.")), "Instinct proposal", "Keep answers short.")
}

func TestReconciliationClosesOnlyWhatCodeAgreesWith(t *testing.T) {
	s := newSite(t, byNight(obeys, func(b brief) string {
		id := func(i int) int { return b.Notes[i].ID }
		return fmt.Sprintf(`{"duplicate_notes":[{"keep":%d,"drop":%d},{"keep":%[1]d,"drop":%[3]d},{"keep":%[1]d,"drop":%[4]d},{"keep":%[1]d,"drop":999}],
			"stale_notes":[{"note":%[5]d,"until":"2020-03-14"},{"note":%[1]d,"until":"2020-03-14"}]}`, id(0), id(2), id(3), id(4), id(5))
	}), standin.Passes).withoutSlack()
	for _, note := range [][2]string{
		{"a", "The club meets in room 5 on Fridays"}, {"a", "the club meets in room ５ on fridays!"}, {"a", "Club meets on Fridays"},
		{"a", "The club meets in room 6 on Fridays"}, {"b", "The club meets in room 5"}, {"a", "Exam on 2020-03-14"}, {"a", "Left out"},
	} {
		s.as(note[0], fmt.Sprintf(`remember {"text":%q}`, note[1]))
	}
	s.exec(`UPDATE notes SET learned_at = 1583000000000, held_from = 1583000000000`)
	s.contains("the report", s.reflect(), "Notes merged or closed: 3.")
	s.await(`SELECT 1 WHERE (SELECT string_agg(text, '|' ORDER BY id) FROM messages WHERE role = 'note' AND text <> '') =
		'The club meets in room 5 on Fridays|The club meets in room 6 on Fridays|The club meets in room 5|Left out'`)
}

func TestAKillAtAnyStepOfReflectionLeavesNoDuplicate(t *testing.T) {
	groups := func(b brief) string {
		return fmt.Sprintf(`{"groups":[{"lessons":[%s],"text":"Be brief."}]}`, b.lessonIDs())
	}
	// Each trigger makes one step's write fail, so the process is killed while it retries that step.
	for _, step := range []string{
		"INSERT ON reflections WHEN new.chat LIKE '%one'", "INSERT ON reflections WHEN new.chat LIKE '%two'", "INSERT ON marks",
		"INSERT ON proposals WHEN new.topic = 'no_call'", "INSERT ON outbox", "UPDATE ON bot_tasks WHEN new.status = 'done'",
	} {
		t.Run(step, func(t *testing.T) {
			s := newSite(t, byNight(fibs, groups), standin.Passes).withoutSlack()
			for _, room := range []string{"one", "two"} {
				s.chat("@reins the tests?\n@reins Too long! the tests?\n@reins Too long!", "--room", room)
			}
			s.write(standin.Break(step))
			killed := s.start("", "reflect")
			killed.log.Await("broken")
			killed.kill()
			s.write(standin.Mend)
			s.contains("the report", s.reflect(), "4 for you to decide")
			s.await(`SELECT 1 WHERE (SELECT count(*) FROM proposals) = 4 AND (SELECT count(*) FROM reflections) = 2
				AND (SELECT count(*) FROM lessons) = 8 AND (SELECT count(*) FROM outbox WHERE chat = 'terminal:dm/owner') = 1`)
		})
	}
}

func TestReflectionKeepsToItsTokensAndWorksWithoutAModel(t *testing.T) {
	s := newSite(t, byNight(fibs, func(brief) string { return "{}" }), standin.Passes)
	s.configure("[memory]\nreflection_tokens = 1700")
	s.withoutSlack()
	for _, room := range []string{"a", "b", "c", "d"} {
		s.chat("@reins hello", "--room", room)
	}
	s.reflect()
	if calls := len(s.model.Asks(standin.WorkerName, 1)) - 4; calls < 1 || calls > 3 {
		t.Errorf("%d calls for four chats", calls)
	}
	s.await(`SELECT 1 WHERE (SELECT count(*) FROM reflections) = 4`)
	s.contains("the owner's figures", s.chat("budget"), "The nightly reflection: ")

	s.chat("@reins the tests?\n@reins the tests now?", "--room", "a")
	s.model.Rescript(func(ask) say { return say{Status: http.StatusUnauthorized} }, standin.Passes)
	s.contains("the report", s.reflect(), "Rule proposal")
}

// BenchmarkReflect is a day of 10,000 tasks in 500 chats, a tenth of them with a lesson.
func BenchmarkReflect(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		s := startSite(b, standin.Always("{}"), standin.Passes).withoutSlack()
		s.chat("hello")
		s.exec(`WITH RECURSIVE n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 10009)
			INSERT INTO bot_tasks (id, kind, lane, chat, direct, thread, sender, sender_name, message_id, request, language, status, at_head, created_at, ready_at, ended_at)
			SELECT i, kind, lane, 't:' || (i % 500), FALSE, '', sender, sender_name, message_id, request, language, status, FALSE, created_at, ready_at, ended_at FROM n, bot_tasks`)
		s.exec(`INSERT INTO lessons (id, chat, task_id, about, message_id, source, topic, text, language, created_at)
			SELECT id + 20000, chat, id, id, 0, 'verifier', 'no_call', 'text', 'en', ended_at FROM bot_tasks WHERE id BETWEEN 10 AND 1009`)
		s.exec(`UPDATE numbers SET last = 40000`)
		b.StartTimer()
		s.contains("the report", s.reflect(), "500 for you to decide", "Tasks: 10001")
	}
}
