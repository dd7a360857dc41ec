package tasks

import (
	"cmp"
	"context"
	"slices"
	"time"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/store"
)

const (
	healthTopic store.Topic = "health"

	connectTime = 5 * time.Second // for a channel to come up after a start
)

// ChannelHealth is what a channel last said of itself.
type ChannelHealth struct {
	Channel string
	chat.Health
	Since store.Time

	holder store.Holder
	toldIn chat.ID
	toldQR bool
}

// Healths lists the channels of `reins run`.
func Healths(tx *store.Tx) ([]ChannelHealth, error) {
	return store.All(tx, func(h *ChannelHealth) []any {
		return []any{&h.Channel, &h.State, &h.Cause, &h.QR, &h.Link, &h.Since, &h.holder, &h.toldIn, &h.toldQR}
	}, `SELECT channel, state, cause, qr, link, since, holder, told_in, told_qr FROM channel_health ORDER BY channel`)
}

// ChannelsUp names the channels that are up.
func ChannelsUp(tx *store.Tx) ([]string, error) {
	return store.All(tx, store.Value[string], `SELECT channel FROM channel_health WHERE state = 'up'`)
}

// LiveHealths lists the channels that a running process serves.
func (p *Process) LiveHealths(tx *store.Tx) (live []ChannelHealth, _ error) {
	all, err := Healths(tx)
	for _, h := range all {
		if h.holder == "" {
			continue
		}
		gone, failed := p.seat.Gone(tx, h.holder)
		if err = cmp.Or(err, failed); !gone {
			live = append(live, h)
		}
	}
	return live, err
}

// SetHealth stores a channel's health. One that is up takes letters again.
func SetHealth(tx *store.Tx, channel string, h chat.Health) error {
	tx.Wake(healthTopic)
	err := tx.Exec(`
		INSERT INTO channel_health (channel, holder, state, cause, link, since, qr) VALUES ($1, '', $2, $3, $4, $5, $6)
		ON CONFLICT (channel) DO UPDATE SET state = $2, cause = $3, link = $4, qr = $6,
			since = CASE WHEN (channel_health.state = 'up') = ($2 = 'up') THEN channel_health.since ELSE $5 END`,
		channel, h.State, h.Cause, h.Link, store.Now(), h.QR)
	if err != nil || h.State != chat.Up {
		return err
	}
	err = tx.Exec(`UPDATE outbox SET stale = TRUE, until_up = '' WHERE until_up <> '' AND until_up = $1`, channel)
	return cmp.Or(err, reopenChannel(tx, channel))
}

// Line is the health in words.
func (h ChannelHealth) Line(p *configs.Phrases) string {
	line := p.OfChannel(map[chat.State]string{
		chat.Up: p.ChannelUp, chat.Down: p.ChannelDown, chat.LoggedOut: p.ChannelLoggedOut, chat.WaitingForScan: p.ChannelScan,
	}[h.State], h.Channel)
	if h.Cause != "" {
		line += p.Space + literal.Span(clip.Line(p.Cause(h.Cause), 300))
	}
	if h.Link != "" {
		line += " <" + h.Link + ">"
	}
	return line
}

// Watch tells the owner, by another route, of a channel that stays down and of
// a chat that stays closed. It ends the held letters that are of no more use.
type Watch struct {
	Process *Process
	Office  *Office
	After   time.Duration // less than this is a blip
}

// Open takes the office's channels as down until they report. The watch then
// works until shut is called. A process that serves one chat watches nothing.
func (w Watch) Open(ctx context.Context) (shut func(), err error) {
	db := w.Process.db
	if w.Process.only != "" {
		return func() {}, db.Write(ctx, w.markStopped)
	}
	if err := db.Write(ctx, w.begin); err != nil {
		return nil, err
	}
	return db.Follow(ctx, healthTopic, w.tend)
}

// markStopped corrects what a process that has ended last said.
func (w Watch) markStopped(tx *store.Tx) error {
	all, err := Healths(tx)
	for _, h := range all {
		if h.holder == "" {
			continue
		}
		gone, failed := w.Process.seat.Gone(tx, h.holder)
		if err = cmp.Or(err, failed); gone {
			err = cmp.Or(err, SetHealth(tx, h.Channel, chat.Health{State: chat.Down, Cause: "reins run is not running"}),
				tx.Exec(`UPDATE channel_health SET holder = '' WHERE channel = $1`, h.Channel))
		}
	}
	return err
}

