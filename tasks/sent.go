package tasks

import (
	"cmp"
	"fmt"
	"strings"

	"reins/gates"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/store"
)

// shownInChat holds for a letter of which some part has, or may have, arrived. An index has the same words.
const shownInChat = `chat = $1 AND (parts_sent > 0 OR status IN ('sending', 'unknown')) `

// Shown lists the last letters that a chat has seen, newest first.
func Shown(tx *store.Tx, in chat.ID, most int) ([]Letter, error) {
	return store.All(tx, letterColumns, selectLetters+`WHERE `+shownInChat+`ORDER BY id DESC LIMIT $2`, in, most)
}

// ChatLabel is a chat's name and what a rename cannot forge, as Markdown: its id,
// or where the owner knows it by number, having been asked to enable it, that.
func ChatLabel(tx *store.Tx, id chat.ID) (string, error) {
	type group struct {
		name   string
		number int64
	}
	g, numbered, err := store.One(tx, func(g *group) []any { return []any{&g.name, &g.number} },
		`SELECT name, number FROM group_chats WHERE id = $1 AND opt_in AND number > 0 AND name <> ''`, id)
	if numbered || err != nil {
		return fmt.Sprintf("%s (#%d)", literal.Span(clip.Line(g.name, 40)), g.number), err
	}
	return ChatWithID(tx, id)
}

// ChatWithID is a chat's id, after its name if it has one, as Markdown.
func ChatWithID(tx *store.Tx, id chat.ID) (string, error) {
	name, err := gates.GroupName(tx, id)
	if name == "" {
		return literal.Span(id), err
	}
	return literal.Span(clip.Line(name, 40)) + " (" + literal.Span(id) + ")", err
}

// PersonLabel is a name, before the start of its account's id unless that says
// the same, as Markdown. Anyone can take any name.
func PersonLabel(id chat.UserID, name string) string {
	label := literal.Span(clip.Line(cmp.Or(name, string(id)), 40))
	if strings.HasSuffix(strings.ToLower(string(id)), strings.ToLower(name)) {
		return label
	}
	return label + " (" + literal.Span(clip.Line(string(id), 16)) + ")"
}

// LastOf is the number of the last task that was answered for someone in a chat, or 0.
func LastOf(tx *store.Tx, in chat.ID, sender chat.UserID) (int64, error) {
	id, _, err := store.One(tx, store.Value[int64], `SELECT task_id FROM outbox JOIN bot_tasks t ON t.id = task_id
		WHERE outbox.chat = $1 AND t.sender = $2 ORDER BY outbox.id DESC LIMIT 1`, in, sender)
	return id, err
}
