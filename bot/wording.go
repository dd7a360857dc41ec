package bot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reins/internal/chat"
	"reins/internal/clip"
)

const (
	longestTitle = 200
	sharedPage   = "shared page "
)

// worded is a message's text with all that came with it, and the files that the
// text names. What the sender did not write comes last, each line of it marked.
func (h *Hub) worded(m chat.Message) (string, []download) {
	if m.Quote == nil && len(m.Items) == 0 {
		return m.Text, nil
	}
	lines := []string{m.Text}
	mark := func(text string) { lines = append(lines, chat.Forwarded+strings.ReplaceAll(text, "\n", "\n> ")+"]") }
	items, quoted := m.Items, 0
	if q := m.Quote; q != nil {
		items, quoted = slices.Concat(q.Items, items), len(q.Items)
		if text := strings.TrimSpace(q.Text); text != "" {
			mark("quoted from " + cmp.Or(clip.Line(q.Name, 64), "someone") + ": " + text)
		} else if quoted == 0 {
			mark("a quoted message, which reins cannot read")
		}
	}
	var files []download
	for i, item := range items {
		path := ""
		readable := item.Kind == chat.File || h.Perceives != nil && h.Perceives(m.Chat, item.Kind)
		if readable && item.Open != nil && item.Size <= LargestFile && h.Inbox != nil {
			path = inboxPath(m.Key, len(files), item.Title)
			files = append(files, download{path, item.Open})
		}
		if i < quoted {
			mark("quoted: " + describe(item, path))
		} else {
			mark(describe(item, path))
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n")), files
}

func describe(item chat.Item, path string) string {
	title := clip.Line(item.Title, longestTitle)
	switch {
	case item.Kind == chat.Forward:
		return item.Title
	case item.Kind == chat.Card && item.Link == "":
		return fmt.Sprintf("shared page “%s”, without its link", title)
	case item.Kind == chat.Card:
		return fmt.Sprintf(sharedPage+"%s “%s”", strings.Join(strings.Fields(item.Link), "%20"), title)
	case path != "":
		return fmt.Sprintf("%s %s in the workspace", item.Kind, path)
	case item.Kind == chat.File && item.Size > LargestFile:
		return fmt.Sprintf("file “%s”, which reins cannot open: it is over %d MB", title, LargestFile>>20)
	case item.Kind == chat.File:
		return fmt.Sprintf("file “%s”, which reins cannot open", title)
	}
	return string(item.Kind) + ", which reins cannot read"
}

// broughtWords are the words that came with a message, without our own around them.
func broughtWords(m chat.Message) string {
	quote := cmp.Or(m.Quote, &chat.Quote{})
	words := []string{quote.Text}
	for _, item := range slices.Concat(quote.Items, m.Items) {
		words = append(words, item.Title)
	}
	return strings.Join(words, " ")
}
