package memory_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/search"
)

func (r room) hear(m chat.Message, role memory.Role) (int64, bool) {
	if m.Key = m.Text; m.Time.IsZero() {
		m.Time = time.Now()
	}
	id, fresh, err := memory.Record(r.tx, m, role)
	return id, got(fresh, err)
}

func (r room) found(in chat.ID, query string) (texts []string) {
	must(search.Advance(r.tx))
	for _, h := range got(search.Find(r.tx, search.Query{Chat: in, Text: query})) {
		texts = append(texts, h.Text)
	}
	return texts
}

func TestWithdrawnAndEditedTextLeavesSearchAndContext(t *testing.T) {
	inRoom(t, func(r room) {
		r.answer(r.say("t:a", "", "password swordfish", memory.Request), "swordfish noted")
		r.say("t:b", "", "password swordfish", memory.Talk)
		r.say("t:a", "", "meet on monday", memory.Talk)
		r.equal("before", len(r.found("t:a", "swordfish")), 2)
		must(memory.Withdraw(r.tx, "t:a", "password swordfish"))
		must(memory.Edit(r.tx, "t:a", "password swordfish", "swordfish again"))
		must(memory.Edit(r.tx, "t:a", "meet on monday", "meet at noon"))
		must(memory.Withdraw(r.tx, "t:a", "overtaken"))
		r.say("t:a", "", "overtaken", memory.Talk)
		r.equal("afterwards", r.found("t:a", "swordfish monday overtaken"), "[]")
		r.equal("the new text", r.found("t:a", "noon"), "[meet at noon]")
		r.equal("another chat", r.found("t:b", "swordfish"), "[password swordfish]")
		r.expect("", r.say("t:a", "", "ask", memory.Request), "meet at noon")
	})
}

func TestAForgottenMemberIsHiddenAndNoLongerRecorded(t *testing.T) {
	inRoom(t, func(r room) {
		asked, _ := r.hear(chat.Message{Chat: "t:a", Sender: "a", Text: "job hunting"}, memory.Request)
		r.answer(asked, "job advice")
		r.note(by("a", day(1)), "job note")
		r.hear(chat.Message{Chat: "t:b", Sender: "a", Text: "job talk"}, memory.Talk)
		r.hear(chat.Message{Chat: "t:a", Sender: "b", Text: "good job"}, memory.Talk)
		r.hear(chat.Message{Chat: "tt:a", Sender: "a", Text: "a namesake's job"}, memory.Talk)
		r.equal("before", len(r.found("t:a", "job")), 4)
		must(memory.Forget(r.tx, "t:a"))

		r.hear(chat.Message{Chat: "t:a", Sender: "a", Text: "job again"}, memory.Talk)
		later := chat.Message{Chat: "t:a", Sender: "a", Text: "job question", Audience: chat.ToBot}
		asked, fresh := r.hear(later, memory.Request)
		_, again := r.hear(later, memory.Request)
		r.equal("a request is taken, once", []bool{fresh, again}, "[true false]")
		r.answer(asked, "job reply")
		_, err := memory.Remember(r.tx, by("a", day(2)), "job", time.Time{})
		r.equal("a new note is refused", errors.Is(err, memory.ErrForgotten), true)
		r.equal("kept", got(store.Exists(r.tx, `SELECT 1 FROM messages WHERE text IN ('job again', 'job question', 'job reply')`)), false)
		r.equal("search", fmt.Sprint(r.found("t:a", "job"), r.found("t:b", "job"), r.found("tt:a", "job")), "[good job] [] [a namesake's job]")
		r.equal("notes", got(memory.NotesAsOf(r.tx, "t:a", day(9), day(9))), "[]")

		must(memory.Unforget(r.tx, "t:a"))
		r.hear(chat.Message{Chat: "t:a", Sender: "a", Text: "back"}, memory.Talk)
		r.expect("", r.say("t:a", "", "ask", memory.Request), "good job, back")
	})
}

