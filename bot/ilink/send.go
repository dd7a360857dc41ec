package ilink

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"reins/bot"
	"reins/bot/render"
	"reins/configs"
	"reins/internal/chat"
)

const (
	longestText = 3800 // of WeChat's 4,000, which leaves room for a last line
	quota       = 10   // messages for each of the owner's, as users report; WeChat has the last word
	reserve     = 3    // of those are kept for the answer to that message
	shutAfter   = 2    // refusals; one alone may be that message's fault, and must not hold up the rest
	sentKept    = 100  // for quotes
)

// window is the bot's leave to write. Each message by the owner opens a new one,
// which lasts a day and takes about ten messages.
type window struct {
	Context string // the token that a message must bear
	Latest  string // the key of the message that opened it
	Owed    bool   // that message has had no answer yet
	Spent   int
	Refused int // messages in a row

	Sent int // in all windows
}

// keepsBack reports whether a part would take the room of the answer that the owner is waiting for.
func (w window) keepsBack(part bot.Part) bool {
	kept := reserve
	if len(part.Approvals) > 0 {
		kept = 1
	}
	return w.Owed && part.InReplyTo != w.Latest && w.Spent >= quota-kept && w.Spent < quota
}

// sent is a message by the bot, kept because a quote may give only its id.
type sent struct {
	ID   id
	Part string // its key
}

var (
	errShut     = errors.New("WeChat takes no more messages until the owner writes to the bot again")
	errReserved = errors.New("the last messages that WeChat allows are kept for the answer to the owner")
)

// Render implements bot.Channel.
func (c *Channel) Render(markdown string) []string {
	return render.Markdown(markdown, render.Limit{Most: longestText, Unit: render.Characters})
}

// Send implements bot.Channel.
func (c *Channel) Send(ctx context.Context, part bot.Part) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.mu.Lock()
	s, w := c.live.Load(), c.window
	if part.InReplyTo != "" {
		c.typist.finish(part.InReplyTo)
	}
	c.mu.Unlock()
	switch {
	case s == nil:
		return &bot.ClosedError{Err: errors.New("iLink is not connected")}
	case part.Chat.Address() != s.User:
		return &bot.RefusedError{Err: errors.New("iLink reaches only the account that scanned")}
	case w.Refused >= shutAfter:
		return &bot.ClosedError{Err: errShut}
	case w.keepsBack(part):
		return &bot.ClosedError{Err: errReserved}
	}
	text := part.Text
	if w.Spent == quota-1 {
		language, _ := chat.LanguageOf(text)
		text += "\n\n" + configs.PhrasesIn(language).WindowSpent
	}
	posted, err := c.post(ctx, *s, message{
		To: s.User, ClientID: "reins-" + part.Key, Type: fromBot, State: finished, Context: w.Context,
		Items: []item{{Type: textItem, Text: words{text}}},
	})
	if bot.CodeOf(err) == codeWindowClosed {
		return c.shut(w, err)
	}
	if err == nil {
		c.count(ctx, w, part, posted)
	}
	return err
}

// post returns the message's id, or an error that says what became of it.
func (c *Channel) post(ctx context.Context, s session, m message) (id, error) {
	var answer struct {
		outcome
		ID id `json:"message_id"`
	}
	ctx, connected := bot.Traced(ctx)
	err := c.api(s).post(ctx, "sendmessage", request{Message: &m}, &answer)
	status, _ := errors.AsType[httpError](err)
	// No other code is known to be final, and a stale token is for the poll to find.
	if err != nil && (!connected.Load() || bot.CodeOf(err) != 0 || status/100 == 4 || status == http.StatusServiceUnavailable) {
		err = &bot.NotSentError{Err: err}
	}
	return answer.ID, err
}

// shut has a refused message held, unless the owner has written meanwhile.
func (c *Channel) shut(tried window, err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.window.Latest != tried.Latest {
		return err
	}
	c.window.Refused++
	return &bot.ClosedError{Err: fmt.Errorf("%w (%d)", errShut, codeWindowClosed)}
}

func (c *Channel) count(ctx context.Context, used window, part bot.Part, posted id) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w, batch := &c.window, bot.Batch{}
	if w.Latest == used.Latest {
		w.Spent, w.Refused = w.Spent+1, 0
	}
	if w.Owed && part.InReplyTo == w.Latest {
		w.Owed, batch.Reopen = false, []chat.ID{part.Chat}
	}
	w.Sent++
	batch.State = bot.State{windowKey: bot.Encode(*w), fmt.Sprint(sentPrefix, w.Sent%sentKept): bot.Encode(sent{posted, part.Key})}
	if err := c.host.Commit(ctx, batch); err != nil {
		c.log.Warn("a message on iLink was sent, but cannot be quoted", "err", err)
	}
}
