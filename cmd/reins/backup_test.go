//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"reins/internal/standin"
	"reins/internal/store"
)

// elsewhere is the same bot's site, with a data folder that does not exist yet.
func (s *site) elsewhere() *site {
	other := *s
	other.dir = filepath.Join(s.TempDir(), "data")
	return &other
}

func (s *site) count(query string) (n int) {
	s.Helper()
	db := standin.OpenDB(s, s.dir)
	s.must(db.Read(standin.Context(s), func(tx *store.Tx) (err error) {
		n, _, err = store.One(tx, store.Value[int], query)
		return err
	}))
	s.must(db.Close())
	return n
}

func TestABackupTakenUnderLoadRestoresWholeAndRepeatsNothing(t *testing.T) {
	standin.NeedSQLite(t, "a server is restored into a new database")
	s := newSite(t, func(a ask) say {
		if a.Last().Role == "tool" {
			return say{Text: "ok"}
		}
		return say{Uses: []use{{Tool: "write_file", Args: fmt.Sprintf(`{"path":"%s.md","content":"kept"}`, request(a))}}}
	}, standin.Passes)
	s.configure("[limits]\nmember_tasks_per_hour = 100_000")
	bot := s.run()
	s.mention("first")
	s.wantPosts("ok")

	file := filepath.Join(t.TempDir(), "reins.tar.gz")
	backup, asked := s.start("", "backup", file), 1
	var ended atomic.Bool
	go func() {
		_ = backup.wait() // checked below
		ended.Store(true)
	}()
	for ; !ended.Load(); asked++ {
		s.tell(fmt.Sprint("C", 1+asked), fmt.Sprint("U", asked), "", fmt.Sprint(standin.Mention, " n", asked))
	}
	s.must(backup.wait())
	s.equal("the answers", len(s.settled()), asked)
	s.contains("a restore beside a bot", s.refused("restore", file, "--force"), "reins is running")
	bot.kill()

	restored := s.elsewhere()
	restored.reins("", "restore", file)
	s.equal("requests without a task", restored.count(`SELECT count(*) FROM messages m WHERE role = 'request' AND NOT EXISTS (SELECT 1 FROM bot_tasks WHERE message_id = m.id)`), 0)
	s.equal("ended tasks without a reply", restored.count(`SELECT count(*) FROM bot_tasks t WHERE ended_at > 0 AND NOT EXISTS (SELECT 1 FROM outbox WHERE task_id = t.id)`), 0)
	files, _ := filepath.Glob(filepath.Join(restored.dir, "workspaces", "*", "*", "*.md"))
	if written := restored.count(`SELECT count(*) FROM tool_use_log WHERE outcome = 'ok'`); written == 0 || len(files) < written {
		t.Errorf("%d files for %d writes", len(files), written)
	}
	restored.run()
	restored.mention("last")
	restored.await(`SELECT 1 FROM bot_tasks WHERE request = 'last' AND status = 'done' AND NOT EXISTS (SELECT 1 FROM outbox WHERE ended_at = 0)`)
	s.equal("the answers", len(s.slack.Posts(0)), asked+1)
}

func TestARestoredTaskWaitsForTheOwnerUnlessTheBotWasMoved(t *testing.T) {
	standin.NeedSQLite(t, "a server is restored into a new database")
	s := newSite(t, ask.Hang, standin.Passes)
	bot := s.run()
	s.mention("hello")
	bot.kill()
	s.model.Rescript(echoes, standin.Passes)
	packed, _ := s.reins("", "backup", "-")

	restored := s.elsewhere()
	out, _ := restored.reins(packed, "restore", "-")
	s.contains("the report", out, "may have been done since: 1")
	s.equal("the task", restored.trail(1).Status, "waiting")
	restored.chat("resume\n")
	bot = restored.run()
	restored.wantPosts("re: hello")
	bot.kill()

	moved := s.elsewhere()
	moved.reins(packed, "restore", "-", "--moved")
	moved.run()
	moved.wantPosts("re: hello", "re: hello")
}

func TestARestoreOverwritesOnlyWhenAskedAndOnlyWithAWholeBackup(t *testing.T) {
	standin.NeedSQLite(t, "a server is restored into a new database")
	s := newSite(t, echoes, standin.Passes)
	s.chat("one\n")
	file, cut := filepath.Join(s.dir, "b.tar.gz"), filepath.Join(t.TempDir(), "cut")
	s.reins("", "backup", file)
	s.contains("a backup over the settings", s.refused("backup", filepath.Join(s.dir, "reins.toml")), "is not a backup")
	s.chat("two\n")
	packed, err := os.ReadFile(file)
	s.must(err)
	s.must(os.WriteFile(cut, packed[:len(packed)-3], 0o600))

	s.contains("unasked", s.refused("restore", file), "--force")
	s.contains("cut short", s.refused("restore", cut, "--force"), "cut short")
	nowhere := s.elsewhere()
	nowhere.refused("restore", cut)
	s.equal("the folder of a failed restore", store.ExistsIn(nowhere.dir), false)
	s.equal("the tasks", s.count(`SELECT count(*) FROM bot_tasks`), 2)

	out, _ := s.reins("", "restore", file, "--force")
	s.equal("the tasks", s.count(`SELECT count(*) FROM bot_tasks`), 1)
	aside, _ := filepath.Glob(filepath.Join(s.dir, "replaced-*"))
	s.contains("the report", out, strings.Join(aside, ""))
	old := *s
	old.dir = aside[0]
	s.equal("the tasks put aside", old.count(`SELECT count(*) FROM bot_tasks`), 2)
	info, err := os.Stat(file)
	s.must(err)
	s.equal("the backup's mode", info.Mode(), "-rw-------")
}
