package search

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
)

func (f fixture) erase(id int64) {
	f.write(func(tx *store.Tx) error {
		return errors.Join(Drop(tx, id, id), tx.Exec(`DELETE FROM messages WHERE id = $1`, id))
	})
}

func (f fixture) indexHolds(text string) (holds bool) {
	f.must(f.db.Read(f.Context(), func(tx *store.Tx) error {
		return store.Each(tx, store.Value[[]byte], func(block []byte) error {
			holds = holds || bytes.Contains(block, []byte(text))
			return nil
		}, tx.Either(`SELECT block FROM search_terms_data UNION ALL SELECT term FROM search_terms_idx`, `SELECT terms FROM search_terms`)+
			` UNION ALL SELECT name FROM search_speakers`)
	}))
	return holds
}

func (f fixture) compact(step func(*store.Tx) (bool, error), between func()) (steps int) {
	for done := false; !done; steps++ {
		between()
		f.write(func(tx *store.Tx) (err error) {
			done, err = step(tx)
			return err
		})
	}
	return steps
}

func TestCompactionGoesInStepsBesideOtherWrites(t *testing.T) {
	standin.NeedSQLite(t, "the segments are FTS5's")
	f := open(t)
	var talk []string
	for i := range 3000 {
		talk = append(talk, fmt.Sprintf("a%d b%[1]d c%[1]d", i))
	}
	f.say(talk...)
	for talksAfter := range 5 { // from the second on, the index begins as one segment
		id := f.store(here, Hit{Text: "zzxylophonist"})
		f.wantAll(Query{Text: "zzxylophonist"}, "zzxylophonist")
		f.compact(Compaction(), func() {})
		f.erase(id)
		if !f.indexHolds("ylophon") {
			t.Fatal("the check cannot see into the index")
		}
		step := 0
		steps := f.compact(compaction(2), func() {
			if step++; step > 1 && step <= 1+talksAfter {
				f.say("meanwhile")
				f.write(Advance)
			}
		})
		if steps < 5 || f.indexHolds("ylophon") {
			t.Errorf("beside %d writes, after %d steps, a trace is left: %v", talksAfter, steps, f.indexHolds("ylophon"))
		}
	}
	f.wantAll(Query{Text: "b2999", Limit: 1}, talk[2999])
}

func TestDropThenCompactLeavesNothing(t *testing.T) {
	for _, others := range []int{0, 30} {
		f := open(t)
		f.say(slices.Repeat([]string{"filler"}, others)...)
		id := f.store(here, Hit{SenderName: "Quentin", Text: "xylophonist"})
		f.wantAll(Query{Text: "xylophonist"}, "xylophonist")
		if !f.indexHolds("ylophon") || !f.indexHolds("Quentin") {
			t.Fatal("the check cannot see into the index")
		}
		f.erase(id)
		f.compact(Compaction(), func() {})
		if f.indexHolds("ylophon") || f.indexHolds("Quentin") {
			t.Errorf("beside %d others, the index kept a trace", others)
		}
		f.say("stored after the newest was erased")
		f.wantAll(Query{Text: "erased"}, "stored after the newest was erased")
	}
}

func TestKeepCatchesUpAndThenRests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t)
		ctx, stop := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() { ended <- Keep(ctx, f.db) }()
		f.say(slices.Repeat([]string{"hello"}, stepMessages+1)...)
		if f.indexHolds("ello") {
			t.Error("it indexed before a reply could go out")
		}
		f.must(f.db.Await(ctx, func(tx *store.Tx) (bool, error) {
			late, err := behind(tx)
			return !late, err
		}))
		synctest.Wait()
		looks := 0
		rest, cancel := context.WithTimeout(ctx, 5*keepDelay)
		defer cancel()
		_ = f.db.Await(rest, func(*store.Tx) (bool, error) { looks++; return false, nil })
		if looks != 1 || !f.indexHolds("ello") {
			t.Errorf("%d commits while idle; indexed: %v", looks-1, f.indexHolds("ello"))
		}
		stop()
		f.must(<-ended)
	})
}

type row struct {
	in         chat.ID
	role, text string
}

func (f fixture) wantRows(t *rapid.T, rows map[int64]row, in chat.ID, asked string) {
	var visible, want []string
	for _, have := range rows {
		if have.in == in && slices.Contains([]string{"talk", "request", "answer", "note"}, have.role) {
			if visible = append(visible, have.text); strings.HasPrefix(have.text, asked) {
				want = append(want, have.text)
			}
		}
	}
	got := f.find(Query{Chat: in, Text: asked, Limit: 20})
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Fatalf("%q found %q, want %q", asked, got, want)
	}
	for _, text := range f.find(Query{Chat: in, Text: asked + "?", Limit: 20}) {
		if !slices.Contains(visible, text) {
			t.Fatalf("a question found %q", text)
		}
	}
}

