package bot

import (
	"fmt"
	"strings"

	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
)

// sharesInReach is how many of a chat's newest messages are searched for what a quote names.
const sharesInReach = 5000

const fromNewest = `FROM (SELECT * FROM messages WHERE chat = $1 ORDER BY id DESC LIMIT $2) AS newest
	WHERE platform_key IS NOT NULL AND role IN ('talk', 'request') `

// findShared completes a quote that gives only the title of a card or the name
// of a file, from the newest message in the chat that shared one.
func findShared(tx *store.Tx, in chat.ID, quote *chat.Quote) error {
	wanted := chat.Item{Kind: chat.Card, Title: quote.Text}
	if len(quote.Items) == 1 {
		wanted = quote.Items[0]
	}
	if (wanted.Kind == chat.Image || wanted.Kind == chat.Voice) && wanted.Open == nil {
		return findNewestOf(tx, in, quote, wanted.Kind)
	}
	title := clip.Line(wanted.Title, longestTitle)
	if title == "" || len(quote.Items) > 1 || wanted.Link != "" || wanted.Open != nil {
		return nil
	}
	ending := " “" + title + "”]"
	if wanted.Kind == chat.File {
		ending = strings.TrimPrefix(inboxPath("", 0, wanted.Title), chat.InboxPrefix(""))
	}
	type share struct{ key, text string }
	return store.Each(tx, func(s *share) []any { return []any{&s.key, &s.text} }, func(s share) error {
		saved := describe(wanted, inboxPath(s.key, 0, wanted.Title))
		if wanted.Kind == chat.File && s.text == chat.Forwarded+saved+"]" {
			quote.Items = []chat.Item{{Kind: chat.Forward, Title: saved}}
		}
		link, _, _ := strings.Cut(strings.TrimPrefix(s.text, chat.Forwarded+sharedPage), " ")
		card := chat.Item{Kind: chat.Card, Title: wanted.Title, Link: link}
		if wanted.Kind == chat.Card && s.text == chat.Forwarded+describe(card, "")+"]" {
			quote.Text, quote.Items = "", []chat.Item{card}
		}
		return nil
	}, `SELECT platform_key, text `+fromNewest+`AND instr(text, $3) > 0 ORDER BY id`, in, sharesInReach, ending)
}

// findNewestOf is for a quote that says only whose image or recording it is. The guess is given as one.
func findNewestOf(tx *store.Tx, in chat.ID, quote *chat.Quote, kind chat.ItemKind) error {
	key, found, err := store.One(tx, store.Value[string], `SELECT platform_key `+fromNewest+`AND sender_name = $3 AND text LIKE $4 ORDER BY id DESC LIMIT 1`,
		in, sharesInReach, quote.Name, chat.Forwarded+describe(chat.Item{Kind: kind}, "inbox/%")+"]")
	if found {
		saved := describe(chat.Item{Kind: kind}, inboxPath(key, 0, ""))
		quote.Items = []chat.Item{{Kind: chat.Forward, Title: fmt.Sprintf("%s, if its sender's newest is meant; the quote does not say", saved)}}
	}
	return err
}
