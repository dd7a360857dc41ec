package bot_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"reins/bot"
	"reins/configs"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
)

func (w *world) report(p *phone, state chat.State, link string) {
	p.Report(w.Context(), chat.Health{State: state, Link: link})
}

func TestAnOutageIsToldOnceByAnotherRouteAndABlipNever(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		w.report(w.a, chat.Down, "")
		time.Sleep(59 * time.Second)
		w.report(w.a, chat.Up, "")
		time.Sleep(2 * time.Hour)
		w.hears(w.b)

		for try := range 10 {
			w.a.Report(w.Context(), chat.Health{State: chat.Down, Cause: fmt.Sprint("try ", try)})
			time.Sleep(25 * time.Second)
		}
		w.hears(w.b, "b:owner a is down. try 2")
		w.mention("m", "needs an OK")
		w.hears(w.b, "Request 2")
		w.a.parts()

		w.report(w.b, chat.LoggedOut, "")
		time.Sleep(10 * time.Minute)
		w.hears(w.hook, "b is logged out")
		w.report(w.a, chat.Up, "")
		w.report(w.b, chat.Up, "")
		time.Sleep(10 * time.Minute)
		w.hears(w.hook, "b is up again")
		w.hears(w.b, "a is up again")
		w.hears(w.a)
	})
}

func TestTheFirstQRCodeGoesAtOnceAndStatusHasTheNewest(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		w.report(w.a, chat.LoggedOut, "")
		w.report(w.a, chat.WaitingForScan, "https://qr.example/1")
		w.hears(w.b, "scan a QR code. https://qr.example/1")
		time.Sleep(5 * time.Minute)
		w.report(w.a, chat.WaitingForScan, "https://qr.example/2")
		w.hears(w.b)
		w.must(w.b.Commit(w.Context(), bot.Batch{Messages: []chat.Message{{Chat: "b:owner", Direct: true, Sender: "owner", Key: "1", Text: "status"}}}))
		w.hears(w.b, "https://qr.example/2…b is up")
		w.dm("m", "status")
		if text := w.a.parts()[0].Text; strings.Contains(text, "qr.example") {
			w.Errorf("a member sees %q", text)
		}
		w.commit(bot.Batch{Notices: []tasks.Notice{func(*configs.Phrases) string { return "your code" }}})
		w.hears(w.b, "your code")
	})
}

func TestAnOwnerWhoHasNotWrittenIsAlertedInTheMachinesLanguage(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		w.must(w.db.Write(w.Context(), func(*store.Tx) error { // only the writer reads it
			w.office.Language = chat.Chinese
			return nil
		}))
		w.report(w.a, chat.WaitingForScan, "https://qr.example/1")
		w.hears(w.b, "扫")
	})
}

func TestAQRCodeWaitsBrieflyForADMBeforeItTakesTheWebhook(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		w.report(w.b, chat.Down, "")
		w.report(w.a, chat.WaitingForScan, "https://qr.example/1")
		time.Sleep(time.Second)
		w.report(w.b, chat.Up, "")
		w.hears(w.b, "https://qr.example/1")
		w.report(w.a, chat.Up, "")
		w.hears(w.b, "a is logged in")
		w.hears(w.hook)

		w.report(w.b, chat.Down, "")
		w.report(w.a, chat.WaitingForScan, "https://qr.example/2")
		time.Sleep(6 * time.Second)
		w.hears(w.hook, "https://qr.example/2")
	})
}

