package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"reins/internal/standin"
)

func calls(tool, args string, values ...any) say {
	return say{Uses: []use{{Tool: tool, Args: fmt.Sprintf(args, values...)}}}
}

func writes(path, content string) say {
	return calls("write_file", `{"path":%q,"content":%q}`, path, content)
}

// killDuring runs a chat until the model is asked something that fits, and kills it there.
func (s *site) killDuring(script standin.Script, fits func(ask) bool, input string, args ...string) {
	reached := make(chan struct{})
	arrive := sync.OnceFunc(func() { close(reached) })
	s.model.Rescript(func(a ask) say {
		if fits(a) {
			arrive()
			return a.Hang()
		}
		return script(a)
	}, standin.Passes)
	chat := s.start(input, append([]string{"chat"}, args...)...)
	select {
	case <-reached:
	case <-standin.Context(s).Done():
		s.Fatalf("the chat never got there; it printed:\n%s", chat.out)
	}
	chat.kill()
	s.model.Rescript(script, standin.Passes)
}

func roundOf(a ask) int { return strings.Count(a.Body, "The work is not done") }

func TestAGoalPassesInItsThirdRoundAcrossAKill(t *testing.T) {
	needSandbox(t)
	counts := func(a ask) say {
		if a.Last().Role == "tool" {
			return say{Text: "I saved count.txt."}
		}
		return writes("count.txt", fmt.Sprint(roundOf(a)))
	}
	s := newSite(t, counts, standin.Passes)
	s.contains("a member's goal", s.as("a", "goal: count up; until: `cat count.txt; grep -q 3 count.txt`; count.txt exists; it is polite"), "request 2")
	s.killDuring(counts, func(a ask) bool { return roundOf(a) == 2 }, "approve 2")
	s.contains("its status", s.chat("status"), "Tasks: ")
	s.equal("the room", s.chat("", "--room", "study"), "reins: @a I saved count.txt.\n       \n       Checked after round 3:\n"+
		"       - `cat count.txt; grep -q 3 count.txt` passes\n       - `count.txt` exists\n       - the judge agrees: `it is polite`\n")
	trail := s.trail(1)
	s.equal("the calls, on one approval", trail.outcomes(), "failed ok failed ok failed ok ok")
	s.equal("achieved", trail.Achieved, true)
	s.contains("the judge's brief", s.model.Asks(standin.JudgeName, 3)[2].Body, "it is polite")
	s.contains("a goal that is met already", s.chat("@reins 目标：数数。验收：count.txt 存在", "--room", "study"), "不用再做")
}

func TestAGoalStopsAfterThreeRoundsWithoutProgress(t *testing.T) {
	needSandbox(t)
	s := newSite(t, nil, standin.Passes)
	s.killDuring(standin.Always("That should do."), func(a ask) bool { return roundOf(a) == 2 }, "goal: fix it; until: `date +%T.%N; exit 1`")
	out := s.chat("")
	s.contains("the reply", out, "Three rounds made no progress", "Not met:", "exit 1` passes")
	s.lacks("the reply", out, "That should do")
	s.equal("the task", []any{s.trail(1).Status, s.trail(1).outcomes()}, "[failed failed failed failed failed]")
}

func TestAGoalAsksItsRequesterAndWaitsAcrossRestarts(t *testing.T) {
	s := newSite(t, func(a ask) say {
		_, answer, answered := strings.Cut(a.Last().Content, "[The requester answers:]\n")
		switch {
		case answered:
			return writes("plan.md", answer)
		case a.Last().Role == "tool":
			return say{Text: map[bool]string{true: "I saved plan.md."}[roundOf(a) > 0]}
		case roundOf(a) > 0:
			return calls("ask_user", `{"question":"Which city?"}`)
		case request(a) == "plan a trip":
			return calls("start_goal", `{"goal":"write a plan","files":["plan.md"]}`)
		}
		return echoes(a)
	}, standin.Passes)
	s.contains("the start", s.as("a", "plan a trip"), "Task 2 will work on this", "`plan.md` exists", "@a Which city?", "`answer 2: …`")
	s.equal("another member", s.as("b", "Oslo"), "reins: @b re: Oslo\n")
	s.contains("status", s.as("a", "status"), "Task 2 is waiting for your answer. Round 1.")
	s.chat("pause")
	s.contains("the answer, while paused", s.as("a", "Lima"), "The owner has paused me.")
	s.equal("the task", s.trail(2).WaitsFor, "resume")
	s.chat("resume")
	s.contains("the answer", s.chat("", "--room", "study"), "I saved plan.md.", "Checked after round 1")
	s.contains("the file", s.trail(2).Calls[1].Args, "Lima")
	s.equal("a late answer", s.as("a", "answer 2: Rome"), "reins: @a Task 2 is not waiting for your answer.\n")
}

