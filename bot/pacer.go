package bot

import (
	"maps"
	"slices"
	"sync"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
)

// meter counts sends against several rates at once. It holds, for each, when
// its burst will be whole again.
type meter struct {
	rates  []Rate
	rested []time.Time
}

func newMeter(rates []Rate) meter { return meter{rates, make([]time.Time, len(rates))} }

// free is the first moment, from a time on, at which every rate allows a send.
func (m meter) free(from time.Time) time.Time {
	for i, rate := range m.rates {
		from = later(from, m.rested[i].Add(-rate.Every*time.Duration(rate.Burst-1)))
	}
	return from
}

func (m meter) count(at time.Time) {
	for i, rate := range m.rates {
		m.rested[i] = later(at, m.rested[i]).Add(rate.Every)
	}
}

func (m meter) isRested(now time.Time) bool {
	return !slices.ContainsFunc(m.rested, func(at time.Time) bool { return at.After(now) })
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// chatPace counts turns apart from sends, because the channel's own pace can delay a turn.
type chatPace struct{ turns, sends meter }

func (c chatPace) isRested(now time.Time) bool { return c.turns.isRested(now) && c.sends.isRested(now) }

// pacer spaces out the sends. A chat's backlog takes no turn from another chat before it is due.
type pacer struct {
	mu          sync.Mutex
	chatRates   []Rate
	chats       map[chat.ID]chatPace
	channel     meter
	booked      map[int64]time.Time // the turns of letters that are waiting
	pausedUntil time.Time
	sweptAt     time.Time
}

func newPacer(traits Traits) *pacer {
	return &pacer{chatRates: traits.ChatPace, channel: newMeter(traits.ChannelPace), chats: map[chat.ID]chatPace{}, booked: map[int64]time.Time{}}
}

// notBefore books each letter one turn in its chat, so a backlog keeps its
// order and is not asked about again at every turn.
func (p *pacer) notBefore(letter tasks.Letter) store.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now() // monotonic, or a clock that went back would stop every send
	pace := p.paceOf(letter.Chat, now)
	at := now
	if _, booked := p.booked[letter.ID]; !booked {
		at = pace.turns.free(now)
		pace.turns.count(at)
	}
	if at = p.channel.free(pace.sends.free(later(at, p.pausedUntil))); at.After(now) {
		p.booked[letter.ID] = at
		return store.Time{Time: now.Add(at.Sub(now) + time.Millisecond - 1).Truncate(time.Millisecond)}
	}
	delete(p.booked, letter.ID)
	pace.sends.count(now)
	p.channel.count(now)
	return store.Time{}
}

// takeSpare takes a turn for a post that can wait, if the chat has been quiet. So letters keep their burst.
func (p *pacer) takeSpare(in chat.ID) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	pace := p.paceOf(in, now)
	if !pace.isRested(now) || !p.channel.isRested(now) || now.Before(p.pausedUntil) {
		return false
	}
	for _, m := range []meter{p.channel, pace.turns, pace.sends} {
		m.count(now)
	}
	return true
}

func (p *pacer) paceOf(in chat.ID, now time.Time) chatPace {
	p.forgetRested(now)
	pace, known := p.chats[in]
	if !known {
		pace = chatPace{newMeter(p.chatRates), newMeter(p.chatRates)}
		p.chats[in] = pace
	}
	return pace
}

// refund gives back the turn of a send that a closed chat turned away.
func (p *pacer) refund(in chat.ID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range []meter{p.channel, p.chats[in].turns, p.chats[in].sends} {
		for i, rate := range m.rates {
			m.rested[i] = m.rested[i].Add(-rate.Every)
		}
	}
}

// pause stops every send until a time.
func (p *pacer) pause(until time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pausedUntil = later(p.pausedUntil, until)
}

func (p *pacer) forgetRested(now time.Time) {
	if now.Sub(p.sweptAt) < time.Minute {
		return
	}
	p.sweptAt = now
	maps.DeleteFunc(p.chats, func(_ chat.ID, pace chatPace) bool { return pace.isRested(now) })
	maps.DeleteFunc(p.booked, func(_ int64, turn time.Time) bool { return now.Sub(turn) > time.Minute })
}