// However rows come, change and go, a word finds just the chat's searchable rows that hold it.
func TestTheIndexFollowsTheRows(t *testing.T) {
	f, round := open(t), 0
	words := rapid.SampledFrom([]string{"kiwi", "plum", "猫"})
	roles := rapid.SampledFrom([]string{"talk", "request", "answer", "note", "hidden", "old_note", "command"})
	standin.Property(t, 100, func(t *rapid.T) {
		round++
		chats := rapid.SampledFrom([]chat.ID{chat.ID(fmt.Sprint("a:", round)), chat.ID(fmt.Sprint("b:", round))})
		rows := map[int64]row{}
		for n := range 15 {
			r := row{chats.Draw(t, "chat"), roles.Draw(t, "role"), fmt.Sprint(words.Draw(t, "word"), " ", n)}
			ids := slices.Sorted(maps.Keys(rows))
			switch action := rapid.IntRange(0, 4).Draw(t, "action"); {
			case action < 2 || len(ids) == 0:
				at := store.Time{Time: noon().Add(time.Duration(rapid.IntRange(-3, 3).Draw(t, "hour")) * time.Hour)}
				rows[f.store(r.in, Hit{Role: r.role, Text: r.text, SentAt: at})] = r
			case action == 2:
				id := rapid.SampledFrom(ids).Draw(t, "erased")
				f.erase(id)
				delete(rows, id)
			case action == 3:
				id := rapid.SampledFrom(ids).Draw(t, "edited")
				rows[id] = row{rows[id].in, r.role, r.text}
				f.write(func(tx *store.Tx) error {
					return errors.Join(Drop(tx, id), tx.Exec(`UPDATE messages SET role = $2, text = $3 WHERE id = $1`, id, r.role, r.text), Index(tx, id))
				})
			default:
				f.wantRows(t, rows, r.in, words.Draw(t, "query"))
			}
		}
	})
}

func TestAHugeMessageFromAHugeNameIsFoundOnceByAnyOfItsWords(t *testing.T) {
	f := open(t)
	var text strings.Builder
	for i := range 60_000 { // more terms than one tsvector holds
		fmt.Fprint(&text, 1_000_000+i, " ")
	}
	id := f.store(here, Hit{Sender: "ann", SenderName: standin.Incompressible(9000), Text: "kiwi " + text.String() + "kiwi plum"})
	for _, word := range []string{"kiwi", "1000000", "1030000", "plum", ""} {
		if got := f.find(Query{Text: word}); len(got) != 1 {
			t.Errorf("%q found %d messages", word, len(got))
		}
	}
	f.erase(id)
	f.compact(Compaction(), func() {})
	if f.indexHolds("plum") {
		t.Error("the index kept its end")
	}
}

func TestAnotherChatCannotChangeTheOrder(t *testing.T) {
	f := open(t)
	f.say("kiwi", "plum", "plum", "kiwi and plum")
	want := f.find(Query{Text: "kiwi plum"})
	for range 50 {
		f.store("test:other", Hit{Text: "kiwi"})
	}
	f.wantAll(Query{Text: "kiwi plum"}, want...)
}

func TestAnyTextIsAQueryAndFindsItself(t *testing.T) {
	f, round := open(t), 0
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{`"`, "*", " NOT ", "(", "\x00", "\xff", "?", "13月40日", "may 99", "上周", "_", "ℌ", "§"}))
	standin.Property(t, 100, func(t *rapid.T) {
		round++
		in, text := chat.ID(fmt.Sprint("any:", round)), strings.Join(rapid.SliceOfN(pieces, 1, 4).Draw(t, "text"), "")
		f.store(in, Hit{Text: text})
		got := f.find(Query{Chat: in, Text: text})
		if len(got) == 0 && len(readQuestion(text, nil, noon()).terms) > 0 {
			t.Fatalf("%q did not find itself", text)
		}
	})
}

func TestPostgreSQLLooksTermsUpInItsIndex(t *testing.T) {
	standin.NeedPostgres(t)
	f := open(t)
	f.must(f.db.Read(f.Context(), func(tx *store.Tx) error {
		plan, err := store.All(tx, store.Value[string], `EXPLAIN `+ginJoined+ginMatches, "kiwi")
		if !strings.Contains(strings.Join(plan, "\n"), "search_terms_inverted") {
			t.Errorf("the plan is %q", plan)
		}
		return err
	}))
}

func TestALargeBatchLeavesLittleForLookUpsToReadThrough(t *testing.T) {
	standin.NeedPostgres(t)
	f := open(t)
	var text strings.Builder
	for i := range 20_000 {
		fmt.Fprint(&text, i, " ")
	}
	f.say(text.String(), "kiwi")
	f.write(Advance)
	f.write(func(tx *store.Tx) error {
		pages, _, err := store.One(tx, store.Value[int], `SELECT gin_clean_pending_list('search_terms_inverted')`)
		if pages > 32 {
			t.Errorf("%d pages were held back", pages)
		}
		return err
	})
}