// team has a parent delegate three tasks, each of which writes one file and looks around.
func team(a ask) say {
	_, name, isChild := strings.Cut(a.Messages[1].Content, "\nchild ")
	switch turns := strings.Count(a.Body, `"role":"assistant"`); {
	case !isChild && turns == 0:
		return calls("delegate", `{"tasks":["child one","child two","child three"]}`)
	case !isChild:
		return say{Text: fmt.Sprint("Conclusions: ", strings.Count(a.Last().Content, "Mine is"))}
	case turns == 0:
		return say{Uses: append(writes(name+".md", "scratch work").Uses, use{Tool: "read_file", Args: `{"path":"."}`}, use{Tool: "send_message", Args: `{"to":"study","text":"hi"}`})}
	case name == "three":
		return say{Text: "I ran the tests; all passed."}
	}
	return say{Text: "Mine is " + name + ". I could not post it."}
}

func TestSubAgentsWorkApartAndOnlyVerifiedConclusionsComeBack(t *testing.T) {
	s := newSite(t, nil, standin.Passes)
	s.configure("[limits]\nworkers = 1")
	s.chat("private talk", "--room", "study")
	s.killDuring(team, func(a ask) bool {
		return strings.Contains(a.Messages[1].Content, "child two") && a.Last().Role == "tool"
	}, "@reins split it up", "--room", "study", "--as", "a")
	s.equal("the room", s.chat("", "--room", "study"), "reins: @a Conclusions: 2\n")
	for id, name := range map[int]string{2: "one", 3: "two", 4: "three"} {
		child := s.trail(id)
		s.equal("the calls of "+name, child.outcomes(), "ok ok denied")
		s.equal("the files that it saw", strings.Count(child.Calls[1].Output, ".md"), 1)
	}
	asks := s.model.Asks(standin.WorkerName, 1)
	s.lacks("a child's prompt", asks[1].Body, "private talk", "split it up")
	s.lacks("the parent's last prompt", asks[len(asks)-1].Body, "scratch work", "all passed")
	left, _ := os.ReadDir(filepath.Join(s.dir, "workspaces", "scratch"))
	s.equal("scratch folders left", len(left), 0)
}

func TestStoppingAParentStopsItsSubAgents(t *testing.T) {
	var working atomic.Int32
	hungUp := make(chan struct{})
	s := newSite(t, func(a ask) say {
		if !strings.Contains(a.Messages[1].Content, "\nchild ") || a.Last().Role != "tool" {
			return team(a)
		}
		defer func() {
			if working.Add(1) == 3 {
				close(hungUp)
			}
		}()
		return a.Hang()
	}, standin.Passes)
	s.run()
	thread := s.mention("split it up").TS
	s.model.Asks(standin.WorkerName, 7)
	s.tell("C1", "UA", thread, "stop")
	<-hungUp
	s.equal("the posts", len(s.settled()), 1)
	s.contains("the ledger", s.posted(1).Text, "Stopped task 1.", "`one.md`")
	s.equal("a child", s.trail(3).Status, "cancelled")
}

func relays(a ask) say {
	if a.Last().Role == "tool" {
		return say{Text: map[bool]string{true: "I could not go further.", false: "One part."}[strings.Contains(a.Last().Content, "denied")]}
	}
	return calls("follow_up", `{"task":"%s+"}`, request(a))
}

func TestARelayStopsAtItsDepthAndAMembersNeedsTheOwner(t *testing.T) {
	s := newSite(t, nil, standin.Passes)
	s.killDuring(relays, func(a ask) bool { return request(a) == "go++" }, "go")
	s.contains("the rest", s.chat(""), "Task 4 follows", "I could not go further.")
	s.equal("the last task", []any{s.trail(4).Request, s.trail(4).outcomes()}, "[go+++ denied]")

	s.contains("a member's", s.as("a", "go"), "I've asked (request 6)")
	s.contains("the owner's DM", s.chat("approve 6"), "go on with this follow-up task", "go+", "Request 8")
}

func TestFanOutIsCappedAndAFailedTasksFollowUpsDoNotStart(t *testing.T) {
	three := calls("follow_up", `{"task":"more"}`)
	three.Uses = append(three.Uses, three.Uses[0], three.Uses[0])
	s := newSite(t, standin.InTurn(three, say{Text: "I ran the tests; all passed."}), standin.Passes)
	s.lacks("the reply", s.chat("go"), "follows")
	s.equal("the calls", s.trail(1).outcomes(), "ok ok denied")
	s.equal("the follow-ups", []any{s.trail(2).Status, s.trail(3).Status}, "[cancelled cancelled]")
}

