package tasks

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
)

// maxCrashes ends a task that may itself be what kills the process.
const maxCrashes = 10

// Result is how a task ended.
type Result struct {
	Status  Status
	Reply   string // verified, or the bot's own words
	Cause   string // of a failure, for the operator
	Trouble Trouble
	Steps   []Step // the last ones, which commit with the end
}

// Handler does one kind of task. If ctx ends it returns an error, and the task
// is resumed later.
type Handler func(context.Context, *Lease) (Result, error)

// Runner claims tasks and has their handlers do them.
type Runner struct {
	Process   *Process
	Workers   int
	Handlers  map[Kind]Handler
	OwnerChat chat.ID // where the owner hears of lasting trouble
}

// Run works until ctx ends, and then hands unfinished tasks back to the queue.
func (r *Runner) Run(ctx context.Context) error {
	return store.Serve(ctx, r.Process.db, queueTopic, r.claim, func(lease *Lease) { r.work(ctx, lease) })
}

func (r *Runner) claim(tx *store.Tx) ([]*Lease, error) {
	p := r.Process
	busy, _, err := store.One(tx, store.Value[int], `SELECT count(*) FROM bot_tasks WHERE at_head AND holder = $1`, p.seat.Holder)
	if err != nil || busy >= r.Workers {
		return nil, err
	}
	// A bare parameter as the limit would have SQLite plan the query anew each time.
	ready, err := store.All(tx, taskColumns,
		selectTasks+`WHERE at_head AND holder = '' AND ($1 = '' OR chat = $1) ORDER BY id LIMIT $2 + 0`, p.only, r.Workers-busy)
	if err != nil {
		return nil, err
	}
	leases := make([]*Lease, len(ready))
	for i, task := range ready {
		task.Status, task.epoch = Running, task.epoch+1
		err := tx.Exec(`UPDATE bot_tasks SET status = 'running', holder = $2, epoch = $3 WHERE id = $1`, task.ID, p.seat.Holder, task.epoch)
		if err != nil {
			return nil, err
		}
		leases[i] = &Lease{Task: task, process: p}
	}
	return leases, nil
}

func (r *Runner) work(ctx context.Context, lease *Lease) {
	log := r.Process.log
	result, err := r.handle(ctx, lease)
	if err != nil && ctx.Err() != nil {
		if err := lease.Write(ctx, lease.release); err != nil {
			log.Warn("could not hand a task back; the next start will take it", "task", lease.ID, "err", err)
		}
		return
	}
	if err != nil {
		result = Result{Status: Failed, Reply: configs.PhrasesIn(lease.Language).Broke(lease.ID), Cause: err.Error()}
	}
	err = lease.Write(ctx, func(tx *store.Tx) error { return r.finish(tx, lease.Task, result) })
	switch {
	case err != nil:
		log.Error("a task's end was not recorded", "task", lease.ID, "err", err)
	case result.Status == Done:
		log.Info("task done", "task", lease.ID, "chat", lease.Chat, "took", time.Since(lease.CreatedAt.Time).Round(time.Millisecond))
	default:
		log.Warn("task failed", "task", lease.ID, "chat", lease.Chat, "cause", result.Cause)
	}
}

func (r *Runner) handle(ctx context.Context, lease *Lease) (_ Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	handler, known := r.Handlers[lease.Kind]
	switch {
	case !known:
		return Result{}, fmt.Errorf("no handler for tasks of kind %q", lease.Kind)
	case lease.Crashes >= maxCrashes:
		return Result{}, errors.New("the process died too many times during this task")
	}
	return handler(ctx, lease)
}

func (l *Lease) release(tx *store.Tx) error {
	tx.Wake(queueTopic)
	return tx.Exec(`UPDATE bot_tasks SET status = 'queued', holder = '' WHERE id = $1`, l.ID)
}

func (r *Runner) finish(tx *store.Tx, t Task, result Result) error {
	if err := AddSteps(tx, t.ID, result.Steps); err != nil {
		return err
	}
	if err := end(tx, t, result); err != nil {
		return err
	}
	if err := reply(tx, t, result.Reply); err != nil {
		return err
	}
	return r.trackTrouble(tx, t, result)
}

func end(tx *store.Tx, t Task, result Result) error {
	if result.Status != Done { // a handler that returned early may have left a call open
		if err := InterruptOpenCalls(tx, t.ID); err != nil {
			return err
		}
	}
	err := tx.Exec(`UPDATE bot_tasks SET status = $2, cause = $3, ended_at = $4, holder = '', at_head = FALSE WHERE id = $1`,
		t.ID, result.Status, result.Cause, store.Now())
	if err != nil {
		return err
	}
	tx.Wake(queueTopic)
	return tx.Exec(`UPDATE bot_tasks SET at_head = TRUE WHERE id = (SELECT min(id) FROM bot_tasks WHERE lane = $1 AND ended_at = 0)`, t.lane())
}

// reply names the asker wherever the place alone would not say whose answer it is.
func reply(tx *store.Tx, t Task, text string) (err error) {
	crowded := !t.Direct
	if crowded && t.Thread != "" {
		if crowded, err = memory.OthersAsked(tx, t.Chat, t.Thread, t.Sender); err != nil {
			return err
		}
	}
	letter := Letter{Task: t.ID, Lane: t.lane(), Chat: t.Chat, Thread: t.Thread, Text: text}
	if crowded {
		letter.Addressee = t.Sender
	}
	if err := Post(tx, letter); err != nil {
		return err
	}
	return memory.RecordAnswer(tx, t.Message, t.ID, text)
}
