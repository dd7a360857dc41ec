package memory

import (
	"slices"
	"unicode/utf8"

	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
)

// How much earlier talk a task is shown. Lengths are in characters.
const (
	recentCount    = 40
	newestFirst    = ` AND role <> 'command' ORDER BY id DESC LIMIT 40`
	recentLength   = 12_000
	longestMessage = 6_000
)

// Recent returns the talk that led up to the message with id request, oldest
// first: its thread, after what the chat was saying when that thread began.
// Answers that came after the request are included. Requests that are still
// open are left out, so that no task takes on another's work.
func Recent(tx *store.Tx, in chat.ID, thread string, request int64) ([]Message, error) {
	talk, err := store.All(tx, messageColumns,
		selectMessages+`WHERE chat = $1 AND thread = $2 AND (id < $3 OR role = 'answer')`+newestFirst, in, thread, request)
	if err != nil {
		return nil, err
	}
	if thread != "" && len(talk) < recentCount {
		began := request
		if len(talk) > 0 {
			began = min(began, talk[len(talk)-1].ID)
		}
		before, err := store.All(tx, messageColumns, selectMessages+`WHERE chat = $1 AND id < $2`+newestFirst, in, began)
		if err != nil {
			return nil, err
		}
		talk = append(talk, before...)
	}
	talk = withinBudget(withoutOpenRequests(talk, thread))
	slices.Reverse(talk)
	return talk, nil
}

// withoutOpenRequests keeps the thread's first message, which the rest is about.
func withoutOpenRequests(talk []Message, thread string) []Message {
	answered := make(map[int64]bool, len(talk))
	for _, m := range talk {
		answered[m.ReplyTo] = true
	}
	return slices.DeleteFunc(talk, func(m Message) bool { return m.Role == Request && !answered[m.ID] && m.Key != thread })
}

func withinBudget(newestFirst []Message) []Message {
	room := recentLength
	for i := range newestFirst {
		m := &newestFirst[i]
		m.Text = clip.Middle(m.Text, longestMessage)
		if room -= utf8.RuneCountInString(m.Text); room < 0 || i == recentCount {
			return newestFirst[:i]
		}
	}
	return newestFirst
}