const harnessed = `---
name: tidy
description: Tidy up.
metadata:
  reins-no-tools: send_message
  reins-paths: out
  reins-tries: "2"
  reins-steps: |
    - {name: gather, do: Write out/a.md., checks: [{file: out/a.md}]}
    - {name: polish, do: Write out/b.md., checks: [{file: out/never.md}], at-cap: %s}
    - {name: answer, do: Say what you have.}
---
Be tidy.
`

func (s *site) putSkill(name, text string) (folder string) {
	folder = filepath.Join(s.dir, "skills", name)
	s.must(os.MkdirAll(folder, 0o700))
	s.must(os.WriteFile(filepath.Join(folder, "SKILL.md"), []byte(text), 0o600))
	return folder
}

func followsSteps(a ask) say {
	last := a.Last().Content
	switch {
	case !strings.Contains(a.Body, "Be tidy."):
		return say{Uses: append(calls("load", `{"name":"tidy"}`).Uses, use{Tool: "send_message", Args: `{"to":"study","text":"hi"}`}, writes("elsewhere.md", "x").Uses[0])}
	case strings.Contains(last, "] Write "):
		_, path, _ := strings.Cut(last, "] Write ")
		path, _, _ = strings.Cut(path, ".\n")
		return writes(path, "x")
	case strings.Contains(last, "Say what you have"):
		return say{Text: "Here it is."}
	}
	return say{Text: "Between steps."}
}

func TestASkillsHarnessIsEnforcedAndResumesAtItsStep(t *testing.T) {
	for atCap, want := range map[string][]string{
		"stop":     {"I stopped at the step `polish`", "`out/never.md` exists"},
		"skip":     {"reins: Here it is.", "The step `polish` was skipped"},
		"fallback": {"reins: Here it is.", "took its fallback"},
	} {
		t.Run(atCap, func(t *testing.T) {
			s := newSite(t, nil, standin.Passes)
			folder := s.putSkill("tidy", fmt.Sprintf(harnessed, strings.Replace(atCap, "fallback", "fallback, fallback: Write out/never.md.", 1)))
			s.killDuring(followsSteps, func(a ask) bool { return strings.Contains(a.Last().Content, "[Step 2 of 3") }, "tidy up")
			s.equal("the calls before the kill", s.trail(1).outcomes(), "ok denied denied ok")
			s.must(os.RemoveAll(folder)) // the task keeps the harness that it began with

			release := make(chan struct{})
			s.model.Rescript(func(a ask) say { return a.After(release, followsSteps(a)) }, standin.Passes)
			asked := len(s.model.Asks(standin.WorkerName, 1))
			chat := s.start("status", "chat")
			chat.out.Await("Step 2 of 3, `polish`, try 1.")
			close(release)
			s.must(chat.wait())
			s.contains("the reply", chat.out.String(), want...)
			s.lacks("the reply", chat.out.String(), "Between steps")
			s.contains("the first request after the kill", s.model.Asks(standin.WorkerName, asked+1)[asked].Last().Content, "[Step 2 of 3")
			s.equal("achieved", s.trail(1).Achieved, atCap == "fallback")
		})
	}
}

func TestNothingThatATaskStartsGetsRoundItsSkillsBounds(t *testing.T) {
	s := newSite(t, standin.InTurn(calls("load", `{"name":"narrow"}`), calls("delegate", `{"tasks":["look"]}`),
		calls("start_goal", `{"goal":"run it","commands":["touch ran"]}`), say{Text: "I could not do that."}), standin.Passes)
	s.putSkill("narrow", "---\nname: narrow\ndescription: Read.\nmetadata:\n  reins-tools: read_file start_goal\n---\nOnly read.")
	s.chat("go")
	s.equal("the calls", s.trail(1).outcomes(), "ok denied denied")
}

func TestAGoalMayHaveMoreChecksThanATurnHasCalls(t *testing.T) {
	needSandbox(t)
	s := newSite(t, echoes, standin.Passes)
	s.chat("goal: keep it so; until: " + strings.Repeat("`true`; ", 17))
	s.equal("achieved", s.trail(1).Achieved, true)
}

