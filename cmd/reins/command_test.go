//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"reins/internal/standin"
)

func TestStopEndsTheWholeTreeAndBalancesTheLedger(t *testing.T) {
	needSandbox(t)
	shared := t.TempDir()
	pipe := filepath.Join(shared, "alive")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	s := newSite(t, func(a ask) say {
		if request(a) != "label the issues" {
			return echoes(a)
		}
		return say{Uses: []use{
			{Tool: "write_file", Args: `{"path":"done.md","content":"x"}`},
			{Tool: "run_command", Args: fmt.Sprintf(`{"command":"(setsid sleep 600 > %s &); sleep 600"}`, pipe)},
			{Tool: "write_file", Args: `{"path":"never.md","content":"x"}`},
		}}
	}, standin.Passes)
	s.configure(fmt.Sprintf("[limits]\nworkers = 1\n[[grants]]\nchat = 'C1'\nwritable_folders = [%q]\n[[permissions]]\ntool = 'run_command'\nverdict = 'allow'", shared))
	s.run()
	thread := s.mention("label the issues").TS
	alive, err := os.Open(pipe) // it returns once the command's child has opened the other end
	s.must(err)
	defer alive.Close()

	s.tell("C1", "UB", thread, standin.Mention+" stop 1")
	s.equal("another member's stop", s.posted(1).Text, "<@UB> You have no task 1 here.")
	s.tell("C2", "UA", "", standin.Mention+" 停车费怎么算")
	s.tell("C1", "UA", thread, "停")
	_, err = alive.Read(make([]byte, 1))
	s.equal("the child's pipe", err, "EOF")
	s.settled()
	s.contains("the ledger", s.postsIn("C1", 3), "已停止任务 1。", "已完成 1 项：保存文件 `done.md`", "中断 1 项，结果未知：运行命令 `", "未开始 1 项：保存文件")
	s.equal("the other task", s.postsIn("C2", 3), "re: 停车费怎么算")
	s.equal("the posts", len(s.settled()), 3)
	s.equal("the outcomes", s.trail(1).outcomes(), "ok interrupted not_run")
}

func TestAStopInAnotherProcessEndsTheModelCall(t *testing.T) {
	hungUp := make(chan struct{})
	s := newSite(t, func(a ask) say {
		defer close(hungUp)
		return a.Hang()
	}, standin.Passes)
	s.run()
	s.mention("think hard")
	s.model.Asks(standin.WorkerName, 1)
	s.equal("the owner's terminal", s.chat("cancel 1"), "reins: Stopped task 1. Nothing had been done.\n")
	<-hungUp
	s.wantPosts("Stopped task 1. Nothing had been done.")
}

func TestTheOwnerRunsTheBotWithoutTheModel(t *testing.T) {
	s := newSite(t, obeys, standin.Passes)
	s.contains("pause", s.chat("pause"), "Paused.")
	s.contains("a request while paused", s.as("a", "one"), "The owner has paused me.")
	s.equal("a second", s.as("b", "two"), "")
	s.contains("its status", s.as("a", "status"), "Task 1 is held.", "Requests left this hour: 29.", "I'm paused.")
	s.contains("the owner meanwhile", s.chat("three\nresume"), "re: three", "Resumed (tasks that were held: 2).")
	s.contains("the room", s.chat("", "--room", "study"), "@a re: one", "@b re: two")

	s.contains("groups", s.chat("groups"), "- 4 `terminal:room/study`: 440")
	s.contains("groups, in a group", s.chat("@reins groups", "--room", "study"), "ask me in a DM")
	s.contains("disable", s.chat("停用 4\n群列表"), "已停用 `terminal:room/study`", "（已停用）")
	s.equal("a disabled room", s.as("a", "unheard"), "")
	s.contains("the owner there", s.chat("@reins hello\n@reins enable", "--room", "study"), "I'm disabled here.", "Enabled")

	s.contains("mute and trust", s.chat("mute @a\ntrust 2\nstatus"), "Muted: `terminal:member/a`", "Trusted: `terminal:member/b`")
	s.equal("a muted member", s.as("a", "four"), "")
	s.contains("their wish to be forgotten", s.chat("mute @d")+s.as("d", "forget me"), "hidden from me")
	s.lacks("a trusted member's status", s.as("b", "status"), "Requests left")
	s.equal("a trusted member's pause", s.as("b", "pause"), "reins: @b Only the owner can do that.\n")
	s.chat("unmute @a")
	s.contains("retry", s.as("a", "重试 1"), "重做任务 1，新任务是 6。", "re: one")
	s.equal("another's retry", s.as("c", "retry 1"), "reins: @c You have no task 1 here.\n")
	s.lacks("a member's help", s.as("a", "help"), "approve")
	s.contains("the owner's help", s.chat("帮助"), "「同意 N」")

	asks := s.model.Asks(standin.WorkerName, 4)
	s.equal("calls to the model", len(asks), 4)
	s.lacks("the last prompt", asks[3].Body, "unheard", "status", "pause")
}

func TestPauseHoldsARunningTask(t *testing.T) {
	s := newSite(t, ask.Hang, standin.Passes)
	s.run()
	s.mention("think hard")
	s.model.Asks(standin.WorkerName, 1)
	s.contains("pause", s.chat("暂停"), "现有 1 个")
	s.model.Rescript(echoes, standin.Passes)
	s.chat("恢复")
	s.wantPosts("re: think hard")
}

func TestAFloodOfCommandsGetsOneNoticeAndThenSilence(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	out := s.chat(strings.Repeat("stop\n", 40), "--as", "a")
	s.equal("answers and notices", []int{strings.Count(out, "nothing running"), strings.Count(out, "limit")}, []int{30, 1})
}
