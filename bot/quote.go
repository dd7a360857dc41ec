package bot

import (
	"strings"
	"unicode/utf8"

	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
	"reins/tasks"
)

const (
	quotableLetters = 100
	shortestExcerpt = 8 // letters; fewer must be a whole message
)

// checkQuote has a quote of what the bot really sent here count as a mention,
// and takes the bot's name off any other.
func (l *link) checkQuote(tx *store.Tx, m *chat.Message) error {
	quote := *m.Quote
	m.Quote, quote.Letter = &quote, 0
	if quote.Text == "" && quote.Key != "" {
		text, _, err := store.One(tx, store.Value[string],
			`SELECT text FROM messages WHERE chat = $1 AND platform_key = $2 AND role IN ('talk', 'request')`, m.Chat, quote.Key)
		if quote.Text = text; err != nil {
			return err
		}
	}
	if !quote.OfBot && (m.Direct || m.Audience == chat.ToBot) {
		return findShared(tx, m.Chat, &quote)
	}
	if !quote.OfBot {
		return nil
	}
	shown, err := tasks.Shown(tx, m.Chat, quotableLetters)
	quoted := clip.Skeleton(quote.Text)
	for _, letter := range shown {
		if quote.Text == "" && quote.Key != "" {
			quote.Text = l.partUnder(letter, quote.Key)
			quoted = clip.Skeleton(quote.Text)
		}
		if l.holds(letter, quoted) {
			quote.Name, quote.Letter = "reins", letter.ID
			if m.Audience == chat.ToAnyone {
				m.Audience = chat.ToBot
			}
			return nil
		}
	}
	quote.Name = "someone (not found among what reins said here)"
	return err
}

// partUnder returns the part of a letter that had a key, or nothing.
func (l *link) partUnder(letter tasks.Letter, key string) string {
	for i, part := range partsOf(l.channel, letter) {
		if partKey(letter, i) == key {
			return part
		}
	}
	return ""
}

func (l *link) holds(letter tasks.Letter, quoted string) bool {
	parts := partsOf(l.channel, letter)
	if letter.Addressee != "" && len(parts) > 0 {
		parts = append(parts, nameToShow(letter.AddresseeName)+parts[0])
	}
	for _, part := range parts {
		sent := clip.Skeleton(part)
		if quoted != "" && sent == quoted || utf8.RuneCountInString(quoted) >= shortestExcerpt && strings.Contains(sent, quoted) {
			return true
		}
	}
	return false
}