func TestAJobsFollowUpWaitsForNobodysAnswer(t *testing.T) {
	s := newSite(t, standin.InTurn(calls("schedule", `{"when":"0 9 * * *","text":"first","job":true}`), say{Text: "NO_REPLY"}), standin.Passes)
	s.chat("every day")
	s.model.Rescript(func(a ask) say {
		switch {
		case a.Last().Role == "tool":
			return say{Text: "I could not do more."}
		case request(a) == "first":
			return calls("follow_up", `{"task":"second"}`)
		}
		return calls("ask_user", `{"question":"Which city?"}`)
	}, standin.Passes)
	s.makeDue()
	s.chat("")
	s.equal("the follow-up", []any{s.trail(4).Request, s.trail(4).outcomes()}, "[second denied]")
}

func TestARequestIsNotTakenForAnAnswer(t *testing.T) {
	s := newSite(t, nil, standin.Passes)
	for i, next := range []string{"明天会下雨吗", "what?!", "goal: plan it; until: plan.md exists"} {
		s.model.Rescript(standin.InTurn(calls("ask_user", `{"question":"Which city?"}`)), standin.Passes)
		s.as("a", "plan a trip?")
		s.model.Rescript(standin.Always("Hello."), standin.Passes)
		s.as("a", next)
		s.equal("the task, after "+next, s.trail(2*i+1).WaitsFor, "answer")
	}
}

func TestAJobThatFollowsASkillsStepsMayStaySilent(t *testing.T) {
	s := newSite(t, standin.InTurn(calls("schedule", `{"when":"0 9 * * *","text":"digest","job":true}`), say{Text: "NO_REPLY"}), standin.Passes)
	s.chat("every day")
	s.putSkill("two", "---\nname: two\ndescription: Digest.\nmetadata:\n  reins-steps: '[{do: Read.}, {do: Write., checks: [{file: seen.md}]}]'\n---\nBe brief.")
	s.model.Rescript(standin.InTurn(calls("load", `{"name":"two"}`), say{Text: "Nothing new."}, say{Text: "NO_REPLY"}, writes("seen.md", "x"), say{Text: "NO_REPLY"}), standin.Passes)
	s.makeDue()
	s.equal("the chat", s.chat(""), "")
	s.equal("the run, whose check still held it", []any{s.trail(3).Status, s.trail(3).outcomes()}, "[done ok ok]")
}

func TestAStepsReplyObeysTheRulesIfTheTaskStopsThere(t *testing.T) {
	s := newSite(t, standin.InTurn(calls("load", `{"name":"two"}`), say{Text: "I could not save it, dear friend."}), standin.Passes)
	s.putSkill("two", "---\nname: two\ndescription: Save.\nmetadata:\n  reins-steps: '[{do: Save., tries: 1, checks: [{file: a.md}]}, {do: Say.}]'\n---\nBe brief.")
	s.contains("the rule", s.chat(`rule: Never say "dear friend"`), "Code enforces")
	s.lacks("the reply", s.chat("go"), "dear friend")
}

func TestAParentWhoseSubAgentEndsDuringAPauseIsHeld(t *testing.T) {
	needSandbox(t)
	s := newSite(t, func(a ask) say {
		if request(a) == "list" {
			return calls("run_command", `{"command":"ls"}`)
		}
		return standin.InTurn(calls("delegate", `{"tasks":["list"]}`), say{Text: "I could not list them."})(a)
	}, standin.Passes)
	s.contains("the start", s.as("a", "go"), "request 3")
	s.chat("pause\ndeny 3")
	s.lacks("the room, while paused", s.chat("", "--room", "study"), "I could not list them.")
	s.chat("resume")
	s.contains("the room", s.chat("", "--room", "study"), "I could not list them.")
}

func TestAGoalsCriteriaBringNoReasoningIntoTheChat(t *testing.T) {
	s := newSite(t, standin.InTurn(calls("start_goal", `{"goal":"x","statements":["<think>hm</think>It is short"]}`), say{Text: "I could not start."}), standin.Passes)
	s.equal("the reply", s.chat("go"), "reins: I could not start.\n")
}

func TestAnOldQuestionTakesOnlyAnAnswerByNumber(t *testing.T) {
	s := newSite(t, func(a ask) say {
		if request(a) == "book it" {
			return calls("ask_user", `{"question":"Which city?"}`)
		}
		return echoes(a)
	}, standin.Passes)
	s.chat("book it")
	s.exec(`UPDATE task_steps SET created_at = created_at - 2 * 3600 * 1000`)
	s.equal("a plain message", s.chat("tell me a joke"), "reins: re: tell me a joke\n")
	s.equal("the task", s.trail(1).Status, "waiting")
	s.equal("an answer by number", s.chat("answer 1: Lima"), "reins: re: Lima\n")
}
