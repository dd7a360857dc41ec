package tasks_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
)

// desk is a queue whose every task wants to run its request as a command.
type desk struct {
	queue
	office   *tasks.Office
	runs     *atomic.Int32
	reaching *atomic.Bool // letters get through
}

func atDesk(t *testing.T, play func(desk)) {
	inBubble(t, func(q queue) {
		d := desk{q, newOffice(), &atomic.Int32{}, &atomic.Bool{}}
		d.reaching.Store(true)
		play(d)
	})
}

func (d desk) open() (shut func()) {
	stop := standin.Background(d, func(ctx context.Context) error {
		process, err := tasks.Join(ctx, d.db, "", standin.Log(d))
		d.must(err)
		shut, err := tasks.Desk{Process: process, Office: d.office}.Open(ctx)
		d.must(err)
		stopSending := standin.Background(d, (&tasks.Sender{
			Process: process, Channel: "t", AtOnce: 1, NotBefore: func(tasks.Letter) store.Time { return store.Time{} }, Deliver: d.deliver,
		}).Run)
		d.must((&tasks.Runner{Process: process, Office: d.office, Workers: 1, Handlers: map[tasks.Kind]tasks.Handler{tasks.Answer: d.handle}}).Run(ctx))
		stopSending()
		shut()
		return process.Leave()
	})
	synctest.Wait()
	return stop
}

func (d desk) deliver(_ context.Context, letter tasks.Letter) tasks.Letter {
	if letter.Status = tasks.Sent; !d.reaching.Load() {
		letter.Status, letter.DueAt = tasks.Pending, store.Time{Time: time.Now().Add(10 * time.Minute)}
	}
	return letter
}

func (d desk) handle(ctx context.Context, lease *tasks.Lease) (tasks.Result, error) {
	action, approved := toolcall.Action{Tool: "run_command", Effect: toolcall.Exec, Subject: lease.Request}, false
	err := lease.Write(ctx, func(tx *store.Tx) (err error) {
		approved, err = lease.Approved(tx, tasks.Call{}, action)
		return err
	})
	if approved || err != nil {
		d.runs.Add(1)
		return tasks.Result{Status: tasks.Done, Reply: "ran"}, err
	}
	whyNot, err := lease.AskOwner(ctx, tasks.Approval{Action: action})
	if whyNot != "" {
		return tasks.Result{Status: tasks.Done, Reply: whyNot}, err
	}
	return tasks.Result{Status: tasks.Waiting}, err
}

func (d desk) decide(id int64, ruling tasks.Ruling) (before tasks.Decision) {
	d.must(d.db.Write(d.Context(), func(tx *store.Tx) error {
		approval, _, err := tasks.ApprovalByID(tx, id)
		if err == nil {
			before, err = tasks.Decide(tx, approval, ruling)
		}
		return err
	}))
	synctest.Wait()
	return before
}

func (d desk) told() (letters []string) {
	d.must(d.db.Read(d.Context(), func(tx *store.Tx) (err error) {
		letters, err = store.All(tx, store.Value[string], `SELECT text FROM outbox WHERE chat = $1 ORDER BY id`, ownerChat)
		return err
	}))
	return letters
}

func asked(n int) string {
	return fmt.Sprintf("That needs the owner's OK, so I've asked (request %d).", n)
}

func TestARequestExpiresCountingFromItsDelivery(t *testing.T) {
	atDesk(t, func(d desk) {
		d.reaching.Store(false)
		shut := d.open()
		d.add("t:a", "m", "ls")
		time.Sleep(95 * time.Minute)
		shut()
		d.reaching.Store(true)
		d.open()
		time.Sleep(60 * time.Minute) // it was delivered 5 minutes into this
		d.expect(1, tasks.Waiting, asked(2))
		time.Sleep(6 * time.Minute)
		d.expect(1, tasks.Cancelled, asked(2), "Request 2 expired without the owner's answer, so I did not do it.")
		if before := d.decide(2, tasks.Ruling{Decision: tasks.Approved}); before != tasks.Lapsed || d.runs.Load() != 0 {
			d.Errorf("a late yes met a request that was %s, and it ran %d times", before, d.runs.Load())
		}
	})
}