// begin leaves alone the channels that another machine serves.
func (w Watch) begin(tx *store.Tx) error {
	all, err := Healths(tx)
	live, failed := w.Process.LiveHealths(tx)
	isServed := func(channel string) bool {
		return w.Process.HasPeers() && slices.ContainsFunc(live, func(h ChannelHealth) bool { return h.Channel == channel })
	}
	err = cmp.Or(err, failed)
	for _, h := range all {
		if !slices.Contains(w.Office.Channels, h.Channel) && !isServed(h.Channel) {
			err = cmp.Or(err, tx.Exec(`DELETE FROM channel_health WHERE channel = $1`, h.Channel))
		}
	}
	for _, channel := range w.Office.Channels {
		if !isServed(channel) {
			err = cmp.Or(err, w.Process.TakeChannel(tx, channel, chat.Health{}))
		}
	}
	return err
}

// TakeChannel makes this process the one that speaks for a channel. The health is zero if it has none yet.
func (p *Process) TakeChannel(tx *store.Tx, channel string, h chat.Health) error {
	return cmp.Or(SetHealth(tx, channel, cmp.Or(h, chat.Health{State: chat.Down, Cause: "not connected yet"})),
		tx.Exec(`UPDATE channel_health SET holder = $2, since = $3 WHERE channel = $1`, channel, p.seat.Holder, store.Now()))
}

func (w Watch) tend(tx *store.Tx) error {
	if w.Process.HasPeers() {
		if err := w.markStopped(tx); err != nil {
			return err
		}
	}
	all, err := Healths(tx)
	for _, h := range all {
		err = cmp.Or(err, w.tellOfHealth(tx, h, all))
	}
	if err := cmp.Or(err, expireHeld(tx), ExpireKeptBack(tx, time.Now().Add(-keptBackLife))); err != nil {
		return err
	}
	return w.tellOfClosures(tx, all)
}

// hasLasted has the watch look again if it is too soon to say.
func (w Watch) hasLasted(tx *store.Tx, since store.Time) bool {
	due := since.Add(w.After)
	if time.Now().Before(due) {
		tx.WakeAt(healthTopic, due)
		return false
	}
	return true
}

func (w Watch) tellOfHealth(tx *store.Tx, h ChannelHealth, all []ChannelHealth) error {
	const mark = `UPDATE channel_health SET told_in = $2, told_qr = $3 WHERE channel = $1`
	if h.State == chat.Up {
		if h.toldIn == "" {
			return nil
		}
		back := func(p *configs.Phrases) string {
			if h.toldQR { // which may have been its first login
				return p.OfChannel(p.ChannelLoggedIn, h.Channel)
			}
			return p.OfChannel(p.ChannelBack, h.Channel)
		}
		return cmp.Or(w.Office.tellIn(tx, Letter{Chat: h.toldIn}, w.Office.Language, back), tx.Exec(mark, h.Channel, "", false))
	}
	// A code soon expires, so it does not wait. Later ones are for `status` to show.
	hasQR := h.Link != ""
	if news := hasQR && !h.toldQR || h.toldIn == "" && w.hasLasted(tx, h.Since); !news {
		return nil
	}
	to, open, err := w.Office.openRoute(tx)
	if !open {
		return err
	}
	for _, other := range all { // a code is better sent to a DM that is about to open
		if due := other.Since.Add(connectTime); hasQR && to == w.Office.Webhook && other.State == chat.Down && time.Now().Before(due) {
			tx.WakeAt(healthTopic, due)
			return nil
		}
	}
	letter, notice := Letter{Chat: to}, h.Line
	if hasQR {
		letter.UntilUp, notice = h.Channel, func(p *configs.Phrases) string { return h.Line(p) + "\n" + p.NewestQR }
	}
	return cmp.Or(tx.Exec(mark, h.Channel, to, hasQR), w.Office.tellIn(tx, letter, w.Office.Language, notice))
}
