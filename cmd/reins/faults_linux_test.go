package main

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"reins/internal/standin"
	"reins/internal/store"
)

// limitFiles keeps a process from writing past a size in any file, as a full disk would.
func (s *site) limitFiles(p *process, size uint64) {
	s.must(unix.Prlimit(p.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
}

func TestADiskThatTakesNoWritesIsWaitedOut(t *testing.T) {
	standin.NeedSQLite(t, "the database is on the bot's disk")
	release := make(chan struct{})
	s := newSite(t, func(a ask) say { return a.After(release, echoes(a)) }, standin.Passes)
	bot := s.run()
	s.mention("one")
	s.model.Asks(standin.WorkerName, 1)

	s.limitFiles(bot, 0)
	close(release)
	unheard := s.slack.Say(said{Channel: "C1", User: "UB", Text: standin.Mention + " two"})
	bot.log.Await("not acknowledging")
	s.contains("the log", bot.log.String(), "check the disk's free space")
	s.equal("acknowledged", s.slack.IsAcked(unheard), false)
	s.contains("the health", s.probe(bot, "/healthz"), "503 ")
	s.contains("the metrics", s.probe(bot, "/metrics"), "reins_database_up 0")
	s.must(bot.Process.Signal(syscall.SIGHUP))
	bot.log.Await("the settings were not reloaded")
	s.equal("posts meanwhile", len(s.slack.Posts(0)), 0)
	s.lacks("the log", bot.log.String(), "takes writes again")

	s.limitFiles(bot, unix.RLIM_INFINITY)
	s.slack.Posts(1)
	s.slack.Acked(s.slack.Redeliver(unheard))
	s.wantPosts("re: one", "re: two")
	s.equal("the health", s.probe(bot, "/healthz"), "200 ok")
	s.equal("the worker's turns", s.modelCalls(), 2)
}

// This takes the 10 seconds for which a write waits. Package bot has a quick test that does not.
func BenchmarkFaultOfALockedDatabase(b *testing.B) {
	standin.NeedSQLite(b, "the database is a file")
	for b.Loop() {
		s := startSite(b, echoes, standin.Passes)
		bot := s.runSettled()
		var unheard standin.Event
		s.must(standin.OpenDB(s, s.dir).Write(s.Context(), func(*store.Tx) error {
			unheard = s.slack.Say(said{Channel: "DA", User: "UA", Text: "one"})
			bot.log.Await("not acknowledging")
			s.contains("the log", bot.log.String(), "another program has kept the database locked")
			s.contains("the health", s.probe(bot, "/healthz"), "503 ")
			s.equal("acknowledged", s.slack.IsAcked(unheard), false)
			return nil
		}))
		s.slack.Acked(s.slack.Redeliver(unheard))
		s.wantPosts("re: one")
		s.equal("the health", s.probe(bot, "/healthz"), "200 ok")
		bot.kill()
	}
}

func TestADamagedDatabaseIsNamedAndABackupReplacesIt(t *testing.T) {
	standin.NeedSQLite(t, "the database is a file")
	s := newSite(t, echoes, standin.Passes)
	s.chat("one\n")
	path, backup := filepath.Join(s.dir, "reins.db"), filepath.Join(t.TempDir(), "backup")
	s.reins("", "backup", backup)
	good, err := os.ReadFile(path)
	s.must(err)
	page := s.count(`SELECT rootpage FROM sqlite_schema WHERE name = 'task_steps'`)
	oneTable := bytes.Clone(good)
	clear(oneTable[(page-1)*4096:][:4096])

	for _, content := range [][]byte{nil, good[:len(good)/2], append([]byte("not a database"), good...)} {
		s.must(os.WriteFile(path, content, 0o600))
		s.contains("the refusal", s.refused("run"), "reins restore FILE --force")
	}
	s.must(os.WriteFile(path, oneTable, 0o600))
	bot := s.run()
	s.mention("two")
	bot.log.Await("the database is damaged")
	s.contains("the health", s.probe(bot, "/healthz"), "503 ")
	bot.kill()

	s.reins("", "restore", backup, "--force")
	s.equal("the answer", s.chat("three\n"), "reins: re: three\n")
	s.equal("the first request", s.trail(1).Request, "one")
}

func TestAProviderThatHangsIsGivenUpOnAndTriedAgain(t *testing.T) {
	s := newSite(t, ask.Hang, standin.Passes)
	s.configure("[limits]\ntask_seconds = 2")
	s.editSettings("[model]", "[model]\ntimeout_seconds = 1")
	bot := s.run()
	s.tell("DA", "UA", "", "hello")
	bot.log.Await("the model went silent")
	s.contains("the health", s.probe(bot, "/healthz"), "200 ")
	s.await(`SELECT 1 FROM bot_tasks WHERE status = 'failed'`)
	s.model.Rescript(echoes, standin.Passes)
	s.tell("DA", "UA", "", "retry")
	var posts string
	for _, post := range s.settled() {
		posts += post.Text + "\n"
	}
	s.contains("the posts", posts, "I ran out of time before I had an answer. (task 1)", "no answers from the model", "re: hello")
}
