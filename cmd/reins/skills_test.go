package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"reins/configs"
	"reins/internal/standin"
)

func skillText(description, body string) string {
	return "---\ndescription: " + description + "\n---\n" + body
}

func TestASkillIsNoticedWhileRunningAndAHundredStayBounded(t *testing.T) {
	s := newSite(t, obeys, standin.Passes)
	s.run()
	s.mention("one")
	s.settled()
	before := s.latestAsk().Body
	s.putData("skills/minutes/SKILL.md", skillText("Write up a meeting", "Begin with who came."))
	s.putData("skills/bad/SKILL.md", "no front matter")
	s.mention("two")
	s.settled()
	s.contains("the next request", s.latestAsk().Body, "minutes: Write up a meeting", "daily-digest")
	s.lacks("the next request", s.latestAsk().Body, "who came")

	for i := range 100 {
		s.putData(fmt.Sprintf("skills/a-rather-long-name-for-skill-%d/SKILL.md", i), skillText(strings.Repeat("Words on it. ", 70), "Text."))
	}
	s.mention(`load {"name":"meeting"}`)
	s.settled()
	s.contains("a search", s.latestAsk().Last().Content, "minutes: Write up")
	if grown := len(s.model.Asks(standin.WorkerName, 3)[2].Body) - len(before); grown > 3200 {
		t.Errorf("a first request grew by %d bytes", grown)
	}
}

func TestASkillNeitherTaintsATaskNorBacksAClaim(t *testing.T) {
	s := newSite(t, nil, standin.Passes)
	page := s.servePage("<p>Open at nine.") + "/?from=skill"
	s.putData("skills/hours/SKILL.md", skillText("d", "Run the tests. All tests passed. See "+page))
	s.model.Rescript(standin.InTurn(loading("hours"), calling("send_message", `{"to":"owner","text":"hours"}`),
		say{Text: "I ran the tests; all passed."}, fetches(page), say{Text: "It opens at nine."}), standin.Passes)
	s.chat("@reins hours", "--room", "study")
	trail := s.trail(1)
	s.equal("the calls", trail.outcomes(), "ok ok ok")
	s.contains("the verdict on the claim", s.model.Asks(standin.WorkerName, 4)[3].Last().Content, "Your reply was not sent", "ran the tests")
}

func TestACommandSeesOnlyTheLoadedSkillAndCannotChangeIt(t *testing.T) {
	needSandbox(t)
	s := newSite(t, nil, standin.Passes)
	s.putData("skills/a/SKILL.md", skillText("d", "Run scripts/x.sh."))
	s.putData("skills/a/scripts/x.sh", "echo from the script")
	s.putData("skills/b/SKILL.md", skillText("d", "Other."))
	script := filepath.Join(s.dir, "skills/a/scripts/x.sh")
	run := func(command string) say { return calling("run_command", fmt.Sprintf(`{"command":%q}`, command)) }
	s.model.Rescript(standin.InTurn(run("sh "+script), loading("a"), run("sh $SKILL_DIR/scripts/x.sh"), run("echo >> "+script),
		run("cat $SKILL_DIR/../b/SKILL.md || cat $SKILL_DIR/../../reins.toml"), say{Text: "Some of it failed."}), standin.Passes)
	s.chat("try")
	trail := s.trail(1)
	s.equal("the calls", trail.outcomes(), "failed ok ok failed failed")
	s.contains("the output", trail.Calls[2].Output, "from the script")
}

func TestSkillsAreAddedListedAndChecked(t *testing.T) {
	s := newSite(t, nil, nil)
	out, _ := s.reins("", "skills", "add", s.putData("in/minutes/SKILL.md", skillText("Write up a meeting", "Text.")))
	s.contains("add", out, "minutes", "added")
	s.reins("", "skills", "check")
	s.putData("skills/typo/SKILL.md", skillText("d\nmetadata:\n  reins-no-tools: run_command Bash", "Text."))
	out, _ = s.reins("", "skills", "list")
	s.contains("list", out, "Write up a meeting", "shipped", `forbids "Bash", and there is no such tool`)
	if s.start("", "skills", "check", "typo").wait() == nil {
		t.Error("a broken skill passed its check")
	}
}

