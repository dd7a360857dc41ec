package search

import (
	"cmp"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
)

const here chat.ID = "test:here"

func noon() time.Time { return time.Date(2026, 10, 14, 12, 0, 0, 0, time.FixedZone("", 8*3600)) } // a Wednesday

type fixture struct {
	testing.TB
	db *store.DB
}

func open(t testing.TB) fixture {
	db, err := store.Open(t.Context(), t.TempDir()+"/data", nil, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return fixture{t, db}
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) write(fn func(*store.Tx) error) {
	f.Helper()
	f.must(f.db.Write(f.Context(), fn))
}

func (f fixture) store(in chat.ID, h Hit) (id int64) {
	f.Helper()
	if h.SentAt.IsZero() {
		h.SentAt.Time = noon()
	}
	f.write(func(tx *store.Tx) (err error) {
		id, _, err = store.One(tx, store.Value[int64], `
			INSERT INTO messages (chat, platform_key, thread, role, sender, sender_name, text, sent_at)
			VALUES ($1, NULLIF($2, ''), $3, $4, $5, $6, $7, $8) RETURNING id`,
			in, h.Key, h.Thread, cmp.Or(h.Role, "talk"), cmp.Or(string(h.Sender), h.SenderName), h.SenderName, h.Text, h.SentAt)
		return err
	})
	return id
}

func (f fixture) say(texts ...string) (last int64) {
	for _, text := range texts {
		last = f.store(here, Hit{Text: text})
	}
	return last
}

func (f fixture) find(q Query) (found []string) {
	f.Helper()
	q.Chat, q.Now = cmp.Or(q.Chat, here), noon()
	f.must(Refresh(f.Context(), f.db))
	f.must(f.db.Read(f.Context(), func(tx *store.Tx) error {
		hits, err := Find(tx, q)
		found = texts(hits)
		return err
	}))
	return found
}

func texts(hits []Hit) (all []string) {
	for _, h := range hits {
		all = append(all, h.Text)
	}
	return all
}

func (f fixture) wantFirst(query, want string) {
	f.Helper()
	if got := f.find(Query{Text: query}); len(got) == 0 || got[0] != want {
		f.Errorf("%q found %q, want first %q", query, got, want)
	}
}

func (f fixture) wantAll(q Query, want ...string) {
	f.Helper()
	if got := f.find(q); !slices.Equal(got, want) {
		f.Errorf("%+v found %q, want %q", q, got, want)
	}
}

func TestWordsAreFoundHoweverTheyAreWritten(t *testing.T) {
	f := open(t)
	queries := map[string][]string{
		"周五讨论了用RAG做知识库的微调方案":        {"微调", "知识库", "rag", "库", "知识库微调怎么做", "ＲＡＧ"},
		"We bought two bicycles":    {"buying a bicycle", "BICYCLES", "bicy"},
		"Café in der Straße":        {"cafe", "cafe\u0301", "STRASSE"},
		"gpt4 is out":               {"GPT-4", "gpt"},
		"rewrite it in C++":         {"c++"},
		"plan C 🎉":                  {"🎉"},
		"to be or not to be":        {"to be", `"NOT" OR`, "NEAR(not be)", "terms:not*", "^not -"},
		"東京タワーに行きました":               {"タワー", "ﾀﾜｰ"},
		"내일 회의가 있습니다":               {"회의"},
		"Встреча завтра":            {"ВСТРЕЧА"},
		"see https://go.dev/blog/x": {"go.dev/blog"},
		strings.Repeat("é", 100):    {strings.Repeat("é", 100)},
	}
	f.say(slices.Sorted(maps.Keys(queries))...)
	for text, asked := range queries {
		for _, query := range asked {
			f.wantFirst(query, text)
		}
	}
	f.wantAll(Query{Text: "zebra"})
	f.wantAll(Query{Text: `"*()§`})
	f.wantAll(Query{Text: "rag"}, "周五讨论了用RAG做知识库的微调方案")
}
