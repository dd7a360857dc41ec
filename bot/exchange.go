package bot

import (
	"fmt"
	"slices"
	"time"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
)

const (
	botNoticeLasts = 30 * 24 * time.Hour
	lettersInView  = 20
)

// unlessBot serves a request, unless that would prolong an exchange with a bot.
func (l *link) unlessBot(tx *store.Tx, m chat.Message, standing gates.Standing, serve func() error) error {
	if l.traits.UnmarkedBots && standing.Role == gates.Member {
		if capped, err := l.isBotsTurn(tx, m); capped || err != nil {
			return err
		}
	}
	return serve()
}

// isBotsTurn reports whether a member's request is one round too many with what seems to be a bot.
func (l *link) isBotsTurn(tx *store.Tx, m chat.Message) (bool, error) {
	exchange, err := gates.LoadExchange(tx, m.Chat, m.Sender)
	if err != nil {
		return false, err
	}
	shown, err := tasks.Shown(tx, m.Chat, lettersInView)
	if err != nil {
		return false, err
	}
	// In a busy group everyone writes just after some reply, so only one's own counts at first.
	toSender := func(letter tasks.Letter) bool { return m.Direct || letter.Addressee == m.Sender }
	var last tasks.Letter
	if i := slices.IndexFunc(shown, func(letter tasks.Letter) bool { return exchange.Capped() || toSender(letter) }); i >= 0 {
		last = shown[i]
	}
	var after time.Duration
	if !last.EndedAt.IsZero() {
		after = time.Since(last.EndedAt.Time)
	}
	if err := exchange.Note(tx, m.Text, last.ID, after); err != nil || !exchange.Capped() {
		return false, err
	}
	return true, l.tellOfBot(tx, m)
}

func (l *link) tellOfBot(tx *store.Tx, m chat.Message) error {
	first, err := gates.FirstTime(tx, "a bot "+string(chat.AccountOf(m.Chat, m.Sender)), time.Now().Add(botNoticeLasts))
	if !first {
		return err
	}
	task, err := tasks.LastOf(tx, m.Chat, m.Sender)
	if err != nil {
		return err
	}
	where, err := tasks.ChatLabel(tx, m.Chat)
	if err != nil {
		return err
	}
	language, _ := chat.LanguageOf(m.Text)
	return l.Office.Tell(tx, language, func(p *configs.Phrases) string {
		return fmt.Sprintf(p.SeemsABot, tasks.PersonLabel(m.Sender, m.SenderName), where, task)
	})
}
