package memory_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/memory"
)

// room records messages whose key is their text.
type room struct {
	t  *testing.T
	tx *store.Tx
}

func inRoom(t *testing.T, play func(room)) {
	err := standin.OpenDB(t, t.TempDir()).Write(t.Context(), func(tx *store.Tx) error {
		play(room{t, tx})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func (r room) say(in chat.ID, thread, text string, role memory.Role) int64 {
	id, _, err := memory.Record(r.tx, chat.Message{Chat: in, Thread: thread, Key: text, Text: text, Time: time.Now()}, role)
	if err != nil {
		r.t.Error(err)
	}
	return id
}

func (r room) answer(request int64, text string) {
	if err := memory.RecordAnswer(r.tx, request, 1, text); err != nil {
		r.t.Error(err)
	}
}

func (r room) recent(thread string, request int64) (texts []string) {
	talk, err := memory.Recent(r.tx, "t:a", thread, request)
	if err != nil {
		r.t.Error(err)
	}
	for _, m := range talk {
		texts = append(texts, m.Text)
	}
	return texts
}

func (r room) expect(thread string, request int64, want string) {
	if got := strings.Join(r.recent(thread, request), ", "); got != want {
		r.t.Errorf("got %q, want %q", got, want)
	}
}

func TestRecentHoldsOnlyThisChatsTalkAndSettledRequests(t *testing.T) {
	inRoom(t, func(r room) {
		r.say("t:a", "", "talk", memory.Talk)
		r.say("t:b", "", "secret", memory.Talk)
		first := r.say("t:a", "", "first", memory.Request)
		r.say("t:a", "", "still open", memory.Request)
		second := r.say("t:a", "", "second", memory.Request)
		r.say("t:a", "", "later talk", memory.Talk)
		r.answer(first, "answer")
		r.expect("", second, "talk, first, answer")
	})
}

func TestAThreadKeepsTheTalkThatLedToIt(t *testing.T) {
	inRoom(t, func(r room) {
		r.say("t:b", "x", "secret", memory.Talk)
		r.say("t:a", "link", "link", memory.Talk)
		root := r.say("t:a", "root", "root", memory.Request)
		r.expect("root", root, "link")
		r.say("t:a", "aside", "aside", memory.Talk)
		r.expect("root", r.say("t:a", "root", "while it works", memory.Request), "link, root")
		r.answer(root, "answer")
		r.expect("root", r.say("t:a", "root", "follow-up", memory.Request), "link, root, answer")
	})
}

func TestRecentMovesItsStartInSteps(t *testing.T) {
	for _, c := range []struct{ elsewhere, length, mostMoves int }{{0, 0, 14}, {7, 0, 16}, {0, 900, 30}} {
		inRoom(t, func(r room) {
			start, moves := "", 0
			for turn := range 100 {
				for i := range turn % (c.elsewhere + 1) {
					r.say("t:b", "", fmt.Sprint(turn, " ", i), memory.Talk)
				}
				request := r.say("t:a", "", fmt.Sprint("ask ", turn), memory.Request)
				if talk := r.recent("", request); len(talk) > 0 && talk[0] != start {
					start, moves = talk[0], moves+1
				}
				r.answer(request, fmt.Sprint("answer ", turn, strings.Repeat(".", c.length)))
			}
			if moves > c.mostMoves || moves < 4 {
				t.Errorf("%+v: the start moved %d times in 100 turns", c, moves)
			}
		})
	}
}

func TestAThreadThatFitsIsShownWhole(t *testing.T) {
	inRoom(t, func(r room) {
		for i := range 60 {
			r.say("t:a", "", fmt.Sprint("before ", i), memory.Talk)
		}
		r.say("t:a", "root", "root", memory.Talk)
		for i := range 47 {
			r.say("t:a", "root", fmt.Sprint("reply ", i), memory.Talk)
			if got := r.recent("root", memory.NextRequest); i > 0 && !slices.Contains(got, "root") {
				t.Errorf("after %d replies: %q", i+1, got)
			}
		}
	})
}

func TestRecentKeepsTheNewestWithinItsBudget(t *testing.T) {
	inRoom(t, func(r room) {
		for i := range 100 {
			r.say("t:a", "", fmt.Sprint("line ", i), memory.Talk)
		}
		if got := r.recent("", r.say("t:a", "", "ask", memory.Request)); len(got) < 30 || len(got) > 50 || got[len(got)-1] != "line 99" {
			t.Errorf("got %q", got)
		}
		for _, letter := range []string{"甲", "乙", "丙"} {
			r.say("t:a", "", strings.Repeat(letter, 50_000), memory.Talk)
		}
		got := strings.Join(r.recent("", r.say("t:a", "", "again", memory.Request)), "")
		if len([]rune(got)) > 12_000 || !strings.HasSuffix(got, "丙") || !strings.Contains(got, "[…]") {
			t.Errorf("got %d characters", len([]rune(got)))
		}
	})
}
