package erase

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/search"
	"reins/tasks"
	"reins/tasks/tools"
)

func TestPassagesAreFoundHoweverTheyWereCopied(t *testing.T) {
	p := newPassages()
	for _, text := range []string{"I am moving to Lisbon in March 2027, mail ann@home.test", "我下个月要去麒麟公司上班", "ok", "see you soon", "the meeting is at noon"} {
		p.add(text)
	}
	p.spare("Bob says the meeting is at noon")
	for text, want := range map[string]string{
		"She said: i am MOVING  to\nLisbon, in March.":                         "She said: [erased].",
		"Her address is ann@home.test.":                                        "Her address is [erased].",
		"据说她要去麒麟公司了":                                                           "据说她[erased]了",
		"ok, see you soon in 2027":                                             "ok, [erased] in 2027",
		"the meeting is at noon, in March":                                     "the meeting is at noon, in March",
		`{"args":"{\"to\":\"ann\\u0040home.test\"}","n":12345678901234567890}`: `{"args":"{\"to\":\"[erased]\"}","n":12345678901234567890}`,
	} {
		if got := p.redact(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestNoPartOfOthersJSONKeepsAPassage(t *testing.T) {
	p := newPassages()
	p.add("call 13800138000 or mail ann@home.test")
	const file = "{\n  \"z\": [1.50, 13800138000],\n  \"id\": \"ann@home.test\",\n  \"ann@home.test\" : \"<b>\"\n}\n"
	const want = "{\n  \"z\": [1.50, \"[erased]\"],\n  \"id\": \"[erased]\",\n  \"[erased]\" : \"<b>\"\n}\n"
	if got := p.redact(file); got != want {
		t.Errorf("got %s", got)
	}
}

func TestOurOwnRecordsKeepTheirShape(t *testing.T) {
	p := newPassages()
	p.add("input_tokens")
	p.add("4096 call_77")
	const step = `{"input_tokens":4096,"calls":[{"id":"call_77","args":"{\"id\":4096}"}]}`
	const want = `{"input_tokens":4096,"calls":[{"id":"call_77","args":"{\"id\":\"[erased]\"}"}]}`
	if got := p.redactRecord(step); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAWholeCopyNeverSurvivesAndJSONStaysValid(t *testing.T) {
	standin.Property(t, 300, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[a-zA-Z]{3,6}|[甲乙丙丁]`), 5, 12).Draw(t, "words")
		secret := strings.Join(words, rapid.SampledFrom([]string{" ", "\n", `"`, "<", "，"}).Draw(t, "between"))
		p := newPassages()
		p.add(secret)
		around := rapid.StringMatching(`[0-9\x00-\x2f😀]{0,6}`).Draw(t, "around")
		inner, _ := json.Marshal([]string{around + " " + secret + " " + around})
		outer, _ := json.Marshal([]string{string(inner)})
		var once, twice []string
		if err := json.Unmarshal([]byte(p.redact(string(outer))), &once); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(once[0]), &twice); err != nil || twice[0] != around+" "+Mark+" "+around {
			t.Fatalf("got %q, %v", twice, err)
		}
	})
}

func newEraser(t testing.TB) Eraser {
	db := standin.OpenDB(t, t.TempDir())
	return Eraser{DB: db, Workspaces: tools.NewWorkspaces(db.Dir() + "/workspaces")}
}

func (e Eraser) column(t testing.TB, query string) (values []string) {
	t.Helper()
	e.must(t, func(tx *store.Tx) (err error) {
		values, err = store.All(tx, store.Value[string], query)
		return err
	})
	return values
}

func (e Eraser) must(t testing.TB, write func(*store.Tx) error) {
	t.Helper()
	if err := e.DB.Write(t.Context(), write); err != nil {
		t.Fatal(err)
	}
}

func TestEveryTableIsKnownToErasing(t *testing.T) {
	const cleaned = " messages notes instructions digests texts bot_tasks task_steps coding_attempts tool_use_log approvals outbox search_terms search_speakers" +
		" schedules watched swaps lessons bot_rules proposals reflections channel_state files file_chunks file_arrivals "
	const withoutText = " webhook_deliveries oldest_reader numbers goose_db_version sqlite_sequence search_mark readings listening forgotten troubles approval_notices" +
		" flags group_chats console_logins pairing_codes tallies spending first_drafts marks channel_health exchanges seats duties writers" +
		" loose_content file_erasures repository_homes "
	tables := `SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT LIKE '%_schema'`
	if standin.OnPostgres() {
		tables = `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`
	}
	for _, table := range newEraser(t).column(t, tables) {
		if !slices.Contains(strings.Fields(cleaned+withoutText), table) {
			t.Errorf("if %s can hold what was said, have erasing and expiry clean it; then list it here", table)
		}
	}
}

// fill gives each of some chats a message a second, from 50 senders, up to now.
func fill(tx *store.Tx, chats, messages int) error {
	return cmp.Or(tx.Exec(`WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < $2)
		INSERT INTO messages (chat, platform_key, thread, role, sender, sender_name, text, sent_at)
		SELECT 't:' || (i % $1), i, '', 'talk', 'u' || (i / $1 % 50), 'name', 'message number ' || i || ' is about topic ' || (i * 7919 % 5003) || ' and little else',
			$3 - ($2 - i) / $1 * 1000 FROM n`, chats, messages, store.Now()))
}

func TestExpiryTakesOldMessagesAndEndedTasksButNoNotes(t *testing.T) {
	e := newEraser(t)
	e.must(t, func(tx *store.Tx) error {
		_, err := memory.Remember(tx, memory.Author{Chat: "t:0", User: "a", Now: time.Now().AddDate(-1, 0, 0)}, "an old note", time.Time{})
		for i := range 2 * tasksAtOnce {
			task := tasks.Task{Kind: tasks.Answer, Chat: "t:0", Sender: chat.UserID(fmt.Sprint(i)), Request: fmt.Sprint("request ", i)}
			task.ID, _ = tasks.Enqueue(tx, task)
			err = cmp.Or(err, memory.SaveText(tx, memory.Text{Chat: task.Chat, Body: fmt.Sprint("text ", i), Task: task.ID}))
			if i > 0 {
				_, failed := tasks.Stop(tx, task, configs.PhrasesIn(task.Language), "")
				err = cmp.Or(err, failed)
			}
		}
		return cmp.Or(err, fill(tx, 2, 3000), tx.Exec(`UPDATE bot_tasks SET created_at = 1, ended_at = CASE WHEN ended_at > 0 THEN 2 ELSE 0 END WHERE id < 100`), search.Advance(tx))
	})
	var hundredAgo store.Time
	e.must(t, func(tx *store.Tx) (err error) {
		hundredAgo, _, err = store.One(tx, store.Value[store.Time], `SELECT sent_at FROM messages WHERE platform_key = '2900'`)
		return err
	})
	report, err := e.Expire(t.Context(), hundredAgo.Time)
	got := fmt.Sprint(report, err, e.column(t, `SELECT request FROM bot_tasks ORDER BY id`), e.column(t, `SELECT count(*) FROM search_terms`),
		e.column(t, `SELECT text FROM messages WHERE role = 'note'`), e.column(t, `SELECT body FROM texts ORDER BY id`))
	if want := "{2899 97 0} <nil> [request 0 request 98 request 99] [102] [an old note] [text 0 text 98 text 99]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// BenchmarkErase takes one member in fifty, and then one chat, from 200,000 messages in 20 chats.
func BenchmarkErase(b *testing.B) {
	e := newEraser(b)
	for b.Loop() {
		b.StopTimer()
		e.must(b, func(tx *store.Tx) error { return cmp.Or(fill(tx, 20, 200_000), search.Advance(tx)) })
		b.StartTimer()
		timed := func(unit string, run func() error) {
			began := time.Now()
			if err := run(); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(time.Since(began).Seconds(), unit)
		}
		timed("s/forget", func() error {
			return e.DB.Write(b.Context(), func(tx *store.Tx) error { return memory.Forget(tx, "t:u1") })
		})
		timed("s/member", func() error { _, err := e.Member(b.Context(), "t:u1"); return err })
		timed("s/chat", func() error { _, err := e.Chat(b.Context(), "t:1"); return err })
		timed("s/scrub", func() error { return e.Scrub(b.Context()) })
		timed("s/expire", func() error { _, err := e.Expire(b.Context(), time.Now()); return err })
	}
}
