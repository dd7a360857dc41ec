package bot

import (
	"context"
	"sync/atomic"

	"reins/configs"
	"reins/internal/chat"
)

// Nudge lets the owner call back, from another channel, one that has stopped trying.
type Nudge struct {
	waiter atomic.Pointer[context.CancelFunc]
}

// Await returns when ctx ends or the owner gives the command, and reports whether
// they did. It calls invite once the command would be heard.
func (n *Nudge) Await(ctx context.Context, invite func()) bool {
	waiting, wake := context.WithCancel(ctx)
	defer wake()
	n.waiter.Store(&wake)
	defer n.waiter.Store(nil)
	invite()
	<-waiting.Done()
	return ctx.Err() == nil
}

// Command is the chat command that ends Await.
func (n *Nudge) Command(names string) Command {
	obey := func(language chat.Language) Outcome {
		if wake := n.waiter.Load(); wake != nil {
			return Outcome{Reply: configs.PhrasesIn(language).Reconnecting, Then: *wake}
		}
		return Outcome{Reply: configs.PhrasesIn(language).NotAway}
	}
	return Command{Names: names, Read: func(rest string) func(chat.Language) Outcome {
		if rest != "" {
			return nil
		}
		return obey
	}}
}
