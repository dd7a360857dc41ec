package bot_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"reins/bot"
	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/tasks"
)

var errTimeout = errors.New("timeout")

// wire is a channel that splits at "|" and fails as it is told.
type wire struct {
	fail  func(bot.Part) (lands bool, err error)
	takes time.Duration

	mu     sync.Mutex
	tries  int
	landed []bot.Part
}

func (w *wire) Name() string                { return "t" }
func (w *wire) Run(context.Context) error   { return nil }
func (w *wire) Render(text string) []string { return strings.Split(text, "|") }
func (w *wire) Traits() bot.Traits {
	return bot.Traits{ChatPace: []bot.Rate{{Every: time.Second, Burst: 1}}}
}

func (w *wire) Send(_ context.Context, part bot.Part) error {
	time.Sleep(w.takes)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tries++
	lands, err := true, error(nil)
	if w.fail != nil {
		lands, err = w.fail(part)
	}
	if lands {
		w.landed = append(w.landed, part)
	}
	return err
}

func (w *wire) texts() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var texts []string
	for _, part := range w.landed {
		texts = append(texts, part.Text)
	}
	return strings.Join(texts, "|")
}

// searchable is a wire that can look a part up.
type searchable struct{ *wire }

func (s searchable) Find(_ context.Context, part bot.Part, _ time.Time) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.landed, func(p bot.Part) bool { return p.Key == part.Key }), nil
}

type office struct {
	*testing.T
	db *store.DB
}

func deliverBy(t *testing.T, channel bot.Channel, play func(office)) {
	synctest.Test(t, func(t *testing.T) {
		db := standin.OpenDB(t, t.TempDir())
		process, err := tasks.Join(t.Context(), db, "", standin.Log(t))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = process.Leave() })
		standin.Background(t, bot.Courier{Process: process, Channel: channel, Log: standin.Log(t)}.Run)
		play(office{t, db})
	})
}

func (o office) post(in chat.ID, text string) { o.postInLane(in, "", text) }

func (o office) postInLane(in chat.ID, lane, text string) {
	err := o.db.Write(o.Context(), func(tx *store.Tx) error {
		_, err := tasks.Post(tx, tasks.Letter{Chat: in, Lane: lane, Text: text})
		return err
	})
	if err != nil {
		o.Fatal(err)
	}
	synctest.Wait()
}

func (o office) expectAfter(wait time.Duration, want ...tasks.Delivery) {
	o.Helper()
	time.Sleep(wait)
	err := o.db.Read(o.Context(), func(tx *store.Tx) error {
		got, err := store.All(tx, store.Value[tasks.Delivery], `SELECT status FROM outbox ORDER BY id`)
		if !slices.Equal(got, want) {
			o.Errorf("the outbox holds %v, want %v", got, want)
		}
		return err
	})
	if err != nil {
		o.Fatal(err)
	}
}

func TestAnAnswerWaitsOutAnOutageOfMinutes(t *testing.T) {
	var back time.Time
	channel := &wire{fail: func(bot.Part) (bool, error) {
		if time.Now().Before(back) {
			return false, &bot.NotSentError{Err: errors.New("no network")}
		}
		return true, nil
	}}
	deliverBy(t, channel, func(o office) {
		back = time.Now().Add(3 * time.Minute)
		o.post("t:a", "first")
		o.post("t:a", "second")
		o.expectAfter(179*time.Second, tasks.Pending, tasks.Pending)
		o.expectAfter(65*time.Second, tasks.Sent, tasks.Sent)
	})
	if channel.texts() != "first|second" || channel.tries > 12 {
		t.Errorf("%q landed in %d tries", channel.texts(), channel.tries)
	}
}

func TestPaceAndThrottlingHoldOnlyTheirOwnChat(t *testing.T) {
	throttled := false
	channel := &wire{fail: func(part bot.Part) (bool, error) {
		if part.Chat == "t:throttled" && !throttled {
			throttled = true
			return false, &bot.NotSentError{Err: errors.New("429"), RetryAfter: 30 * time.Second}
		}
		return true, nil
	}}
	deliverBy(t, channel, func(o office) {
		o.post("t:throttled", "late")
		o.post("t:busy", "1|2|3")
		o.post("t:quiet", "now")
		o.post("elsewhere:a", "not ours")
		for _, step := range []struct {
			wait time.Duration
			want string
		}{{0, "1|now"}, {1500 * time.Millisecond, "1|now|2"}, {28 * time.Second, "1|now|2|3"}, {time.Second, "1|now|2|3|late"}} {
			if time.Sleep(step.wait); channel.texts() != step.want {
				o.Errorf("%q has landed, want %q", channel.texts(), step.want)
			}
		}
	})
}

