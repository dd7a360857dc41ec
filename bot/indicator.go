package bot

import (
	"context"
	"fmt"
	"time"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/sleep"
	"reins/internal/store"
	"reins/tasks"
)

const (
	// SlowAfter is how long a request takes before an Indicator hears of it.
	SlowAfter = 3 * time.Second

	indicateEvery = time.Second
	mostIndicated = 100
)

// Indicator is a Channel whose signs of work stay until it removes them.
type Indicator interface {
	// Indicate is given all the channel's slow requests, oldest first: at the start,
	// and each second while there is work or it reports that some sign is still up.
	// What it showed for any other request, before a restart too, must go.
	// Before each post it asks takeTurn, which keeps to the pace of the letters.
	Indicate(ctx context.Context, slow []Work, takeTurn func(chat.ID) bool) (showing bool)
}

// Work is a request that is slow.
type Work struct {
	Chat        chat.ID
	Thread, Key string
	Since       time.Time
	Status      string // Markdown, with none of the model's words
}

// indicate follows the queue itself, so that no way of ending a task can leave a sign behind.
func (l *link) indicate(ctx context.Context, channel Indicator) {
	for {
		if !sleep.For(ctx, indicateEvery) {
			return
		}
		slow, err := store.Get(ctx, l.DB, l.slowWork)
		if err == nil && !channel.Indicate(ctx, slow, l.pacer.takeSpare) {
			err = l.DB.Await(ctx, func(tx *store.Tx) (bool, error) {
				busy, err := tasks.Busy(tx, l.name, store.Now(), 1)
				return len(busy) > 0, err
			})
		}
		if err != nil && ctx.Err() == nil {
			l.Log.Warn("cannot tell which tasks are slow", "channel", l.name, "err", err)
		}
	}
}

func (l *link) slowWork(tx *store.Tx) (slow []Work, _ error) {
	busy, err := tasks.Busy(tx, l.name, store.Time{Time: time.Now().Add(-SlowAfter)}, mostIndicated)
	for _, b := range busy {
		p := configs.PhrasesIn(b.Language)
		status := fmt.Sprintf(p.StillWorking, b.Task, time.Since(b.Since.Time).Round(time.Minute)/time.Minute, b.Calls)
		if b.Status == tasks.Queued {
			status = fmt.Sprintf(p.StillQueued, b.Task)
		}
		slow = append(slow, Work{Chat: b.Chat, Thread: b.Thread, Key: b.Key, Since: b.Since.Time, Status: status})
	}
	return slow, err
}
