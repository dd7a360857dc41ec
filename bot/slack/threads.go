package slack

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"reins/internal/chat"
)

const (
	mostRead   = 1000 // messages, of one thread or one channel
	threadTime = 5 * time.Second
	filesRead  = 5 // messages: those before them, but for the first, have their files only named

	threadUnread = "some earlier messages of this thread could not be read"
)

type thread struct {
	in chat.ID
	ts string
}

// threads holds those that are being read.
type threads struct {
	mu       sync.Mutex
	readings map[thread]*reading
}

// reading is a thread that is being read, and the messages that wait for it.
type reading struct {
	behind   []arrival
	cutShort context.CancelFunc
}

// delays gives the reading its time limit once a live message waits. A replayed one is late already.
func (r *reading) delays(a arrival) {
	if !a.isReplayed() {
		time.AfterFunc(threadTime, r.cutShort)
	}
}

// afterItsThread stores the first request in a thread together with what was said
// there before. Only that thread's later messages wait for the reading.
func (l *listener) afterItsThread(ctx context.Context, a arrival) {
	m := a.message
	key := thread{m.Chat, m.Thread}
	if m.Thread == "" || m.Thread == m.Key {
		l.queue(ctx, a)
		return
	}
	l.threads.mu.Lock()
	defer l.threads.mu.Unlock()
	if r, isRead := l.threads.readings[key]; isRead {
		r.behind = append(r.behind, a)
		r.delays(a)
		return
	}
	if !l.isFirstRequest(ctx, m) {
		l.queue(ctx, a)
		return
	}
	limited, cutShort := context.WithCancel(ctx)
	r := &reading{cutShort: cutShort}
	r.delays(a)
	l.threads.readings[key] = r
	l.errands.Go(func() {
		defer cutShort()
		l.readThread(limited, &a)
		l.threads.mu.Lock()
		defer l.threads.mu.Unlock()
		for _, a := range append([]arrival{a}, r.behind...) {
			l.queue(ctx, a)
		}
		delete(l.threads.readings, key)
	})
}

func (l *listener) isFirstRequest(ctx context.Context, m chat.Message) bool {
	if m.Change != 0 || m.Direct || m.Audience != chat.ToBot {
		return false
	}
	asked, err := l.host.Asked(ctx, m.Chat, m.Thread)
	return !asked && err == nil
}

// readThread says so in the request if it cannot read it all, so that the model does not guess.
func (l *listener) readThread(ctx context.Context, a *arrival) {
	m, try := &a.message, l.try
	if a.isReplayed() {
		try = l.insist
	}
	said, err := l.pages(ctx, try, method{"conversations.replies", 50}, m.Chat.Address(), m.Thread, "")
	if err != nil {
		l.log.Warn("could not read all of a thread", "chat", m.Chat, "err", err)
		m.Items = append(m.Items, chat.Item{Kind: chat.Forward, Title: threadUnread})
	}
	for i := range said {
		p := postIn(m.Chat.Address(), &said[i].Msg)
		isFirst, isOwn := p.ts == m.Thread, p.user == l.identity().UserID
		if p.ts < m.Key && isSaid(said[i].SubType) && (isFirst || !isOwn) {
			earlier, _ := l.message(p)
			earlier.Audience = chat.ToSomeoneElse // it is background, whatever it asked
			a.earlier = append(a.earlier, earlier)
		}
	}
	withFiles := 0
	for i := len(a.earlier) - 1; i > 0; i-- {
		if items := a.earlier[i].Items; len(items) > 0 {
			withFiles++
			for j := 0; j < len(items) && withFiles > filesRead; j++ {
				items[j].Open = nil
			}
		}
	}
}

var errTooMany = errors.New("there are too many messages to read them all")

// pages reads a thread from its start, or a channel from its end. It returns what it has got, with any error.
func (c *Channel) pages(ctx context.Context, try func(context.Context, method, func(context.Context) error) error,
	m method, channel, thread, oldest string,
) (all []slack.Message, _ error) {
	for cursor := ""; len(all) < mostRead; {
		err := try(ctx, m, func(ctx context.Context) error {
			page, next, err := c.history(ctx, channel, thread, oldest, cursor)
			if err == nil {
				all, cursor = append(all, page...), next
			}
			return err
		})
		if err != nil || cursor == "" {
			return all, err
		}
	}
	return all, errTooMany
}
