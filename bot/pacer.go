package bot

import (
	"maps"
	"time"

	"golang.org/x/time/rate"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
)

// pacer spaces out the sends to each chat. A busy chat delays no other. Only
// the store's writer calls it, so it needs no lock.
type pacer struct {
	every   time.Duration // zero if the channel takes any pace
	burst   int
	chats   map[chat.ID]*rate.Limiter
	booked  map[int64]bool // letters that are waiting for their turn
	sweptAt time.Time
}

func newPacer(channel Channel) *pacer {
	p := &pacer{chats: map[chat.ID]*rate.Limiter{}, booked: map[int64]bool{}}
	if rates := channel.Traits().ChatPace; len(rates) > 0 {
		p.every, p.burst = rates[0].Every, rates[0].Burst
	}
	return p
}

// notBefore books each letter one turn, so a backlog keeps its order and is
// not asked about again at every turn.
func (p *pacer) notBefore(letter tasks.Letter) store.Time {
	if p.every == 0 || p.booked[letter.ID] {
		delete(p.booked, letter.ID)
		return store.Time{}
	}
	now := time.Now()
	p.forgetRested(now)
	limiter := p.chats[letter.Chat]
	if limiter == nil {
		limiter = rate.NewLimiter(rate.Every(p.every), p.burst)
		p.chats[letter.Chat] = limiter
	}
	wait := limiter.ReserveN(now, 1).DelayFrom(now)
	if wait == 0 {
		return store.Time{}
	}
	p.booked[letter.ID] = true
	return store.Time{Time: now.Add(wait)}
}

func (p *pacer) forgetRested(now time.Time) {
	if now.Sub(p.sweptAt) < time.Minute {
		return
	}
	p.sweptAt = now
	maps.DeleteFunc(p.chats, func(_ chat.ID, limiter *rate.Limiter) bool { return limiter.TokensAt(now) >= float64(p.burst) })
}
