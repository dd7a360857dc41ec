package wecom

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"reins/bot"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/sleep"
)

const (
	working = "…"
	// WeCom lets a person have three messages in progress. The last is kept free for "stop".
	mostOpen = 2
)

// bubble is the place under a message in which its answer can still be shown.
// Whoever takes it from bubbles has to finish it.
type bubble struct {
	key, requestID string
	asker          chat.UserID
	language       chat.Language
	expiry         *time.Timer
	taken          chan struct{}
	counted        bool // in bubbles.open, under that lock

	mu     sync.Mutex // one frame at a time
	shown  bool       // it may be on the screen
	unsure bool       // the answer to a frame never came, and could pass for the next one's
}

type bubbles struct {
	mu    sync.Mutex
	byKey map[string]*bubble
	open  map[chat.UserID]int
}

// expect notes how to answer a message in place.
func (c *Channel) expect(m chat.Message, requestID string) {
	all := &c.bubbles
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byKey[m.Key] != nil {
		return
	}
	b := &bubble{key: m.Key, requestID: requestID, asker: m.Sender, taken: make(chan struct{})}
	b.language, _ = chat.LanguageOf(m.Text)
	b.expiry = time.AfterFunc(c.timing.window, func() { c.giveUp(context.Background(), b.key) })
	all.byKey[m.Key] = b
}

func (all *bubbles) take(key string) *bubble {
	all.mu.Lock()
	defer all.mu.Unlock()
	b := all.byKey[key]
	if b == nil {
		return nil
	}
	delete(all.byKey, key)
	b.expiry.Stop()
	close(b.taken)
	if b.counted {
		if all.open[b.asker]--; all.open[b.asker] == 0 {
			delete(all.open, b.asker)
		}
	}
	return b
}

func (all *bubbles) takeAll() (taken []*bubble) {
	all.mu.Lock()
	keys := slices.Collect(maps.Keys(all.byKey))
	all.mu.Unlock()
	for _, key := range keys {
		if b := all.take(key); b != nil {
			taken = append(taken, b)
		}
	}
	return taken
}

// admit counts a bubble that is about to be shown, and says whether it may stay open.
func (all *bubbles) admit(key string) (b *bubble, mayStay bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if b = all.byKey[key]; b == nil || b.counted {
		return nil, false
	}
	b.counted = true
	all.open[b.asker]++
	return b, all.open[b.asker] <= mostOpen
}

// Acknowledge implements bot.Acknowledger. A quick answer gets no bubble before
// it, which costs a frame and would take the place of its notification.
func (c *Channel) Acknowledge(ctx context.Context, m chat.Message) error {
	if !sleep.For(ctx, c.timing.bubble) {
		return nil
	}
	s := c.socket.Load()
	b, mayStay := c.bubbles.admit(m.Key)
	if s == nil || b == nil {
		return nil
	}
	err := b.show(ctx, s)
	if !mayStay {
		c.giveUp(ctx, m.Key)
	}
	return err
}

func (b *bubble) show(ctx context.Context, s *socket) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	select {
	case <-b.taken:
		return nil
	default:
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerTimeout)
	defer cancel()
	err := b.write(ctx, s, working, false)
	b.shown = bot.CodeOf(err) == 0
	b.unsure = b.shown && err != nil
	return err
}

// write replaces all that the bubble shows.
func (b *bubble) write(ctx context.Context, s *socket, text string, finish bool) error {
	return s.call(ctx, cmdRespond, b.requestID, outgoing{Type: "stream", Stream: stream{ID: b.key, Content: text, Finish: finish}})
}

// answer reports whether it used the bubble. If not, the text is certainly not in it.
func (b *bubble) answer(ctx context.Context, s *socket, text string) (used bool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unsure {
		return false, nil
	}
	err = b.write(ctx, s, text, true)
	return bot.CodeOf(err) == 0, err
}

func (c *Channel) giveUp(ctx context.Context, key string) {
	if b, s := c.bubbles.take(key), c.socket.Load(); b != nil && s != nil {
		c.abandon(ctx, s, b)
	}
}

// abandon finishes a bubble that is on the screen and will not get its answer.
func (c *Channel) abandon(ctx context.Context, s *socket, b *bubble) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.shown {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if err := b.write(ctx, s, configs.PhrasesIn(b.language).AnswerFollows, true); err != nil {
		c.log.Debug("could not finish a bubble on WeCom", "err", err)
	}
}