func TestEachWayOfNotBeingDeliveredIsRecorded(t *testing.T) {
	for want, err := range map[tasks.Delivery]error{
		tasks.Refused: &bot.RefusedError{Err: errors.New("archived")},
		tasks.Unknown: errTimeout,
		tasks.Expired: &bot.NotSentError{Err: errors.New("throttled"), RetryAfter: 3 * time.Hour},
	} {
		channel := &wire{fail: func(part bot.Part) (bool, error) {
			if part.Text == "doomed" {
				return false, err
			}
			return true, nil
		}}
		deliverBy(t, channel, func(o office) {
			o.post("t:a", "doomed")
			o.post("t:a", "next")
			wait := time.Minute
			if want == tasks.Expired {
				wait = 28 * time.Hour
			} else if time.Sleep(wait); channel.texts() != "next" || channel.tries != 2 {
				o.Errorf("%s: %q landed in %d tries", want, channel.texts(), channel.tries)
			}
			o.expectAfter(wait, want, tasks.Sent)
		})
	}
}

func TestEveryPartLandsOnceAndInOrderWhateverFails(t *testing.T) {
	standin.Property(t, 30, func(r *rapid.T) {
		faults := rapid.SliceOfN(rapid.SampledFrom([]string{"", "not sent", "lost", "landed"}), 0, 6).Draw(r, "faults")
		sizes := rapid.SliceOfN(rapid.IntRange(1, 3), 1, 3).Draw(r, "parts")
		channel := &wire{fail: func(bot.Part) (bool, error) {
			fault := ""
			if len(faults) > 0 {
				fault, faults = faults[0], faults[1:]
			}
			switch fault {
			case "":
				return true, nil
			case "not sent":
				return false, &bot.NotSentError{Err: errTimeout}
			}
			return fault == "landed", errTimeout
		}}
		var all []string
		deliverBy(t, searchable{channel}, func(o office) {
			for i, size := range sizes {
				for part := range size {
					all = append(all, fmt.Sprint(i, ".", part))
				}
				o.post("t:a", strings.Join(all[len(all)-size:], "|"))
			}
			o.expectAfter(2*time.Minute, slices.Repeat([]tasks.Delivery{tasks.Sent}, len(sizes))...)
		})
		if want := strings.Join(all, "|"); channel.texts() != want {
			r.Errorf("%q landed, want %q", channel.texts(), want)
		}
	})
}

func TestASendStillOnItsWayIsNotRepeated(t *testing.T) {
	channel := &wire{takes: 20 * time.Second}
	channel.fail = func(part bot.Part) (bool, error) {
		time.AfterFunc(3*time.Second, func() {
			channel.mu.Lock()
			defer channel.mu.Unlock()
			channel.landed = append(channel.landed, part)
		})
		return false, errTimeout
	}
	deliverBy(t, searchable{channel}, func(o office) {
		o.post("t:a", "slow")
		o.expectAfter(time.Minute, tasks.Sent)
	})
	if channel.texts() != "slow" {
		t.Errorf("%q landed", channel.texts())
	}
}

func TestAFailingLaneHoldsUpNoOtherInItsChat(t *testing.T) {
	channel := &wire{fail: func(part bot.Part) (bool, error) {
		if part.Text == "stuck" {
			return false, &bot.NotSentError{Err: errTimeout}
		}
		return true, nil
	}}
	deliverBy(t, channel, func(o office) {
		for _, text := range []string{"stuck", "1", "2", "3"} {
			o.postInLane("t:a", text, text)
		}
		o.expectAfter(2500*time.Millisecond, tasks.Pending, tasks.Sent, tasks.Sent, tasks.Pending)
		o.expectAfter(time.Second, tasks.Pending, tasks.Sent, tasks.Sent, tasks.Sent)
	})
}