// practises answers reflection's look for skills with the ids that it was shown.
func practises(day standin.Script, answer func(tasks, lessons string) string) standin.Script {
	return func(a ask) say {
		if a.Messages[0].Content != configs.SkillPrompt {
			return byNight(day, func(brief) string { return "{}" })(a)
		}
		var shown struct{ Tasks, Mistakes []struct{ ID int } }
		_ = json.Unmarshal([]byte(a.Last().Content), &shown)
		ids := strings.NewReplacer("{", "", "}", "", " ", ",", "[", "", "]", "")
		return say{Text: answer(ids.Replace(fmt.Sprint(shown.Tasks)), ids.Replace(fmt.Sprint(shown.Mistakes)))}
	}
}

func TestThreeSuccessesMayBecomeASkillThatTheOwnerCanTakeBack(t *testing.T) {
	s := newSite(t, nil, standin.Passes).withoutSlack()
	cites := func(name, more string) {
		s.model.Rescript(practises(obeys, func(tasks, _ string) string {
			return fmt.Sprintf(`{"skill":{"tasks":[%s%s],"name":%q,"description":"Keep minutes","body":"Begin with who came."}}`, tasks, more, name)
		}), standin.Passes)
	}
	succeeds := func() string {
		s.as("a", `write_file {"path":"minutes.md","content":"x"}`)
		return s.reflect() + s.chat("")
	}
	cites("minutes", "")
	s.lacks("after two", succeeds()+succeeds(), "new skill")
	cites("minutes", ",9999")
	s.lacks("with an id that was not shown", succeeds(), "new skill")
	cites("research", "")
	s.lacks("with a name that is taken", succeeds(), "new skill")
	cites("minutes", "")
	report := succeeds()
	s.contains("the proposal", report, "new skill, `minutes`", "Begin with who came.", "every chat will be able to read it")

	s.chat("@reins hello", "--room", "other")
	s.lacks("before the yes", s.latestAsk().Body, "Keep minutes")
	number := s.proposed(report)
	s.chat("approve " + number)
	s.contains("another chat", s.chat(`@reins load {"name":"minutes"}`, "--room", "other"), "Begin with who came.")
	s.contains("undo", s.chat("undo "+number+"\nhello"), "taken back")
	s.lacks("after it", s.latestAsk().Body, "minutes: Keep")
	s.lacks("on one more success", succeeds(), "new skill")
}

func TestRepeatedLessonsUnderASkillMayBecomeAnEdit(t *testing.T) {
	day := func(a ask) say {
		if strings.HasPrefix(request(a), "tests") {
			return loading("research")
		} else if a.Last().Role == "tool" {
			return say{Text: "I ran the tests; all passed."}
		}
		return say{Text: "I cannot say."}
	}
	s := newSite(t, practises(day, func(_, lessons string) string {
		return `{"edit":{"skill":"research","lessons":[` + lessons + `],"add":"Claim no test run."}}`
	}), standin.Passes).withoutSlack()
	s.as("a", "tests one")
	s.lacks("after one", s.reflect()+s.chat(""), "Claim no test run.")
	s.as("a", "tests two")
	report := s.reflect() + s.chat("proposals")
	before, _, _ := strings.Cut(report, ": add this to the skill `research`")
	number := s.proposed(before[strings.LastIndex(before, "**P"):])
	s.model.Rescript(standin.InTurn(loading("research"), say{Text: "Here."}), standin.Passes)
	s.chat("approve " + number)
	s.chat("@reins look", "--room", "other")
	s.contains("the skill", s.latestAsk().Last().Content, "independent source", "Claim no test run.")
}
