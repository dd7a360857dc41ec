package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reins/bot"
	"reins/internal/chat"
	"reins/internal/standin"
)

// play returns what happened, in order: each message, and "idle" for each wait.
func play(t *testing.T, input string, piped bool) (events []string, err error) {
	channel := &Channel{In: strings.NewReader(input), Idle: func(context.Context, chat.UserID) error {
		events = append(events, "idle")
		return nil
	}}
	if !piped {
		channel.Hints = io.Discard
	}
	channel.Host = listener{heard: &events}
	err = channel.Run(t.Context())
	return events, err
}

type listener struct {
	bot.Host
	heard *[]string
}

func (l listener) Commit(_ context.Context, batch bot.Batch) error {
	*l.heard = append(*l.heard, batch.Messages[0].Text)
	return nil
}

func TestInputReadsTheSameHoweverItWasSaved(t *testing.T) {
	for _, input := range []string{"a\n字\n", "a\n字", "a\r字\r", "\ufeffa\r\n\r\n\u3000字 \r\n", "\xff\xfea\x00\n\x00\x57\x5b"} {
		if events, err := play(t, input, true); fmt.Sprint(events) != "[a idle 字 idle idle]" || err != nil {
			t.Errorf("%q: %q, %v", input, events, err)
		}
	}
}

func TestAPersonAtTheKeyboardDoesNotWaitBetweenLines(t *testing.T) {
	if events, err := play(t, "a\nbroken \xe5\xad\nb\\\nc\n", false); fmt.Sprintf("%q", events) != `["a" "b\nc" "idle"]` || err != nil {
		t.Errorf("%q, %v", events, err)
	}
}

func TestAHugeLineIsRefusedByNumber(t *testing.T) {
	events, err := play(t, "a\n"+strings.Repeat("x", 2<<20), false)
	if fmt.Sprint(events) != "[a idle]" || err == nil || !strings.Contains(err.Error(), "line 2 is longer than 1 MB") {
		t.Errorf("%.20q, %v", events, err)
	}
}

func TestAMentionIsFoundAmongAnyWords(t *testing.T) {
	words := rapid.StringMatching(`[a-z@学习，. ]{0,8}`)
	standin.Property(t, 500, func(r *rapid.T) {
		before, after := words.Draw(r, "before"), words.Draw(r, "after")
		typed := rapid.SampledFrom([]string{"@reins", "@REINS", "＠ｒｅｉｎｓ"}).Draw(r, "mention")
		gap := rapid.SampledFrom([]string{" ", "\u2005", "吗"}).Draw(r, "gap")
		if _, audience := WithoutMention(before + gap + typed + gap + after); audience != chat.ToBot {
			r.Error("a mention was missed")
		}
		if _, audience := WithoutMention(before + "x" + typed + gap + typed + "x" + after); audience == chat.ToBot {
			r.Error("part of a longer name was taken for a mention")
		}
	})
}

func TestTextCannotDriveTheTerminal(t *testing.T) {
	if got := (&Channel{}).Render("a\x1b[2J\r\u009bb\n\tc")[0]; got != "a[2Jb\n\tc" {
		t.Errorf("got %q", got)
	}
}

func TestAnotherEncodingIsRefusedByLine(t *testing.T) {
	events, err := play(t, "a\r\n\r\n\xc4\xe3\xba\xc3\r\nb", true)
	if fmt.Sprint(events) != "[a idle idle]" || err == nil || !strings.Contains(err.Error(), "line 3 is not UTF-8") {
		t.Errorf("%q, %v", events, err)
	}
}

func TestAnAnswerThatCannotBePrintedIsKeptAndFailsTheChat(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	channel := &Channel{In: strings.NewReader(""), Out: closed, Idle: func(context.Context, chat.UserID) error { return nil }}
	if _, kept := errors.AsType[*bot.NotSentError](channel.Send(t.Context(), bot.Part{Text: "a"})); !kept {
		t.Error("the answer would not be tried again")
	}
	if err := channel.Run(t.Context()); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
