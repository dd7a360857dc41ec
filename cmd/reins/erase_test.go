package main

import (
	"fmt"
	"strings"
	"testing"

	"reins/internal/standin"
)

func TestErasingFollowsTextIntoLessonsProposalsAndReports(t *testing.T) {
	const complaint = "That's wrong, my new employer is called Zebracorp"
	for flag, target := range map[string]string{"--member": "terminal:a", "--chat": "study"} {
		t.Run(flag, func(t *testing.T) {
			s := newSite(t, byNight(standin.Always("Fine."), func(b brief) string {
				return fmt.Sprintf(`{"summary":%q,"groups":[{"lessons":[%s],"text":%[1]q}]}`, complaint, b.lessonIDs())
			}), standin.Passes).withoutSlack()
			for range 2 {
				s.as("a", "where do I work?")
				s.as("a", complaint)
			}
			s.contains("the report", s.reflect(), "Zebracorp")
			s.contains("the owner's DM", s.chat("", "--dm")+s.chat("report\nlessons", "--dm"), "Zebracorp")
			s.erases(flag, target, "zebracorp")
		})
	}
}

func TestErasingReachesAcceptanceCriteria(t *testing.T) {
	s := newSite(t, standin.Always("Fine."), standin.Passes).withoutSlack()
	s.as("a", "goal: draft my notice. Done when: it names Zebracorp as my new employer")
	s.equal("the criteria", len(s.trail(1).Brief.Criteria), 1)
	s.erases("--member", "terminal:a", "zebracorp")
}

// hearsFromASubAgent hands a question on with some of the talk, and puts the conclusion in other words.
func hearsFromASubAgent(a ask) say {
	switch isChild, hasResult := strings.Contains(a.Messages[1].Content, "\nchild "), a.Last().Role == "tool"; {
	case isChild && hasResult:
		return say{Text: "A leaves for Zebracorp."}
	case isChild:
		return calls("recall", `{"query":"interviewing"}`)
	case hasResult:
		return say{Text: "Zebracorp is where A goes."}
	case request(a) == "who is leaving?":
		return calls("delegate", `{"tasks":["child check: I am quietly interviewing at Zebracorp"]}`)
	}
	return say{Text: "Fine."}
}

func TestWhatASubAgentLookedUpGoesFromItsParentToo(t *testing.T) {
	s := newSite(t, hearsFromASubAgent, standin.Passes).withoutSlack()
	s.chat("I am quietly interviewing at Zebracorp", "--room", "study", "--as", "a")
	s.contains("the answer", s.as("b", "who is leaving?"), "Zebracorp is where")
	s.as("a", "forget me")
	s.lacks("the talk once A is forgotten", s.layers("--chat", "study")["talk"], "Zebracorp")
	s.erases("--member", "terminal:a", "zebracorp")
}

func TestErasingReachesACommandThatWasTypedInTheConsole(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	v := s.visit(s.run())
	v.post("/room", "in", "group", "as", "guest", "text", "call me on 13800138000")
	v.post("/room", "in", "group", "text", "@reins rule: never give out 13800138000")
	v.post("/room", "text", "rule web:room: do not ring 13800138000")
	s.erases("--member", "web:guest", "13800138000")
	s.contains("the room", v.get("/room?in=group"), "rule: never give out [erased]")
}