func TestRecentGoesByTimeAndKeepsAnswersInPlace(t *testing.T) {
	inRoom(t, func(r room) {
		slow := time.Now().Add(-time.Hour) // the platform's clock
		first, _ := r.hear(chat.Message{Chat: "t:a", Text: "first", Time: slow}, memory.Request)
		r.answer(first, "answer")
		r.hear(chat.Message{Chat: "t:a", Text: "thanks", Time: slow}, memory.Talk)
		for i := range 100 {
			r.hear(chat.Message{Chat: "t:a", Text: fmt.Sprint("imported ", i), Time: slow.AddDate(-1, 0, i)}, memory.Talk)
		}
		r.note(by("a", slow), "a note")
		asked, _ := r.hear(chat.Message{Chat: "t:a", Text: "ask", Time: slow}, memory.Request)
		talk := r.recent("", asked)
		r.equal("the end of the talk", talk[len(talk)-4:], "[imported 99 first answer thanks]")
	})
}

func TestGapsAreWhenTheChannelHeardLessThanAll(t *testing.T) {
	inRoom(t, func(r room) {
		at := func(minute int) time.Time { return day(1).Add(time.Duration(minute) * time.Minute) }
		gaps := func(in chat.ID, from, to int) (list []string) {
			for _, g := range got(memory.Gaps(r.tx, in, at(from), at(to))) {
				list = append(list, fmt.Sprint(g.From.Sub(day(1)).Minutes(), "-", g.To.Sub(day(1)).Minutes(), " hears ", g.Hearing))
			}
			return list
		}
		for minute := 10; minute <= 60; minute++ {
			hearing := []memory.Hearing{memory.HearsAll, memory.HearsNothing, memory.HearsMentions, memory.HearsAll, memory.HearsAll, memory.HearsAll}[minute/10-1]
			must(memory.Heard(r.tx, "t", hearing, at(minute)))
		}
		r.equal("the day", gaps("t:a", 0, 90), "[0-10 hears 0 19-30 hears 0 30-39 hears 1 39-40 hears 0 60-90 hears 0]")
		r.equal("up to the next heartbeat", gaps("t:a", 45, 61), "[]")
		r.equal("a channel that does not report", gaps("u:a", 0, 90), "[]")
	})
}

func TestListeningIsRecordedFromConnectingToStopping(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, began := standin.OpenDB(t, t.TempDir()), time.Now()
		stop := standin.Background(t, func(ctx context.Context) error {
			memory.Listen(ctx, db, "t", func() memory.Hearing {
				if time.Since(began) < 40*time.Second {
					return memory.HearsNothing
				}
				return memory.HearsAll
			}, standin.Log(t))
			return nil
		})
		time.Sleep(3 * time.Minute)
		stop()
		must(db.Read(t.Context(), func(tx *store.Tx) error {
			gaps := got(memory.Gaps(tx, "t:a", began, began.Add(time.Hour)))
			room{t, tx}.equal("listening", fmt.Sprint(len(gaps), gaps[0].To.Sub(began), gaps[1].From.Sub(began)), "2 40s 3m0s")
			return nil
		}))
	})
}

// BenchmarkPromptLayers is what every task reads, in a chat of 200,000 messages and 2,000 notes.
func BenchmarkPromptLayers(b *testing.B) {
	db := standin.OpenDB(b, b.TempDir())
	must(db.Write(b.Context(), func(tx *store.Tx) error {
		must(tx.Exec(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200000)
			INSERT INTO messages (chat, thread, role, sender, sender_name, text, sent_at) SELECT 't:a', '', 'talk', 'a', 'a', 'message ' || i, i FROM n`))
		for i := range 2000 {
			n := got(memory.Remember(tx, by("owner", day(1)), fmt.Sprint("a note of an ordinary length, which is number ", i), time.Time{}))
			for j := 0; j < 3 && i < 10; j++ {
				must(memory.Warm(tx, "t:a", n.Number, day(1)))
			}
		}
		_, err := memory.Rebalance(tx, day(2), 8000)
		return err
	}))
	for name, read := range map[string]func(*store.Tx){
		"resident":  func(tx *store.Tx) { got(memory.Resident(tx, "t:a", 8000)) },
		"catalogue": func(tx *store.Tx) { got(memory.Catalogue(tx, "t:a")) },
		"recent":    func(tx *store.Tx) { got(memory.Recent(tx, "t:a", "", 200_000)) },
		"thread":    func(tx *store.Tx) { got(memory.Recent(tx, "t:a", "new", 200_000)) },
	} {
		b.Run(name, func(b *testing.B) {
			must(db.Read(b.Context(), func(tx *store.Tx) error {
				for b.Loop() {
					read(tx)
				}
				return nil
			}))
		})
	}
}