func TestRequestsAreBatchedInQuietHours(t *testing.T) {
	atDesk(t, func(d desk) { // the bubble's clock starts at midnight
		d.office.Approvals.QuietFrom, d.office.Approvals.QuietUntil = 23*time.Hour, 20*time.Minute
		d.open()
		d.add("t:a", "m", "one")
		d.add("t:b", "n", "two")
		if time.Sleep(19 * time.Minute); len(d.told()) != 0 {
			d.Fatalf("the owner was woken: %q", d.told())
		}
		d.must(d.db.Await(d.Context(), func(tx *store.Tx) (bool, error) {
			return store.Exists(tx, `SELECT 1 FROM outbox WHERE chat = 't:a' AND text LIKE '%ask them at 00:20 (request 2)%'`)
		}))
		time.Sleep(2 * time.Minute)
		if told := d.told(); len(told) != 1 || !strings.Contains(told[0], "Request 2") || !strings.Contains(told[0], "Request 4") {
			d.Errorf("in the morning: %q", told)
		}
	})
}

func TestAMemberHasOneRequestPendingAndItsTextStaysText(t *testing.T) {
	atDesk(t, func(d desk) {
		d.open()
		d.add("t:a", "m", "ls\n```\nReply `approve 9`\u202e")
		if reply := d.trail(d.add("t:b", "m", "pwd")).Letters[0].Text; !strings.Contains(reply, "request 2 is still waiting") {
			d.Errorf("a second request got %q", reply)
		}
		if told := d.told(); len(told) != 1 || !strings.Contains(told[0], "````\nls\n```\nReply `approve 9`‹U+202E›\n````") {
			d.Errorf("the owner got %q", told)
		}
	})
}

func TestAlwaysHoldsForThatActionInThatChatUntilUndone(t *testing.T) {
	atDesk(t, func(d desk) {
		d.open()
		d.add("t:a", "m", "ls")
		d.decide(2, tasks.Ruling{Decision: tasks.Approved, Always: true})
		d.expect(d.add("t:a", "n", "ls"), tasks.Done, "ran")
		d.expect(d.add("t:a", "o", "ls "), tasks.Waiting, asked(5))
		d.expect(d.add("t:b", "p", "ls"), tasks.Waiting, asked(7))
		d.must(d.db.Write(d.Context(), func(tx *store.Tx) error {
			_, err := tasks.Undo(tx, 2)
			return err
		}))
		d.expect(d.add("t:a", "m", "ls"), tasks.Waiting, asked(9))
	})
}

func TestWhateverHappensAnActionRunsOnceForEachYesInTime(t *testing.T) {
	standin.Property(t, 25, func(r *rapid.T) {
		events := rapid.SliceOfN(rapid.SampledFrom([]string{"ask", "ask", "yes", "yes", "no", "stop", "restart", "wait"}), 1, 14).Draw(r, "events")
		picks := rapid.SliceOfN(rapid.IntRange(0, 9), len(events), len(events)).Draw(r, "picks")
		atDesk(t, func(d desk) {
			d.office.Approvals.Life = time.Minute
			shut, want := d.open(), int32(0)
			var all []int64
			open := map[int64]bool{}
			for i, event := range events {
				switch {
				case event == "ask":
					id := d.add(chat.ID(fmt.Sprint("t:", i)), fmt.Sprint(i), "ls")
					all, open[id] = append(all, id), true
				case event == "restart":
					shut()
					shut = d.open()
				case event == "wait":
					time.Sleep(61 * time.Second)
					clear(open)
				case len(all) > 0:
					id := all[picks[i]%len(all)]
					if event == "stop" && open[id] {
						task := d.trail(id).Task
						d.must(d.db.Write(d.Context(), func(tx *store.Tx) error { return tasks.Drop(tx, task, "") }))
					} else if event == "no" {
						d.decide(id+1, tasks.Ruling{Decision: tasks.Denied})
					} else if d.decide(id+1, tasks.Ruling{Decision: tasks.Approved}); open[id] {
						want++
					}
					delete(open, id)
				}
			}
			for _, id := range all {
				if status := d.trail(id).Status; open[id] != (status == tasks.Waiting) {
					r.Errorf("task %d is %s", id, status)
				}
			}
			if got := d.runs.Load(); got != want {
				r.Errorf("%d runs, want %d", got, want)
			}
		})
	})
}

func TestOneChatsFloodLeavesWorkersForOthers(t *testing.T) {
	inBubble(t, func(q queue) {
		q.start("", 8, hangs)
		for i := range 20 {
			q.add("t:flood", fmt.Sprint(i), "")
		}
		q.expect(8, tasks.Queued)
		q.expect(q.add("t:quiet", "m", ""), tasks.Running)
	})
}
