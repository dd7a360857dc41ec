package wecom

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"reins/bot"
	"reins/internal/chat"
	"reins/internal/standin"
)

// rig is the channel with clocks that the binary cannot be given, and a Host that only listens.
type rig struct {
	bot.Host
	*Channel
	t        *testing.T
	server   *standin.WeCom
	messages chan chat.Message
	health   *standin.Output
	failures atomic.Int32 // of the commits to come
	stop     func()
}

func (r *rig) Load(context.Context, string) (bot.State, error) { return nil, nil }

func (r *rig) Report(_ context.Context, h chat.Health) {
	fmt.Fprintf(r.health, "%s: %s\n", h.State, h.Cause)
}

func (r *rig) Commit(_ context.Context, batch bot.Batch) error {
	if r.failures.Add(-1) >= 0 {
		return errors.New("the disk is full")
	}
	for _, m := range batch.Messages {
		r.messages <- m
	}
	return nil
}

func start(t *testing.T, adjust func(*timing)) *rig {
	t.Parallel()
	r := &rig{t: t, server: standin.StartWeCom(t), messages: make(chan chat.Message, 64), health: standin.NewOutput(t)}
	r.Channel = New(Settings{BotID: standin.WeComBot, Secret: standin.WeComSecret, URL: r.server.URL}, r, http.DefaultClient, standin.Log(t))
	if r.timing.bubble = 0; adjust != nil {
		adjust(&r.timing)
	}
	r.stop = standin.Background(t, r.Run)
	r.health.Await("up")
	return r
}

func (r *rig) hearText(text string) chat.Message {
	r.server.Say("wr1", "wo_1", standin.WeComText("@bot "+text))
	return r.next()
}

func (r *rig) next() (m chat.Message) {
	select {
	case m = <-r.messages:
	case <-standin.Context(r.t).Done():
		r.t.Fatal("the message was not stored")
	}
	return m
}

func (r *rig) begin() chat.Message {
	m := r.hearText("think hard")
	if err := r.Acknowledge(r.t.Context(), m); err != nil {
		r.t.Fatal(err)
	}
	return m
}

func (r *rig) reply(m chat.Message) {
	if err := r.Send(r.t.Context(), bot.Part{Chat: m.Chat, InReplyTo: m.Key, Addressee: m.Sender, Text: "answer"}); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) wantPosts(open int, want ...string) {
	r.t.Helper()
	var got []string
	for _, post := range r.server.Await("the posts", func(posts []standin.WeComPost, n int) bool { return len(posts) >= len(want) && n == open }) {
		got = append(got, map[bool]string{true: "new: ", false: "in place: "}[post.Answers == nil]+post.Text)
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("got %q\nwant %q", got, want)
	}
}

const (
	follows    = "in place: Received. Any answer will come in a new message."
	lateAnswer = "new: @wo\\_1\n\nanswer"
)

func TestAnAnswerReplacesItsBubble(t *testing.T) {
	r := start(t, nil)
	m := r.begin()
	r.wantPosts(1)
	r.reply(m)
	r.reply(m)
	r.wantPosts(0, "in place: answer", lateAnswer)
}

func TestAnAnswerThatOvertakesLeavesNoBubble(t *testing.T) {
	r := start(t, nil)
	m := r.hearText("quick")
	r.reply(m)
	if err := r.Acknowledge(t.Context(), m); err != nil {
		t.Error(err)
	}
	r.wantPosts(0, "in place: answer")
}

func TestABubbleIsFinishedBeforeItExpires(t *testing.T) {
	r := start(t, nil)
	m := r.begin()
	r.bubbles.mu.Lock()
	r.bubbles.byKey[m.Key].expiry.Reset(0)
	r.bubbles.mu.Unlock()
	r.wantPosts(0, follows)
	r.reply(m)
	r.wantPosts(0, follows, lateAnswer)
}

func TestAnExpiredBubbleLosesNoAnswer(t *testing.T) {
	r := start(t, nil)
	m := r.begin()
	r.server.Pass(7 * time.Minute)
	r.reply(m)
	r.wantPosts(1, lateAnswer)
}

func TestAPersonKeepsRoomToSayStopAndAShutdownLeavesNoBubble(t *testing.T) {
	r := start(t, nil)
	for range 3 {
		r.begin()
	}
	r.wantPosts(2, follows)
	r.stop()
	r.wantPosts(0, follows, follows, follows)
}

func TestUnansweredPingsEndAConnection(t *testing.T) {
	r := start(t, func(timing *timing) { timing.ping = 100 * time.Millisecond })
	r.server.Pinged(3)
	r.server.SetDeaf(true)
	r.health.Await("down: " + errSilent.Error())
	r.server.SetDeaf(false)
	r.server.Subscribed(2)
	r.hearText("back")
}

func TestAMessageOutlastsAFailingDisk(t *testing.T) {
	r := start(t, nil)
	r.failures.Store(1)
	if m := r.hearText("keep me"); m.Text != "keep me" {
		t.Errorf("got %q", m.Text)
	}
}

func TestWhatBecomesOfARefusedSend(t *testing.T) {
	r := start(t, nil)
	group := r.hearText("hello").Chat
	send := func(to chat.ID) string { return fmt.Sprintf("%T", r.Send(t.Context(), bot.Part{Chat: to, Text: "x"})) }
	for range 30 {
		send(group)
	}
	got := []string{send(group), send("wecom:stranger"), send("wecom:group/gone")}
	if want := []string{"*bot.NotSentError", "*bot.ClosedError", "*bot.RefusedError"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestABurstIsStoredWholeAndInOrder(t *testing.T) {
	const burst = 1000
	r := start(t, nil)
	go func() {
		for i := range burst {
			r.server.Say("wr1", "wo_1", standin.WeComText(fmt.Sprint("@bot ", i)))
		}
	}()
	for i := range burst {
		if m := r.next(); m.Text != fmt.Sprint(i) {
			t.Fatalf("message %d is %q", i, m.Text)
		}
	}
}
