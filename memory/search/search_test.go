package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
)

const here chat.ID = "test:here"

func noon() time.Time { return time.Date(2026, 10, 14, 12, 0, 0, 0, time.FixedZone("", 8*3600)) } // a Wednesday

type fixture struct {
	testing.TB
	db *store.DB
}

func open(t testing.TB) fixture { return fixture{t, standin.OpenDB(t, t.TempDir())} }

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

func insert(tx *store.Tx, in chat.ID, h Hit) (int64, error) {
	if h.SentAt.IsZero() {
		h.SentAt.Time = noon()
	}
	id, _, err := store.One(tx, store.Value[int64], `
		INSERT INTO messages (chat, platform_key, thread, role, sender, sender_name, text, sent_at)
		VALUES ($1, NULLIF($2, ''), $3, $4, $5, $6, $7, $8) RETURNING id`,
		in, h.Key, h.Thread, cmp.Or(h.Role, "talk"), cmp.Or(string(h.Sender), h.SenderName), h.SenderName, h.Text, h.SentAt)
	return id, err
}

func (f fixture) store(in chat.ID, h Hit) (id int64) {
	f.Helper()
	f.write(func(tx *store.Tx) (err error) {
		id, err = insert(tx, in, h)
		return err
	})
	return id
}

func (f fixture) say(texts ...string) {
	f.Helper()
	f.write(func(tx *store.Tx) (err error) {
		for i := 0; i < len(texts) && err == nil; i++ {
			_, err = insert(tx, here, Hit{Text: texts[i]})
		}
		return err
	})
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

func TestFiltersAndListing(t *testing.T) {
	f := open(t)
	day := func(n int) store.Time { return store.Time{Time: noon().AddDate(0, 0, n)} }
	f.store(here, Hit{Sender: "U1", SenderName: "U1", Text: "tea c", SentAt: day(0)}) // live, before the import
	f.store(here, Hit{Sender: "U1", SenderName: "Ann Lee", Text: "tea a", SentAt: day(-2)})
	last := f.store(here, Hit{Sender: "U2", SenderName: "Joanne", Text: "tea b", SentAt: day(-1)})

	f.wantAll(Query{}, "tea c", "tea b", "tea a")
	f.wantAll(Query{Limit: 2, Skip: last}, "tea c", "tea a")
	for _, text := range []string{"", "tea", "who had tea?"} {
		for _, person := range []string{"U2", "JOANNE", "@joanne"} {
			f.wantAll(Query{Text: text, Person: person}, "tea b")
		}
		f.wantAll(Query{Text: text, Person: "nobody"})
		f.wantAll(Query{Text: text, Person: "ann", From: day(-1).Time}, "tea c")
		f.wantAll(Query{Text: text, From: day(-1).Time, To: day(0).Time}, "tea b")
		f.wantAll(Query{Text: text, To: day(0).Time, Skip: last}, "tea a")
	}
}

func TestAQuestionUsesItsSpeakerAndDate(t *testing.T) {
	f := open(t)
	for _, m := range []struct {
		daysAgo    int
		name, text string
	}{
		{70, "Ann", "I recommend the algebra course today"}, {30, "Bo", "I recommend the drawing course"},
		{20, "王小明", "推荐一门摄影课程"}, {7, "李雷", "推荐一门烹饪课程"}, {5, "Cy", "Where is the spare key?"}, {5, "Di", "Under the mat"},
		{0, "Cy", "lunch is here"},
	} {
		f.store(here, Hit{SenderName: m.name, Text: m.text, SentAt: store.Time{Time: noon().AddDate(0, 0, -m.daysAgo)}})
	}
	f.wantFirst("Which course did Ann recommend?", "I recommend the algebra course today")
	f.wantFirst("who recommended that course last month?", "I recommend the drawing course")
	f.wantFirst("王小明推荐了什么课程", "推荐一门摄影课程")
	f.wantFirst("上周谁推荐了课程？", "推荐一门烹饪课程")
	f.wantFirst("what did Di say?", "Under the mat")
	f.wantAll(Query{Text: "what did we discuss today?"}, "lunch is here")
	f.wantAll(Query{Text: "今天大家聊了什么"}, "lunch is here")
	f.wantAll(Query{Text: "where is the zebra?"})
	if got := f.find(Query{Text: "where do we keep the spare key?", Limit: 2}); !slices.Contains(got, "Under the mat") {
		t.Errorf("the reply is missing from %q", got)
	}
}

func TestTheNewestOfManyEqualMatchesComeFirst(t *testing.T) {
	f := open(t)
	for n := range 2 * leastSeeds { // stored newest first
		f.store(here, Hit{Text: fmt.Sprintf("standup %03d", n), SentAt: store.Time{Time: noon().AddDate(0, 0, -n)}})
	}
	f.wantAll(Query{Text: "standup", Limit: 2}, "standup 000", "standup 001")
}

func TestNeighboursGoByTimeAndThread(t *testing.T) {
	f, ids := open(t), map[string]int64{}
	for _, m := range []struct {
		minute            int
		key, thread, role string
	}{
		{6, "d", "d", "talk"}, {1, "a", "a", "talk"}, {2, "note", "", "note"}, {3, "b", "b", "request"},
		{4, "c", "c", "talk"}, {5, "gone", "b", "hidden"}, {7, "b1", "b", "answer"}, {8, "b2", "b", "talk"},
	} {
		at := store.Time{Time: noon().Add(time.Duration(m.minute) * time.Minute)}
		ids[m.key] = f.store(here, Hit{Key: m.key, Thread: m.thread, Role: m.role, Text: m.key, SentAt: at})
	}
	ids["elsewhere"] = f.store("test:other", Hit{Text: "elsewhere"})
	for key, want := range map[string]string{
		"a": "[] [b c]", "b": "[a] [b1 b2]", "c": "[a b] [d b1]", "b1": "[b] [b2]", "note": "[] []", "gone": "[] []", "elsewhere": "[] []",
	} {
		f.must(f.db.Read(t.Context(), func(tx *store.Tx) error {
			before, after, err := Around(tx, here, ids[key], 2)
			if got := fmt.Sprint(texts(before), texts(after)); got != want {
				t.Errorf("around %s: %s, want %s", key, got, want)
			}
			return err
		}))
	}
}
