//go:build unix

package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/internal/standin"
	"reins/internal/store"
	"reins/selfmodify/backup"
)

const (
	readsNotes  = `read_file {"path":"notes.md"}`
	writesNotes = `write_file {"path":"notes.md","content":"the quokka is ours"}`
)

// on is another data folder with the same settings, and a database by its URL.
func (s *site) on(url string) *site {
	other := &site{TB: s.TB, dir: s.TempDir(), model: s.model, slack: s.slack}
	other.configure(fmt.Sprintf("[database]\nurl = %q", url))
	return other
}

func (s *site) newDatabase() string { return standin.Server(s, s.TempDir()).URL }

// bare runs a command in a folder whose settings the harness leaves alone.
func (s *site) bare(dir string, args ...string) (string, error) {
	var out strings.Builder
	root := newRoot()
	root.SetArgs(append(args, "--data", dir))
	root.SetOut(&out)
	root.SetErr(&out)
	err := root.ExecuteContext(standin.Context(s))
	return fmt.Sprint(out.String(), err), err
}

func (s *site) fingerprint() string {
	var all []string
	s.must(filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		all = append(all, fmt.Sprintf("%s %.6x", path, sha256.Sum256(content)))
		return err
	}))
	return strings.Join(all, "\n")
}

func (s *site) execute(server store.Server, statements ...string) {
	db, err := server.Open(standin.Context(s), s.dir, nil, standin.Log(s))
	s.must(err)
	for _, statement := range statements {
		s.must(db.Write(standin.Context(s), func(tx *store.Tx) error { return tx.Exec(statement) }))
	}
	s.must(db.Close())
}

func TestAnInstallationMovesToPostgresAndBackThroughABackup(t *testing.T) {
	standin.NeedPostgres(t)
	s := newSite(t, obeys, standin.Passes).on("")
	s.chat(writesNotes + "\nthe wombat meets on Friday\n")
	const message = `INSERT INTO messages (id, chat, thread, role, sender, sender_name, text, sent_at) VALUES `
	s.execute(store.Server{}, message+`(900, 'slack:C1', '', 'talk', 'U', 'U', 'gone', 1), (800, 'slack:C1', '', 'talk', 'U', 'U', CAST(x'61ff0062' AS TEXT), 1)`,
		`DELETE FROM messages WHERE id = 900`, `INSERT INTO channel_state (channel, name, value) VALUES ('c', 'none', NULL), ('c', 'empty', x'')`)
	address, err := url.Parse(s.newDatabase())
	s.must(err)
	if _, has := address.User.Password(); !has {
		address.User = url.UserPassword(address.User.Username(), "not-to-be-shown")
	}
	target := address.String()

	bot := s.run()
	bot.log.Await("started")
	s.contains("beside a bot", s.refused("migrate", "--to", target), "reins is running")
	bot.kill() // which leaves a write-ahead log
	before := s.fingerprint()
	out, progress := s.reins("", "migrate", "--to", target)
	s.contains("the report", progress+out, "bot_tasks            2", "1 workspace files", "[database]")
	again := s.refused("migrate", "--to", target)
	s.contains("a second move", again, "is not empty")
	s.lacks("what was printed", progress+out+again+s.refused("migrate", target)+s.refused("migrate", "--to", "postgres://u:1/not-to-be-shown@127.0.0.1/x"), "not-to-be-shown")
	s.equal("the source", s.fingerprint(), before)

	isWhole := func(s *site, next int) {
		t.Helper()
		s.contains("the file", s.chat(readsNotes), "the quokka is ours")
		s.equal("the next task", s.trail(next).Request, readsNotes)
		found, _ := s.reins("", "memory", "search", "wombat", "--chat", "terminal:dm/owner")
		s.contains("a search", found, "meets on Friday")
	}
	moved := s.on(target)
	isWhole(moved, 3)
	moved.execute(store.Server{URL: target}, `DELETE FROM messages WHERE id = 902`)

	file, dir := filepath.Join(t.TempDir(), "backup"), t.TempDir()
	s.on(target).reins("", "backup", file) // from a node that has never held the files
	refusal, _ := s.bare(dir, "restore", file)
	s.contains("a restore over a server's data", refusal, "never overwrites")
	for _, to := range []string{s.newDatabase(), backup.ToSQLite} {
		restored := &site{TB: t, dir: t.TempDir()}
		_, err := s.bare(restored.dir, "restore", file, "--to", to)
		s.must(err)
		s.equal("whether there is a SQLite file", store.ExistsIn(restored.dir), to == backup.ToSQLite)
		isWhole(restored, 2001) // a restore skips numbers
		server := store.Server{URL: strings.TrimPrefix(to, backup.ToSQLite)}
		db, err := server.Open(t.Context(), restored.dir, nil, standin.Log(t))
		s.must(err)
		s.must(db.Read(t.Context(), func(tx *store.Tx) error {
			ids, err := store.All(tx, store.Value[int], `SELECT id FROM messages WHERE id >= 800 ORDER BY id`)
			s.equal("the messages' ids", ids, []int{800, 901, 903, 904})
			names, _ := store.All(tx, store.Value[string], `SELECT name FROM channel_state WHERE channel = 'c' AND value IS NULL`)
			s.equal("what is NULL", names, []string{"none"})
			return err
		}))
		s.must(db.Close())
	}

	s.reins("", "backup", file)
	refusal, _ = s.bare(moved.dir, "restore", file, "--force")
	s.contains("a SQLite backup on a node", refusal, "say where the data should go")
}

func TestAMoveThatFailsLeavesATargetThatOnlyAnotherMoveCanUse(t *testing.T) {
	standin.NeedPostgres(t)
	s := newSite(t, obeys, standin.Passes).on("")
	s.chat(writesNotes)
	target := s.newDatabase()
	s.execute(store.Server{}, `INSERT INTO messages (id, chat, thread, role, sender, sender_name, text, sent_at) VALUES (1 << 40, 'slack:C1', '', 'talk', 'U', 'U', 'x', 1)`)
	s.contains("the failure", s.refused("migrate", "--to", target), "search index")
	s.contains("a node", s.on(target).refused("run"), "being filled")

	s.execute(store.Server{}, `DELETE FROM messages WHERE id = 1 << 40`, `DELETE FROM sqlite_sequence`)
	s.reins("", "migrate", "--to", target)
	s.contains("the file", s.on(target).chat(readsNotes), "the quokka is ours")
}

func TestABotDoesNotStartOnANewServerUntilItsDataHasBeenMoved(t *testing.T) {
	standin.NeedPostgres(t)
	s := newSite(t, echoes, standin.Passes).on("")
	s.chat("one\n")
	address := s.newDatabase()
	s.configure(fmt.Sprintf("[database]\nurl = %q", address))
	s.contains("the refusal", s.refused("run"), "reins migrate")
	s.reins("", "migrate", "--to", address)
	s.run().log.Await("connected to Slack")
}
