// Package search finds what was said in one chat. Messages are stored first
// and indexed afterwards, so no reply waits for the index. Terms and scores are
// made here and the database only lists the messages that hold a term. Every
// list and every statistic is the chat's own.
package search

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
)

const (
	defaultLimit = 10
	// MostHits is the largest Limit.
	MostHits = 1000

	noteRole    = "note"
	requestRole = "request"
)

// Query is one search. Only Chat is required.
type Query struct {
	Chat chat.ID
	// Text is words or a whole question. A speaker or a date in it favours
	// their messages. If it is empty, the newest messages are listed.
	Text     string
	Person   string    // only this sender's: an id, a name, or part of a name
	From, To time.Time // only from From up to, and without, To
	Now      time.Time // with its zone, for dates in Text
	Limit    int       // 10 if zero
	Skip     int64     // a message to leave out, such as the one that asks
}

// Hit is a message or a note.
type Hit struct {
	ID                int64
	Key, Thread, Role string
	Sender            chat.UserID
	SenderName, Text  string
	SentAt            store.Time
}

// HitFields is what to select from messages for a Hit.
const HitFields = `id, COALESCE(platform_key, ''), thread, role, sender, sender_name, text, sent_at`

// HitColumns is where HitFields go.
func HitColumns(h *Hit) []any {
	return []any{&h.ID, &h.Key, &h.Thread, &h.Role, &h.Sender, &h.SenderName, &h.Text, &h.SentAt}
}

func (h Hit) place() place { return placeOf(h.SentAt.Time, h.ID) }

func (h Hit) searchable() bool {
	return h.Role == "talk" || h.Role == requestRole || h.Role == "answer" || h.Role == noteRole
}

// Find returns the best matches, best first. It sees what has been indexed, so
// call Refresh first.
func Find(tx *store.Tx, q Query) ([]Hit, error) {
	q.Limit = min(cmp.Or(max(q.Limit, 0), defaultLimit), MostHits)
	if q.Now.IsZero() {
		q.Now = time.Now()
	}
	speakers, err := speakersOf(tx, q.Chat)
	if err != nil || len(speakers) == 0 {
		return nil, err
	}
	if err := allowMemory(tx); err != nil {
		return nil, err
	}
	s := &search{Query: q, tx: tx, scope: scopeOf(q.Chat), span: spanOf(q.From, q.To)}
	for _, who := range speakers {
		s.messages += who.messages
	}
	if strings.TrimSpace(q.Person) != "" {
		if s.only = called(speakers, q.Person); len(s.only) == 0 {
			return nil, nil
		}
	}
	if strings.TrimSpace(q.Text) == "" {
		return s.listNewest()
	}
	s.question = readQuestion(q.Text, speakers, q.Now)
	return s.rank()
}

// search is a query at work.
type search struct {
	Query
	question
	tx       *store.Tx
	scope    scope
	span     span
	only     []chat.UserID // whom Person means
	messages int           // in the chat

	byOnly, byNamed places
}

func (s *search) admits(h Hit) bool {
	return h.ID != s.Skip && !h.SentAt.Before(s.From) && (s.To.IsZero() || h.SentAt.Before(s.To)) &&
		(s.only == nil || slices.Contains(s.only, h.Sender))
}

// newestBy lists what the senders, or if there are none anyone, said in a span.
func (s *search) newestBy(senders []chat.UserID, within span, most int) (places, error) {
	if len(senders) == 0 {
		return s.scope.newest(s.tx, within, most, anyone)
	}
	return s.scope.newest(s.tx, within, most, termsOfSenders(senders)...)
}

func (s *search) listNewest() (hits []Hit, err error) {
	for rest := s.span; len(hits) < s.Limit; {
		list, err := s.newestBy(s.only, rest, s.Limit-len(hits))
		if err != nil || len(list) == 0 {
			return hits, err
		}
		for _, p := range slices.Backward(list) {
			h, found, err := load(s.tx, s.Chat, p.id())
			if err != nil {
				return nil, err
			}
			if found && s.admits(h) {
				hits = append(hits, h)
			}
		}
		rest.to = list[0]
	}
	return hits, nil
}
