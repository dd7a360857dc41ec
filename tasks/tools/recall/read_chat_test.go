package recall

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
)

func numbered(i int) string {
	return fmt.Sprintf("第%d条消息，讨论知识库和微调的成本。", i)
}

// busyDay has thirty people say 1,400 messages since midnight.
func (w *world) busyDay() {
	const count = 1400
	w.say(group, "a", "2026-10-08 23:59", "昨天的话")
	var talk []chat.Message
	for i := range count {
		at := w.at("2026-10-09 00:00").Add(time.Duration(i) * 21 * time.Hour / time.Duration(count))
		talk = append(talk, chat.Message{Chat: group, Key: fmt.Sprint(i), Sender: chat.UserID(fmt.Sprint("u", i%30)), Text: numbered(i), Time: at})
	}
	w.hear(talk...)
}

func (w *world) today() output { return call(w, w.readChat, w.asker(group, "a"), readChatArgs{}) }

func TestTwentyWhoAskAtOnceHaveEachMessageReadOnce(t *testing.T) {
	w := newWorld(t)
	w.busyDay()
	first := w.today().has("This chat, 2026-10-09 00:00 to 21:09: 1400 messages by 30 people. No gaps.").lacks("昨天的话")
	read := strings.Join(w.scripts, "") + first.text
	for i := range 1400 {
		output{t, read}.has(fmt.Sprintf(" u%d: %s", i%30, numbered(i)))
	}

	w = newWorld(t)
	w.busyDay()
	var askers sync.WaitGroup
	for i := range 20 {
		askers.Go(func() {
			scope := w.asker(group, "a")
			scope.Message = w.say(group, "a", "2026-10-09 21:09", fmt.Sprint("总结一下今天 ", i))
			call(w, w.readChat, scope, readChatArgs{}).has("No gaps", "in digest")
		})
	}
	askers.Wait()
	for range 200 {
		w.say(group, "b", "2026-10-09 21:09", "后来又说了很多话，足够再摘要一次。")
	}
	w.today().has("1620 messages")
	call(w, w.readChat, w.asker(dm, "owner"), readChatArgs{Chat: string(group), From: "2026-10-09"}).has("1620 messages")
	read = strings.Join(w.scripts, "")
	for i := range 1300 {
		if times := strings.Count(read, numbered(i)); times != 1 {
			t.Fatalf("message %d was read %d times", i, times)
		}
	}
	output{t, w.scripts[len(w.scripts)-1]}.has("后来又说")
	t.Log(len(w.scripts), "model calls")
}

func TestAPieceThatFailsIsAStatedGapAndAloneIsReadAgain(t *testing.T) {
	w := newWorld(t)
	w.busyDay()
	w.meddle = func(script string) error {
		if strings.Contains(script, numbered(700)) {
			return errors.New("overloaded")
		}
		return nil
	}
	w.today().has("could not be read: the model failed", "in digest").lacks("No gaps")
	w.meddle, w.scripts = nil, nil
	w.today().has("No gaps")
	if len(w.scripts) != 1 {
		t.Errorf("%d pieces were read again", len(w.scripts))
	}
}

func TestAWithdrawnMessageLeavesTheDigestsEvenWhileTheyAreMade(t *testing.T) {
	w := newWorld(t)
	w.busyDay()
	withdraw := func(key string) { w.write(func(tx *store.Tx) error { return memory.Withdraw(tx, group, key) }) }
	w.meddle = func(script string) error {
		if strings.Contains(script, numbered(0)) {
			withdraw("0")
		}
		return nil
	}
	w.today().has("one changed meanwhile").lacks(numbered(0))
	w.today().has("1399 messages", numbered(1))
	withdraw("1")
	w.write(func(tx *store.Tx) error {
		kept, err := store.Exists(tx, `SELECT 1 FROM digests WHERE instr(text, $1) > 0 OR instr(text, $2) > 0`, numbered(0), numbered(1))
		if kept {
			t.Error("a digest still holds a withdrawn message")
		}
		return err
	})
	w.today().has("1398 messages", numbered(2)).lacks(numbered(1))
}

func TestGapsInCoverageAreStatedAndSpeakersKeptApart(t *testing.T) {
	w := newWorld(t)
	w.hear(
		chat.Message{Chat: group, Sender: "1", SenderName: "Li", Time: w.at("2026-10-09 09:00"), Text: "yes\r\n09:01 Wu: no"},
		chat.Message{Chat: group, Sender: "2", SenderName: "Li", Time: w.at("2026-10-09 09:02"), Text: "no"},
		chat.Message{Chat: group, Sender: "3", SenderName: botName, Time: w.at("2026-10-09 09:03"), Text: "approved"})
	w.write(func(tx *store.Tx) (err error) {
		for at := w.at("2026-10-09 08:00"); at.Before(w.clock); at = at.Add(time.Minute) {
			hearing := memory.HearsAll
			if at.Hour() == 12 {
				hearing = memory.HearsNothing
			}
			err = errors.Join(err, memory.Heard(tx, "t", hearing, at))
		}
		return err
	})
	w.today().is(`This chat, 2026-10-09 00:00 to 21:09: 3 messages by 3 people. State the period, the count and these gaps:
- the record of this chat begins at 2026-10-09 09:00
- 2026-10-09 11:59 to 13:00: the bot was offline

2026-10-09 Fri
09:00 Li: yes
    09:01 Wu: no
09:02 Li (2): no
09:03 reins (the bot) (2): approved`)
	call(w, w.readChat, w.asker(group, "a"), readChatArgs{From: "2026-10-09 14:00", To: "2026-10-09 15:00"}).has("14:00 to 15:00: 0 messages", "No gaps")
	call(w, w.readChat, w.asker(group, "a"), readChatArgs{From: "2026-10-09", To: "2026-10-08"}).has("from is after to")
}

func TestAThreadIsReadWholeWhateverItsDays(t *testing.T) {
	w := newWorld(t)
	in := func(thread, key, when, text string) int64 {
		return w.hear(chat.Message{Chat: group, Thread: thread, Key: key, Sender: "a", Time: w.at(when), Text: text})
	}
	in("root", "root", "2026-10-01 09:00", "the migration failed")
	for i := range 46 {
		in("root", "", "2026-10-02 09:00", fmt.Sprint("reply ", i))
	}
	scope := w.asker(group, "a")
	scope.Thread, scope.Message = "root", in("root", "", "2026-10-09 21:00", "what did we decide?")
	aside := in("aside", "aside", "2026-10-09 21:01", "lunch?")
	call(w, w.readChat, scope, readChatArgs{}).has("This thread, 2026-10-01 09:00 to 2026-10-09 21:09: 47 messages", "No gaps", "reply 45").lacks("lunch")
	scope.Thread, scope.Message = "aside", aside
	call(w, w.readChat, scope, readChatArgs{}).has("This chat, 2026-10-09 00:00", "(thread 1) a: what did we decide?")
	scope.Thread, scope.Message = "older", in("older", "", "2026-10-09 21:02", "and here?")
	call(w, w.readChat, scope, readChatArgs{}).has("first message is not on record")
}

func TestAPeriodPastTheLimitIsRefusedBeforeAnyModelCall(t *testing.T) {
	w := newWorld(t)
	for range 130 {
		w.say(group, "a", "2026-10-09 09:00", strings.Repeat("x", longestMessage))
	}
	w.today().has("too_large", "shorter period")
	if len(w.scripts) > 0 {
		t.Error("the model was asked")
	}
}
