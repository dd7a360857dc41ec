package wecom

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"reins/bot"
	"reins/configs"
	"reins/internal/chat"
)

const (
	cardTagKey = "card tag"
	buttonCard = "button_interaction"
	mostCards  = 3 // each takes from the chat's quota; further requests are answered by typing
	updateTime = 5 * time.Second
)

// loadCardTag returns what marks this data folder's cards. A card stays in a
// chat for ever, and another folder's request 12 is not ours.
func (c *Channel) loadCardTag(ctx context.Context) (string, error) {
	state, err := c.host.Load(ctx, cardTagKey)
	if err == nil && state[cardTagKey] == nil {
		state = bot.State{cardTagKey: []byte(rand.Text())}
		err = c.host.Commit(ctx, bot.Batch{State: state})
	}
	return string(state[cardTagKey]), err
}

// offerButtons follows a request with its card. The request says how to answer
// by typing, so a card that fails is only logged.
func (c *Channel) offerButtons(ctx context.Context, s *socket, part bot.Part) {
	for _, n := range part.Approvals[:min(len(part.Approvals), mostCards)] {
		language, _ := chat.LanguageOf(part.Text[strings.LastIndex(part.Text, "\n")+1:]) // the last line is the bot's own
		p, body := configs.PhrasesIn(language), addressed(part.Chat, "template_card")
		body.Card = newCard(fmt.Sprintf("%s@%s@%d", c.cardTag, part.Key, n), p, n,
			button{p.CardApprove, fmt.Sprint(p.CardApprove, " ", n)}, button{p.CardDeny, fmt.Sprint(p.CardDeny, " ", n)})
		if err := s.ask(ctx, cmdSend, body); err != nil {
			c.log.Warn("an approval on WeCom has no buttons", "request", n, "err", err)
			return
		}
	}
}

func newCard(id string, p *configs.Phrases, request int64, buttons ...button) card {
	made := card{Type: buttonCard, ID: id, Buttons: buttons}
	made.Title.Text = fmt.Sprintf(p.CardTitle, request)
	return made
}

// clicked turns a click into the command that its button stands for, by whoever
// clicked. The core then checks who that is, and decides a request only once.
func (c *Channel) clicked(body callback, requestID string) (arrival, bool) {
	m, ok := envelope(body)
	pressed := cmp.Or(body.Event.Nested, body.Event.click)
	language, _ := chat.LanguageOf(pressed.Key)
	p := configs.PhrasesIn(language)
	var word string
	var request int64
	if _, err := fmt.Sscanf(pressed.Key, "%s %d", &word, &request); !ok || err != nil || word != p.CardApprove && word != p.CardDeny {
		return arrival{}, false
	}
	if !strings.HasPrefix(pressed.Card, c.cardTag+"@") || !strings.HasSuffix(pressed.Card, fmt.Sprint("@", request)) {
		c.log.Warn("ignoring a click on a card that this data folder did not send", "user", m.Sender)
		return arrival{}, false
	}
	m.Text = fmt.Sprint(word, " ", request)
	// It tells of the click and not of the outcome, which the core's reply does.
	spent := newCard(pressed.Card, p, request, button{fmt.Sprintf(p.CardPressed, word), "spent"})
	return arrival{m, func(ctx context.Context) { c.replaceCard(ctx, m, requestID, spent) }}, true
}

// replaceCard leaves the buttons for the owner if somebody else clicked.
func (c *Channel) replaceCard(ctx context.Context, m chat.Message, requestID string, spent card) {
	ctx, cancel := context.WithTimeout(ctx, updateTime)
	defer cancel()
	owner, _, err := c.host.Owner(ctx)
	if s := c.socket.Load(); s != nil && owner.Account == chat.AccountOf(m.Chat, m.Sender) {
		err = s.call(ctx, cmdUpdateCard, requestID, outgoing{ResponseType: "update_template_card", Card: spent})
	}
	if err != nil {
		c.log.Warn("could not update a card on WeCom", "err", err)
	}
}
