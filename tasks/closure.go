package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/store"
)

const (
	// closureNoticeLasts is how long the owner goes without hearing of a closure again, and how long a refusal is news.
	closureNoticeLasts = 20 * time.Hour
	// failingAfter is how many failures of one letter are more than a blip.
	failingAfter = 3
	// catchingUp is how long a channel that has come up may take to retry what failed before.
	catchingUp = time.Minute
)

// Closure is a chat that takes no letters.
type Closure struct {
	Chat    chat.ID
	Fate    Delivery // of its letters: Held, Refused, or Pending while they keep failing
	Letters int
	Since   store.Time
	Cause   string
}

// Closures lists the chats whose letters are held, keep failing, or were lately refused.
func Closures(tx *store.Tx) ([]Closure, error) {
	return store.All(tx, func(c *Closure) []any { return []any{&c.Chat, &c.Fate, &c.Letters, &c.Since, &c.Cause} }, `
		SELECT chat, fate, count(*), min(since), max(cause) FROM (
			SELECT chat, status AS fate, due_at AS since, cause `+selectHeld+`
			UNION ALL SELECT chat, 'pending', created_at, cause FROM outbox WHERE at_head AND failures >= $1
			UNION ALL SELECT chat, status, created_at, cause FROM outbox
				WHERE status IN ('refused', 'expired', 'unknown') AND created_at > $2 AND status = 'refused' -- as outbox_lost has it
		) AS stuck GROUP BY fate, chat ORDER BY fate, chat`, failingAfter, store.Time{Time: time.Now().Add(-closureNoticeLasts)})
}

// Line is the closure in words.
func (c Closure) Line(p *configs.Phrases, label string) string {
	format := map[Delivery]string{Held: p.LettersHeld, Pending: p.LettersFailing, Refused: p.LettersRefused}[c.Fate]
	return fmt.Sprintf(format, label, c.Letters, literal.Span(clip.Line(p.Cause(c.Cause), 300)))
}

// isNews is true once for each matter. A platform's fault may strike all its chats at once.
func (c Closure) isNews(tx *store.Tx) (bool, error) {
	channel := c.Chat.Channel()
	cause, _, _ := strings.Cut(c.Cause, ",") // after which WeCom puts an id of the call
	matter := map[Delivery]string{Held: "closed " + string(c.Chat), Pending: "failing " + channel, Refused: "refused " + channel + " " + clip.Line(cause, 100)}[c.Fate]
	return gates.FirstTime(tx, matter, time.Now().Add(closureNoticeLasts))
}

// Explained notes that a channel has its own words for a refusal, so that the watch adds none.
func Explained(tx *store.Tx, channel, cause string) error {
	_, err := Closure{Chat: chat.NewID(channel, ""), Fate: Refused, Cause: cause}.isNews(tx)
	return err
}

func (w Watch) tellOfClosures(tx *store.Tx, healths []ChannelHealth) error {
	closures, err := Closures(tx)
	for _, c := range closures {
		if i := slices.IndexFunc(healths, func(h ChannelHealth) bool { return h.Channel == c.Chat.Channel() }); i >= 0 {
			h := healths[i]
			if h.State != chat.Up || c.Fate == Pending && !w.hasLasted(tx, store.Time{Time: h.Since.Add(catchingUp)}) {
				continue // an outage explains it
			}
		}
		if w.hasLasted(tx, c.Since) {
			err = cmp.Or(err, w.tellOfClosure(tx, c))
		}
	}
	return err
}

func (w Watch) tellOfClosure(tx *store.Tx, c Closure) error {
	to, open, err := w.routeAround(tx, c)
	if !open || to == c.Chat {
		return err
	}
	label, err := ChatLabel(tx, c.Chat)
	if err != nil {
		return err
	}
	if news, err := c.isNews(tx); !news {
		return err
	}
	return w.Office.tellIn(tx, Letter{Chat: to}, w.Office.Language, func(p *configs.Phrases) string { return c.Line(p, label) })
}

// routeAround prefers another channel to one whose sends fail, since the notice might fail as well.
func (w Watch) routeAround(tx *store.Tx, c Closure) (to chat.ID, open bool, _ error) {
	office, failing := *w.Office, c.Chat.Channel()
	if c.Fate != Held && slices.Contains(office.Channels, failing) {
		owner, _, err := office.OwnerOn(tx, failing)
		if err != nil {
			return "", false, err
		}
		office.Channels = slices.DeleteFunc(slices.Clone(office.Channels), func(channel string) bool { return channel == failing })
		if owner.DM != c.Chat {
			office.Channels = append(office.Channels, failing)
		}
	}
	return office.openRoute(tx)
}
