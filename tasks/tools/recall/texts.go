package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/internal/clip"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory"
	"reins/memory/search"
	"reins/tasks/tools"
)

const (
	textsSearched = 200 // a chat's newest
	textsShown    = 2
	passageLength = 240 // characters

	shareWait = 20 * time.Second
)

// findTexts lists the saved pages that hold most of a query's terms in one passage and the title.
func (m *Memory) findTexts(tx *store.Tx, q search.Query, s *shown) (lines []string, err error) {
	terms := search.Terms(q.Text)
	if len(terms) == 0 || q.Person != "" {
		return nil, nil
	}
	type hit struct {
		id, request int64
		score       int
		line        string
	}
	var hits []hit
	err = memory.EachText(tx, q.Chat, textsSearched, func(t memory.Text) error {
		if t.SavedAt.Before(q.From) || !q.To.IsZero() && !t.SavedAt.Before(q.To) {
			return nil
		}
		if passage, offset, score := bestPassage(t, terms); 2*score > len(terms) {
			hits = append(hits, hit{t.ID, t.Request, score, fmt.Sprintf("[text %d] %s, saved from %s “%s”; at offset %d: %s",
				t.ID, m.local(t.SavedAt.Time), clip.Line(t.Address, hitLength), clip.Line(t.Title, neighbourLength), offset, passage)})
		}
		return nil
	})
	slices.SortStableFunc(hits, func(a, b hit) int { return b.score - a.score })
	for _, h := range hits[:min(len(hits), textsShown)] {
		s.add(h.request)
		lines = append(lines, h.line)
	}
	return lines, err
}

// bestPassage counts the terms in each stretch of a text, with those in its
// title. It looks for them as they are, since most are stems.
func bestPassage(t memory.Text, terms []string) (best string, offset, score int) {
	title, body := strings.ToLower(t.Title), t.Body
	if slices.ContainsFunc(terms, func(term string) bool { return term != strings.ToUpper(term) }) { // Chinese has no case, and is slow to fold
		body = strings.ToLower(body)
	}
	var inBody []string
	inTitle := 0
	for _, term := range terms {
		if strings.Contains(title, term) {
			inTitle++
		} else if strings.Contains(body, term) {
			inBody = append(inBody, term)
		}
	}
	if 2*(inTitle+len(inBody)) <= len(terms) {
		return "", 0, 0
	}
	const step = passageLength / 2
	for rest, at := t.Body, 0; rest != "" && score < inTitle+len(inBody); rest, at = rest[len(clip.First(rest, step)):], at+step {
		passage, held := clip.First(rest, passageLength), inTitle
		lower := strings.ToLower(passage)
		for _, term := range inBody {
			if strings.Contains(lower, term) {
				held++
			}
		}
		if held > score {
			best, offset, score = passage, at, held
		}
	}
	return clip.Line(best, passageLength), offset, score
}

func savedText(tx *store.Tx, args entryArgs, s *shown) (string, error) {
	t, found, err := memory.TextByID(tx, s.chat, args.Text)
	if !found {
		return "", cmp.Or(err, tools.Fail(toolcall.NotFound, "this chat has no saved text %d", args.Text))
	}
	s.add(t.Request)
	return tools.SavedText(t, args.Offset)
}

// nextShare waits for a link or a file that the asker sends after the request,
// as people do where a card cannot carry a mention.
func (m *Memory) nextShare(ctx context.Context, scope tools.Scope) (string, error) {
	limited, cancel := context.WithTimeout(ctx, shareWait)
	defer cancel()
	var next memory.Entry
	err := m.DB.Await(limited, func(tx *store.Tx) (found bool, err error) {
		next, found, err = memory.SharedAfter(tx, scope.Chat, scope.Message)
		return found, err
	})
	switch {
	case err != nil && ctx.Err() == nil && errors.Is(limited.Err(), context.DeadlineExceeded):
		return "The asker has shared no link or file since the request. Ask them to quote it and mention you.", nil
	case err != nil:
		return "", err
	case memory.Role(next.Role) == memory.Request:
		return "The asker has sent it as a request of its own, which comes next. Do not read it now: reply only that you have received it.", nil
	}
	s := shown{chat: scope.Chat}
	s.add(next.ID)
	return m.messageLine(newSpeakers(), next, longestMessage), m.record(ctx, scope, s)
}
