package tasks

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"reins/gates"
	"reins/internal/chat"
	"reins/internal/panics"
	"reins/internal/store"
	"reins/memory/learned"
)

// maxCrashes ends a task that may itself be what kills the process.
const maxCrashes = 10

// Result is how a task ended. If it is Waiting, all is already stored.
type Result struct {
	Status  Status
	Reply   string // verified, or the bot's own words; if empty, nothing is said
	Short   bool   // it is Done, but its reply admits that the request was not met
	Once    Once
	Cause   string // of a failure, for the operator
	Trouble Trouble
	Steps   []Step // the last ones, which commit with the end
	Lessons []learned.Lesson
}

// Once marks a reply that would be the same for many, so a chat hears it once.
// The zero value marks nothing.
type Once struct {
	Name  string
	Until time.Time
}

// Due reports whether the reply should be posted, and holds it said.
func (o Once) Due(tx *store.Tx) (bool, error) {
	if o.Name == "" {
		return true, nil
	}
	return gates.FirstTime(tx, o.Name, o.Until)
}

// Handler does one kind of task. If ctx ends it returns an error, and the task
// is resumed later.
type Handler func(context.Context, *Lease) (Result, error)

// Runner claims tasks and has their handlers do them.
type Runner struct {
	Process  *Process
	Office   *Office
	Workers  int
	Handlers map[Kind]Handler

	leases   sync.Map // of those being worked on
	lastChat chat.ID  // whose turn it last was; only the store's writer uses it
}

// Run works until ctx ends, and then hands unfinished tasks back to the queue.
func (r *Runner) Run(ctx context.Context) error {
	stop, err := r.Process.db.Follow(context.WithoutCancel(ctx), stopTopic, r.revokeLost)
	if err != nil {
		return err
	}
	defer stop()
	claim := func(tx *store.Tx) ([]*Lease, error) { return r.claim(ctx, tx) }
	return serve(ctx, r.Process, queueTopic, claim, func(lease *Lease) {
		defer r.leases.Delete(lease)
		defer lease.revoke(nil)
		r.work(ctx, lease)
	})
}

func (r *Runner) work(ctx context.Context, lease *Lease) {
	log, finish := r.Process.log, lease.finish
	result, err := r.handle(lease.life, lease)
	switch {
	case err == nil && result.Status == Waiting:
		log.Info("task waiting", "task", lease.ID, "chat", lease.Chat)
		return
	case err != nil && (ctx.Err() != nil || errors.Is(err, store.ErrUnavailable)):
		log.Debug("a task is handed back", "task", lease.ID, "why", err)
		if err := lease.Write(ctx, lease.release); err != nil && !errors.Is(err, ErrLeaseLost) {
			log.Warn("could not hand a task back; the next start will take it", "task", lease.ID, "err", err)
		}
		return
	case err != nil:
		result, finish = Result{Status: Failed, Cause: err.Error()}, lease.finishBroken
	}
	switch err = lease.Write(ctx, func(tx *store.Tx) error { return finish(tx, result) }); {
	case errors.Is(err, ErrLeaseLost):
		log.Info("task stopped", "task", lease.ID, "chat", lease.Chat)
	case err != nil:
		log.Error("a task's end was not recorded", "task", lease.ID, "err", err)
	case result.Status == Done:
		log.Info("task done", "task", lease.ID, "chat", lease.Chat, "took", time.Since(lease.CreatedAt.Time).Round(time.Millisecond))
	default:
		log.Warn("task failed", "task", lease.ID, "chat", lease.Chat, "cause", result.Cause)
	}
}

func (r *Runner) handle(ctx context.Context, lease *Lease) (_ Result, err error) {
	defer panics.Into(&err)
	if err := lease.awaitSure(ctx); err != nil {
		return Result{}, err
	}
	handler, known := r.Handlers[lease.Kind]
	switch {
	case !known:
		return Result{}, fmt.Errorf("no handler for tasks of kind %q", lease.Kind)
	case lease.Crashes >= maxCrashes:
		return Result{}, errors.New("the process died too many times during this task")
	}
	return handler(ctx, lease)
}
