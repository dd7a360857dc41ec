package bot

import (
	"maps"
	"time"

	"golang.org/x/time/rate"

	"reins/internal/chat"
	"reins/internal/store"
)

// pacer spaces out the sends to each chat. A busy chat delays no other. Only
// the store's writer calls it, so it needs no lock.
type pacer struct {
	every   time.Duration // zero if the channel takes any pace
	burst   int
	chats   map[chat.ID]*rate.Limiter
	sweptAt time.Time
}

func newPacer(channel Channel) *pacer {
	p := &pacer{chats: map[chat.ID]*rate.Limiter{}}
	if paced, ok := channel.(Paced); ok {
		p.every, p.burst = paced.Pace()
	}
	return p
}

func (p *pacer) notBefore(id chat.ID) store.Time {
	if p.every == 0 {
		return store.Time{}
	}
	now := time.Now()
	p.forgetRested(now)
	limiter := p.chats[id]
	if limiter == nil {
		limiter = rate.NewLimiter(rate.Every(p.every), p.burst)
		p.chats[id] = limiter
	}
	if limiter.AllowN(now, 1) {
		return store.Time{}
	}
	wait := time.Duration((1 - limiter.TokensAt(now)) * float64(p.every))
	return store.Time{Time: now.Add(wait + time.Millisecond)} // stored times round down
}

func (p *pacer) forgetRested(now time.Time) {
	if now.Sub(p.sweptAt) < time.Minute {
		return
	}
	p.sweptAt = now
	maps.DeleteFunc(p.chats, func(_ chat.ID, limiter *rate.Limiter) bool { return limiter.TokensAt(now) >= float64(p.burst) })
}
