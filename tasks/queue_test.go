package tasks_test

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

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/tasks"
)

const ownerChat = "t:owner"

func newOffice() *tasks.Office {
	return &tasks.Office{
		Roster:    gates.Roster{Configured: map[string]gates.OwnerAccount{"t": {Account: ownerChat, DM: ownerChat}}},
		Budget:    gates.Budget{Limits: configs.Limits{DailyTokens: 1000, OwnerReserve: 10, MemberTasksPerHour: 3}, Zone: time.UTC},
		Approvals: configs.Approvals{Life: time.Hour}, Channels: []string{"t"},
	}
}

type queue struct {
	*testing.T
	db *store.DB
}

// inBubble plays on a fresh queue and a fake clock.
func inBubble(t *testing.T, play func(queue)) {
	synctest.Test(t, func(t *testing.T) { play(queue{t, standin.OpenDB(t, t.TempDir())}) })
}

func (q queue) must(err error) {
	q.Helper()
	if err != nil {
		q.Fatal(err)
	}
}

func (q queue) add(in chat.ID, sender, request string) (id int64) {
	q.must(q.db.Write(q.Context(), func(tx *store.Tx) (err error) {
		id, err = tasks.Enqueue(tx, tasks.Task{Kind: tasks.Answer, Chat: in, Sender: chat.UserID(sender), Request: request})
		return err
	}))
	synctest.Wait()
	return id
}

// start runs a process. Its crash frees the lock and hands nothing back.
func (q queue) start(only chat.ID, workers int, handle tasks.Handler) (stop, crash func()) {
	process, err := tasks.Join(q.Context(), q.db, only, standin.Log(q))
	q.must(err)
	crash = sync.OnceFunc(func() { q.must(process.Leave()) })
	q.Cleanup(crash)
	runner := &tasks.Runner{Process: process, Workers: workers, Office: newOffice(), Handlers: map[tasks.Kind]tasks.Handler{tasks.Answer: handle}}
	stop = standin.Background(q, runner.Run)
	synctest.Wait()
	return stop, crash
}

func (q queue) trail(id int64) (trail tasks.Trail) {
	q.must(q.db.Read(q.Context(), func(tx *store.Tx) (err error) {
		trail, _, err = tasks.TrailOf(tx, id)
		return err
	}))
	return trail
}

func (q queue) expect(id int64, status tasks.Status, replies ...string) {
	q.Helper()
	trail := q.trail(id)
	var got []string
	for _, letter := range trail.Letters {
		got = append(got, letter.Text)
	}
	if trail.Status != status || !slices.Equal(got, replies) {
		q.Errorf("task %d is %s with replies %q, want %s with %q", id, trail.Status, got, status, replies)
	}
}

func answers(text string) tasks.Handler {
	return func(context.Context, *tasks.Lease) (tasks.Result, error) {
		return tasks.Result{Status: tasks.Done, Reply: text}, nil
	}
}

func hangs(ctx context.Context, _ *tasks.Lease) (tasks.Result, error) {
	<-ctx.Done()
	return tasks.Result{}, ctx.Err()
}

func TestLanesKeepTheirOrderAndWorkersTheirNumber(t *testing.T) {
	standin.Property(t, 30, func(r *rapid.T) {
		workers := rapid.IntRange(1, 4).Draw(r, "workers")
		lanes := rapid.SliceOfN(rapid.IntRange(0, 4), 1, 12).Draw(r, "lanes")
		seconds := rapid.SliceOfN(rapid.IntRange(0, 3), len(lanes), len(lanes)).Draw(r, "seconds")
		restartAt := rapid.IntRange(0, len(lanes)).Draw(r, "restart at")
		inBubble(t, func(q queue) {
			var mu sync.Mutex
			running, lastDone := map[chat.UserID]bool{}, map[chat.UserID]int64{}
			handle := func(ctx context.Context, lease *tasks.Lease) (result tasks.Result, err error) {
				mu.Lock()
				if running[lease.Sender] || len(running) >= workers || lease.ID <= lastDone[lease.Sender] {
					r.Errorf("task %d began beside %v, after %v", lease.ID, running, lastDone)
				}
				running[lease.Sender] = true
				mu.Unlock()
				select {
				case <-time.After(time.Duration(seconds[lease.ID-1]) * time.Second):
				case <-ctx.Done():
					err = ctx.Err()
				}
				mu.Lock()
				defer mu.Unlock()
				if delete(running, lease.Sender); err == nil {
					lastDone[lease.Sender] = lease.ID
				}
				return tasks.Result{Status: tasks.Done, Reply: lease.Request}, err
			}
			stop, _ := q.start("", workers, handle)
			for i, lane := range lanes {
				if i == restartAt {
					stop()
					q.start("", workers, handle)
				}
				q.add("t:a", fmt.Sprint(lane), fmt.Sprint(i))
			}
			time.Sleep(time.Duration(3*len(lanes)+1) * time.Second)
			for i := range lanes {
				q.expect(int64(i+1), tasks.Done, fmt.Sprint(i))
			}
		})
	})
}

