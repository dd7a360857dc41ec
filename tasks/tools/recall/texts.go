package recall

import (
	"fmt"
	"slices"
	"strings"

	"reins/internal/clip"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/search"
)

const (
	textsSearched = 200 // a chat's newest
	textsShown    = 2
	passageLength = 240 // characters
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