func TestAClosedWindowHoldsLettersAndReleasesTheMostImportantFirst(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		w.a.failWith(closed)
		w.post(tasks.Letter{Chat: "a:owner", Text: "the report"})
		w.dm("owner", "the digest")
		w.a.failWith(func(part bot.Part) error {
			if part.Chat == "a:group" {
				return nil
			}
			return closed(part)
		})
		w.mention("m", "needs an OK")
		time.Sleep(30 * time.Minute)
		w.hears(w.a, "a:group")
		w.hears(w.b, "Request 3", "Not delivered to a:owner (held: 3): the window has closed")
		w.stores(`SELECT status FROM outbox WHERE chat = 'a:owner'`, "held|held|held")
		if w.a.tries != 4 {
			w.Errorf("%d tries for 4 letters", w.a.tries)
		}

		room := 2
		w.a.failWith(func(part bot.Part) error {
			if room--; room < 0 {
				return closed(part)
			}
			return nil
		})
		w.commit(bot.Batch{Reopen: []chat.ID{"a:owner"}})
		if parts := w.hears(w.a, "Request 3…学习群", "re: the digest"); !slices.Equal(parts[0].Approvals, []int64{3}) || parts[1].Approvals != nil {
			w.Errorf("buttons: %v, %v", parts[0].Approvals, parts[1].Approvals)
		}
		w.a.failWith(nil)
		w.commit(bot.Batch{Reopen: []chat.ID{"a:owner"}})
		w.hears(w.a, "the report")
		w.hears(w.b)
	})
}

func TestARefusalIsToldOnceByAnotherRoute(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		refuse := func(cause string, in ...chat.ID) {
			w.a.failWith(func(bot.Part) error { return &bot.RefusedError{Err: errors.New(cause)} })
			for _, to := range in {
				w.post(tasks.Letter{Chat: to, Text: "the digest"})
			}
			time.Sleep(2 * time.Minute)
		}
		refuse("no entry", "a:1", "a:2")
		w.hears(w.b, "Not delivered to a:1 (given up: 1): no entry")
		refuse("no entry", "a:1")
		w.commit(bot.Batch{Explained: []error{errors.New("not invited")}})
		refuse("not invited", "a:3")
		w.hears(w.b)
		w.report(w.b, chat.Down, "")
		refuse("blocked", "a:owner")
		w.hears(w.hook, "Not delivered to a:owner (given up: 1): blocked")
	})
}

func TestRefusalsThatDifferOnlyInTheirTraceAreOneTrouble(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		w.a.failWith(func(part bot.Part) error {
			return &bot.RefusedError{Err: bot.CodeError{Platform: "WeCom", Code: 93006, Message: "invalid chatid, hint: [" + part.Key + "]"}}
		})
		for range 3 {
			w.post(tasks.Letter{Chat: "a:1", Text: "the digest"})
			time.Sleep(2 * time.Minute)
		}
		w.hears(w.b, "invalid chatid")
	})
}

// A write would wake the other nodes' watches, and theirs ours.
func TestTheWatchWritesNothingForWhatItHasTold(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		w.a.failWith(closed)
		w.post(tasks.Letter{Chat: "a:1", Text: "the digest"})
		time.Sleep(2 * time.Minute)
		w.hears(w.b, "held: 1")
		w.post(tasks.Letter{Chat: "a:1", Text: "another"})
		w.stores(`SELECT CAST(count AS TEXT) FROM tallies WHERE name = 'closed a:1'`, "1")
	})
}

func TestSendsThatKeepFailingAreToldOnceUnlessAnOutageExplainsThem(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		fail := func(lasting time.Duration) {
			w.a.failWith(func(bot.Part) error { return &bot.NotSentError{Err: errors.New("too often")} })
			w.post(tasks.Letter{Chat: "a:1", Text: "the digest"})
			time.Sleep(lasting)
			w.a.failWith(nil)
		}
		w.report(w.a, chat.Down, "")
		fail(5 * time.Minute)
		w.report(w.a, chat.Up, "")
		time.Sleep(5 * time.Minute)
		fail(20 * time.Second)
		time.Sleep(5 * time.Minute)
		w.hears(w.b, "a is down", "a is up again")
		w.hears(w.a, "the digest", "the digest")

		fail(10 * time.Minute)
		time.Sleep(time.Minute)
		w.hears(w.b, "Not delivered to a:1 (still trying: 1): too often")
		w.hears(w.a, "the digest")
	})
}

