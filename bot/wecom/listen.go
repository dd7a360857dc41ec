package wecom

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/cenkalti/backoff/v5"

	"reins/bot"
	"reins/internal/chat"
)

const (
	waitingArrivals = 1024
	largestBatch    = 256
)

// arrival is a message on its way to the disk.
type arrival struct {
	message chat.Message
	stored  func(context.Context) // if set, is called afterwards
}

// hear runs in the socket's reader, so it makes no call.
func (c *Channel) hear(f frame, arrivals chan<- arrival) error {
	var body callback
	if err := json.Unmarshal(f.Body, &body); err != nil {
		c.log.Warn("skipping a WeCom callback that cannot be read", "cmd", f.Cmd, "err", err)
		return nil
	}
	switch {
	case f.Cmd == cmdMessage:
		if m, ok := c.message(body); ok {
			c.expect(m, f.Headers.RequestID)
			arrivals <- arrival{message: m}
		}
	case f.Cmd != cmdEvent:
	case body.Event.Type == eventEvicted:
		return errEvicted
	case body.Event.Type == eventClick:
		if a, ok := c.clicked(body, f.Headers.RequestID); ok {
			arrivals <- a
		}
	}
	return nil
}

// store commits whatever has come meanwhile, together, until arrivals is closed.
func (c *Channel) store(ctx context.Context, arrivals <-chan arrival) {
	var following sync.WaitGroup
	defer following.Wait()
	for first := range arrivals {
		all := []arrival{first}
		for range min(len(arrivals), largestBatch) {
			all = append(all, <-arrivals)
		}
		if err := c.commit(ctx, all); err != nil {
			c.log.Error("messages from WeCom are lost", "messages", len(all), "err", err)
			continue
		}
		for _, a := range all {
			if a.stored != nil {
				following.Go(func() { a.stored(ctx) })
			}
		}
	}
}

// commit keeps trying, and tries once even at shutdown: WeCom never sends a message again on request.
func (c *Channel) commit(ctx context.Context, all []arrival) error {
	var batch bot.Batch
	for _, a := range all {
		if batch.Messages = append(batch.Messages, a.message); a.message.Direct {
			batch.Reopen = append(batch.Reopen, a.message.Chat)
		}
	}
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, c.host.Commit(context.WithoutCancel(ctx), batch) })
	return err
}
