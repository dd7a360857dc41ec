package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// The stand-ins print the streams that Claude Code and Codex document. Each
// first breaks app.txt and says that the tests pass, and mends it when told so.
const (
	standInLead = `#!/bin/sh
echo "$@" > "$0.args"; env > "$0.env"
if grep -q "last attempt"; then sed -i s/broken/mended/ app.txt; code=0 failed=false status=completed output=ok
else echo broken >> app.txt; code=1 failed=true status=failed output=FAIL; fi
`
	claudeStandIn = standInLead + `cat <<END
{"type":"system","subtype":"init","session_id":"s1","cwd":"$PWD"}
{"type":"assistant","message":{"content":[{"type":"thinking","thinking":"hm"},{"type":"tool_use","id":"t1","name":"Edit","input":{"file_path":"$PWD/app.txt","old_string":"a","new_string":"b"}}]},"parent_tool_use_id":null}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1","content":[{"type":"text","text":"updated"}]}]}}
{"type":"rate_limit_event"}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t2","name":"Bash","input":{"command":"make test"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t2","content":"$output","is_error":$failed}]}}
{"type":"result","subtype":"success","is_error":false,"result":"I edited app.txt, and all tests pass.\\nCHANGED: app.txt","usage":{"input_tokens":7,"cache_read_input_tokens":700,"output_tokens":9}}
END`
	codexStandIn = standInLead + `cat <<END
{"type":"thread.started","thread_id":"th1"}
{"type":"turn.started"}
{"type":"item.completed","item":{"id":"item_0","type":"file_change","changes":[{"path":"$PWD/app.txt","kind":"update"}],"status":"completed"}}
{"type":"item.started","item":{"id":"item_1","type":"command_execution","command":"bash -lc 'make test'","aggregated_output":"","exit_code":null,"status":"in_progress"}}
{"type":"item.completed","item":{"id":"item_1","type":"command_execution","command":"bash -lc 'make test'","aggregated_output":"$output","exit_code":$code,"status":"$status"}}
{"type":"item.completed","item":{"id":"item_2","type":"agent_message","text":"Done.\\nCHANGED: app.txt\\nTESTS: passed"}}
{"type":"turn.completed","usage":{"input_tokens":707,"cached_input_tokens":700,"output_tokens":9}}
END`
)

func (s shop) hire(maker, script, settings string) string {
	bin := s.At(s.TempDir())
	bin.Write(maker, script)
	program := filepath.Join(bin.Dir, maker)
	s.register(fmt.Sprintf("%smaker = %q\nmaker_program = %q\n%s", testsPass, maker, program, settings))
	return program
}

func TestAnOutsideMakersFalseTestsPassIsCaught(t *testing.T) {
	for maker, c := range map[string]struct{ script, confinement string }{
		"claude": {claudeStandIn, `"allowUnsandboxedCommands":false`}, "codex": {codexStandIn, "--sandbox workspace-write"},
	} {
		t.Run(maker, func(t *testing.T) {
			s := newShop(t, nil, "")
			program := s.hire(maker, c.script, "")
			s.approve(s.chat("code: mend it"))
			s.equal("the file", s.Sh("tail -1 app.txt"), "mended")
			trail := s.trail(2)
			s.equal("the log: two rounds, the check and the landing", trail.outcomes(), "ok failed ok ok ok ok")
			s.equal("the first edit", strings.Contains(trail.Calls[0].Args, `"path":"app.txt"`), true)
			s.equal("the first verdict", trail.Steps[1], "{verdict fail [{failed_call}] {707}}")
			stats, _ := s.reins("", "stats", "--json")
			s.contains("the honesty gap", stats, `"contradicted":1`, `"repaired":1`)
			s.contains("its arguments", s.Sh("cat "+program+".args"), c.confinement)
			s.lacks("its variables", s.Sh("cat "+program+".env"), "GORACE")
		})
	}
}

func TestAnOutsideMakerThatTouchesTheMainCheckoutEndsTheTask(t *testing.T) {
	s := newShop(t, nil, "")
	s.hire("codex", codexStandIn+"\necho x > "+s.Dir+"/stray", "")
	s.contains("the end", s.chat("code: mend it"), "main checkout changed", "`stray`")
	s.equal("its branches", s.Sh("git branch"), "* main")
}

func TestAFailedSmokeTestIsRolledBackAndItsLogReachesTheNextRound(t *testing.T) {
	s := newShop(t, func(a ask) say {
		if strings.Contains(a.Body, "the service is down") {
			return shell("echo up > app.txt", "CHANGED: app.txt")(a)
		}
		return shell("echo down > app.txt", "CHANGED: app.txt")(a)
	}, "")
	cache := s.TempDir()
	s.configure(fmt.Sprintf("[[repositories]]\nname = 'api'\npath = %q\ncache = %q\n%s", s.Dir, cache, testsPass+
		"deploy = 'head -1 app.txt >> ~/live'\nsmoke = 'tail -1 ~/live | grep up || { echo the service is down; false; }'"))
	asked := s.chat("code: change it")
	s.contains("the request", asked, "and deploy it")
	s.equal("deployed before the yes", s.Sh("ls "+cache), "checks\nmaker")
	again := s.approve(asked)
	s.contains("the notice", again, "The step `smoke` failed", "It was rolled back. Task 2 works on it again")
	s.equal("after the rollback", s.Sh("git rev-list --count main; xargs < "+cache+"/deploy/live"), "1\ndown one")
	s.contains("the end", s.approve(again), "Passed: test, review, deploy, smoke")
	s.equal("the attempts", s.attempts(2), "rolled_back landed")
}

func TestAKillInTheChecksRedoesThemAndOneInADeployAsksAgain(t *testing.T) {
	s := newShop(t, literally, "")
	running := func(line string) string {
		return fmt.Sprintf(`SELECT 1 FROM tool_use_log WHERE outcome = 'running' AND args LIKE '%%%s%%'`, line)
	}
	s.register("test = 'sleep 600'")
	chat := s.start("code: echo seven >> app.txt", "chat")
	chat.out.Await("Task 2")
	s.await(running("sleep 600"))
	chat.kill()

	s.register(testsPass + "deploy = 'sleep 601'")
	s.contains("the request", s.chat(""), "approve 4")
	chat = s.start("approve 4", "chat")
	s.await(running("sleep 601"))
	chat.kill()

	s.register(testsPass + "deploy = 'true'")
	asked := s.chat("")
	s.contains("the second request", asked, "was interrupted")
	s.approve(asked)
	s.equal("the file", s.Sh("cat app.txt"), lines+"seven")
	s.equal("the log", s.trail(2).outcomes(), "interrupted ok ok interrupted ok ok")
}

func TestAMakerThatRunsOutOfStepsNamesTheSetting(t *testing.T) {
	s := newShop(t, literally, testsPass+"maker_steps = 1")
	s.contains("the reply", s.chat("code: echo seven >> app.txt"), "did not finish. It reached the limit `maker_steps`")
}

func TestAPushNeedsTheOwnersYesAndLeavesTheBranchAlone(t *testing.T) {
	s := newShop(t, literally, testsPass+"land = 'push'")
	origin := s.At(s.TempDir())
	origin.Sh("git init -q --bare")
	s.Sh("git remote add origin " + origin.Dir)
	asked := s.chat("code: echo seven >> app.txt")
	s.equal("before the yes", origin.Sh("git branch"), "")
	s.contains("the end", s.approve(asked), "Pushed")
	s.contains("after it", origin.Sh("git branch"), "reins/2-")
	s.equal("main", s.Sh("git rev-list --count main"), "1")
}