func TestALeaseIsTakenBackWhenItsProcessEndsAndNeverBefore(t *testing.T) {
	inBubble(t, func(q queue) {
		wake := make(chan struct{})
		_, crash := q.start("t:a", 1, func(ctx context.Context, lease *tasks.Lease) (tasks.Result, error) {
			<-wake
			if err := lease.Write(ctx, func(*store.Tx) error { return nil }); !errors.Is(err, tasks.ErrLeaseLost) {
				q.Errorf("a write on a lost lease: %v", err)
			}
			return answers("stale")(ctx, lease)
		})
		id := q.add("t:a", "m", "")
		q.start("", 1, func(ctx context.Context, lease *tasks.Lease) (tasks.Result, error) {
			time.Sleep(time.Second)
			return answers("fresh")(ctx, lease)
		})
		q.add("t:b", "m", "keeps the first process from claiming again")
		time.Sleep(time.Minute)
		if trail := q.trail(id); trail.Status != tasks.Running || trail.Crashes != 0 {
			q.Fatalf("a live process lost its task: %+v", trail.Task)
		}
		crash()
		time.Sleep(250 * time.Millisecond)
		if q.trail(id).Crashes != 1 {
			q.Fatal("the task was not taken back within a quarter of a second")
		}
		close(wake)
		time.Sleep(2 * time.Second)
		q.expect(id, tasks.Done, "fresh")
	})
}

func TestAProcessForOneChatClaimsNoOther(t *testing.T) {
	inBubble(t, func(q queue) {
		q.start("t:mine", 4, answers("ok"))
		q.expect(q.add("t:other", "m", ""), tasks.Queued)
		q.expect(q.add("t:mine", "m", ""), tasks.Done, "ok")
	})
}

func TestAStopHandsTasksBackAndCountsNoCrash(t *testing.T) {
	inBubble(t, func(q queue) {
		stop, _ := q.start("", 1, hangs)
		id := q.add("t:a", "m", "")
		q.expect(id, tasks.Running)
		stop()
		if q.expect(id, tasks.Queued); q.trail(id).Crashes != 0 {
			q.Error("a clean stop counted as a crash")
		}
	})
}

func TestAFaultOfOursGivesOnePlainLineAndFreesTheLane(t *testing.T) {
	inBubble(t, func(q queue) {
		q.start("", 1, func(ctx context.Context, lease *tasks.Lease) (tasks.Result, error) {
			if lease.Request == "bad" {
				panic("secret detail")
			}
			return answers("ok")(ctx, lease)
		})
		q.expect(q.add("t:a", "m", "bad"), tasks.Failed, "Something broke on my side, so I have no answer. (task 1)")
		q.expect(q.add("t:a", "m", "good"), tasks.Done, "ok")
		if cause := q.trail(1).Cause; !strings.Contains(cause, "secret detail") {
			q.Errorf("the operator gets %q", cause)
		}
	})
}

func TestATaskThatKeepsKillingTheProcessIsEnded(t *testing.T) {
	inBubble(t, func(q queue) {
		id := q.add("t:a", "m", "")
		q.must(q.db.Write(q.Context(), func(tx *store.Tx) error { return tx.Exec(`UPDATE bot_tasks SET crashes = 10`) }))
		q.start("", 1, hangs)
		q.expect(id, tasks.Failed, "Something broke on my side, so I have no answer. (task 1)")
	})
}

func TestTheOwnerHearsOfATroubleOnceUntilItHasPassed(t *testing.T) {
	inBubble(t, func(q queue) {
		q.start("", 1, func(_ context.Context, lease *tasks.Lease) (tasks.Result, error) {
			return tasks.Result{Status: tasks.Status(lease.Request), Reply: "-", Trouble: tasks.Trouble{Name: "judge", Notice: func(*configs.Phrases) string { return "down" }}}, nil
		})
		play := func(wantNotices int, statuses ...string) {
			q.Helper()
			for _, status := range statuses {
				q.add("t:a", "m", status)
			}
			q.must(q.db.Read(q.Context(), func(tx *store.Tx) error {
				notices, err := store.All(tx, store.Value[string], `SELECT text FROM outbox WHERE chat = $1`, ownerChat)
				if len(notices) != wantNotices {
					q.Errorf("notices: %q, want %d", notices, wantNotices)
				}
				return err
			}))
			time.Sleep(11 * time.Minute)
		}
		play(1, "failed", "failed", "done", "failed")
		play(1, "failed")
		play(2, "done", "failed")
	})
}

func TestADatabaseThatFailsForAWhileLosesNoWork(t *testing.T) {
	inBubble(t, func(q queue) {
		exec := func(statement string) {
			q.must(q.db.Write(q.Context(), func(tx *store.Tx) error { return tx.Exec(statement) }))
		}
		exec(`CREATE UNIQUE INDEX broken ON task_steps (kind)`)
		exec(`INSERT INTO task_steps VALUES (0, 0, '', '', 0, 0, 0, 0, 0, '{}')`)
		q.start("", 1, func(ctx context.Context, lease *tasks.Lease) (tasks.Result, error) {
			err := lease.Write(ctx, func(tx *store.Tx) error { return lease.AddSteps(tx, []tasks.Step{{Seq: 1}}) })
			return tasks.Result{Status: tasks.Done, Reply: "ok"}, err
		})
		id := q.add("t:a", "m", "")
		time.Sleep(time.Minute)
		q.expect(id, tasks.Running)
		exec(`DROP INDEX broken`)
		time.Sleep(2 * time.Minute)
		q.expect(id, tasks.Done, "ok")
	})
}