func TestWhatIsOfNoMoreUseIsNotReleased(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		w.a.failWith(closed)
		w.report(w.a, chat.LoggedOut, "")
		w.post(tasks.Letter{Chat: "a:owner", Text: "the report"})
		w.dm("owner", "an old question")
		w.dm("owner", "needs an OK")
		w.must(w.b.Commit(w.Context(), bot.Batch{Messages: []chat.Message{{Chat: "b:owner", Direct: true, Sender: "owner", Key: "1", Text: "approve 3"}}}))
		synctest.Wait()
		w.must(w.db.Write(w.Context(), func(tx *store.Tx) error { // sooner done than a day on the fake clock
			return tx.Exec(`UPDATE outbox SET created_at = created_at - $1`, (25 * time.Hour).Milliseconds())
		}))
		w.a.failWith(nil)
		w.report(w.a, chat.Up, "")
		w.hears(w.a, "the report")
		w.stores(`SELECT status FROM outbox WHERE chat = 'a:owner' ORDER BY id`, "sent|expired|expired|expired|expired")
	})
}

func TestAReopeningDuringASendIsNotLost(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		w.a.failWith(func(part bot.Part) error {
			w.a.fail = nil
			return cmp.Or(w.a.Commit(w.Context(), bot.Batch{Reopen: []chat.ID{part.Chat}}), closed(part))
		})
		w.dm("owner", "hello")
		w.hears(w.a, "re: hello")
	})
}

func TestEveryRateHoldsAndTooFastStopsTheWholeChannel(t *testing.T) {
	traits := bot.Traits{
		ChatPace:    []bot.Rate{bot.AtMost(10, time.Minute), bot.AtMost(25, 10*time.Minute)},
		ChannelPace: []bot.Rate{bot.AtMost(15, time.Minute)},
	}
	inWorld(t, traits, func(w *world) {
		sent, refusedAt := map[chat.ID][]time.Time{}, time.Time{}
		w.a.failWith(func(part bot.Part) error {
			if len(sent[""]) == 20 && refusedAt.IsZero() {
				refusedAt = time.Now()
				return &bot.NotSentError{Err: errors.New("too fast"), RetryAfter: 90 * time.Second, WholeChannel: true}
			}
			sent[""], sent[part.Chat] = append(sent[""], time.Now()), append(sent[part.Chat], time.Now())
			return nil
		})
		for i := range 90 {
			w.post(tasks.Letter{Chat: chat.ID(fmt.Sprint("a:", i%3)), Lane: fmt.Sprint(i), Text: "x"})
		}
		time.Sleep(20 * time.Minute)
		if got := len(w.a.parts()); got != 90 || sent[""][20].Sub(refusedAt) < 90*time.Second {
			w.Fatalf("%d were sent, one %v after the refusal", got, sent[""][20].Sub(refusedAt))
		}
		for _, limit := range []struct {
			in     chat.ID
			count  int
			period time.Duration
		}{{"", 15, time.Minute}, {"a:0", 10, time.Minute}, {"a:1", 25, 10 * time.Minute}} {
			times := sent[limit.in]
			for i := range times[limit.count:] {
				if span := times[i+limit.count].Sub(times[i]); span < limit.period {
					w.Errorf("%q got %d within %v", limit.in, limit.count+1, span)
				}
			}
		}
	})
}

func TestARequestDecidedElsewhereDoesNotArriveAfterAnOutage(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		w.b.failWith(func(bot.Part) error { return &bot.NotSentError{Err: errors.New("no network")} })
		w.mention("m", "needs an OK")
		w.dm("owner", "deny 2")
		w.b.failWith(nil)
		time.Sleep(time.Minute)
		w.hears(w.b)
		w.stores(`SELECT status FROM outbox WHERE channel = 'b'`, "expired")
	})
}
