package main

import (
	"fmt"
	"testing"

	"reins/internal/standin"
)

func TestARuleDemandsNoToolThatTheBotLacks(t *testing.T) {
	s := newSite(t, standin.Always("Fine."), standin.Passes)
	s.lacks("with no search", s.chat("rule: Always search first"), "Code enforces")
	s.equal("the next answer", s.chat("hello"), "reins: Fine.\n")

	s.configure(fmt.Sprintf("[search]\nprovider = 'searxng'\nbase_url = %q", s.model.URL))
	s.contains("with search", s.chat("rule: 回答前先搜索\nhello"), "Code enforces", "broke a rule")
	s.configure("")
	s.equal("once search has gone", s.chat("hello"), "reins: Fine.\n")
}

func TestAnInstinctFromAThousandChatsFitsAPhoneAndSettlesItsTopic(t *testing.T) {
	s := newSite(t, byNight(fibs, func(brief) string { return "{}" }), standin.Passes).withoutSlack()
	s.chat("@reins the tests?\n@reins the tests now?", "--room", "study")
	forStudy := s.proposed(s.reflect())
	s.exec(`WITH RECURSIVE n (i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 1999)
		INSERT INTO bot_rules (id, chat, topic, text, gate, first_number, began_at) SELECT i, 't:' || i, 'no_call', 'Old words.', '{}', 1, 1 FROM n`)
	s.exec(`UPDATE numbers SET last = 2000`)
	report := s.reflect()
	s.contains("the report", report, "1000 rules of different chats (1000, 1001, 1002, 1003, 1004, and 995 more)")
	s.contains("all rules", s.chat("rules"), "There are 970 more.")

	instinct := s.proposed(report)
	s.contains("the room's own proposal", s.chat("approve "+instinct+" "+forStudy), "in force in every chat", forStudy+" was withdrawn")
	s.contains("one group's rules", s.chat("rule study: Be kind.\nrules study"), "- "+instinct+" in every chat: `Call the tool", "only: `Be kind.`")
	s.lacks("a member elsewhere", s.chat("rules study", "--as", "b"), "Be kind")
	s.contains("undo", s.chat("undo "+instinct), "and 988 more")
}

func TestTheOwnerIsToldAGroupsNameBesideItsID(t *testing.T) {
	s := newSite(t, obeys, standin.Passes)
	s.as("a", "hello")
	s.exec(`UPDATE group_chats SET name = 'Study'`)
	s.chat(sends("study", "hello"), "--as", "b")
	const label = "`Study` (`terminal:room/study`)"
	s.contains("the owner's DM", s.chat("rule study: Be kind.\nbudget"), "this message to "+label, "in "+label+" only", "- "+label)
}

func TestNotesThatDifferInASignAreNoCopies(t *testing.T) {
	s := newSite(t, byNight(obeys, func(brief) string { return "{}" }), standin.Passes).withoutSlack()
	for _, note := range []string{"We use C++", "We use C#", "Friday ✅", "Friday ❌", "Store at 5 degrees", "Store at -5 degrees"} {
		s.as("a", fmt.Sprintf(`remember {"text":%q}`, note))
	}
	s.lacks("the report", s.reflect(), "Notes merged")
	s.await(`SELECT 1 WHERE (SELECT count(*) FROM messages WHERE role = 'note' AND text <> '') = 6`)
}

func TestAnInstinctNeedsTwoChatsAndSaysWhatItReplaces(t *testing.T) {
	s := newSite(t, byNight(echoes, func(brief) string { return "{}" }), standin.Passes).withoutSlack()
	s.chat("@reins rule: Be kind.\n@reins rule: No jokes.\n@reins rule all: Be kind.", "--room", "one")
	s.contains("one chat's rule and a global one", s.reflect(), "nothing for you to decide")
	s.chat("@reins rule: Be kind.\n@reins rule: No jokes.", "--room", "two")
	s.contains("two chats' rules", s.reflect(), "1 for you to decide", "`No jokes.`", "It would replace 2, 5.")
	n := s.proposed(s.chat(""))
	s.contains("a rewording with no colon", s.chat("改写"+n+" 别开玩笑"), "「改写 "+n+"：你的说法」")
}
