package recall

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory"
	"reins/memory/search"
	"reins/tasks/tools"
)

// What one search shows. Lengths are in characters.
const (
	hitsShown       = 10
	withNeighbours  = 5 // the best hits
	hitLength       = 500
	neighbourLength = 120

	longestPause = 6 * time.Hour // between a hit and a neighbour outside its thread
)

type recallArgs struct {
	Query   string `json:"query"`
	Person  string `json:"person,omitempty"`
	From    string `json:"from,omitempty" jsonschema:"YYYY-MM-DD[ HH:MM]"`
	To      string `json:"to,omitempty"`
	HeldOn  string `json:"held_on,omitempty" jsonschema:"notes true on this date"`
	KnownOn string `json:"known_on,omitempty" jsonschema:"notes as believed on this date"`
	Chat    string `json:"chat,omitempty" jsonschema:"another chat; owner's DM only"`
}

func (m *Memory) recall(ctx context.Context, scope tools.Scope, args recallArgs) (string, error) {
	in, err := m.chatFor(ctx, scope, args.Chat)
	if err != nil {
		return "", err
	}
	q := search.Query{Chat: in, Text: args.Query, Person: args.Person, Now: m.now(), Limit: hitsShown, Skip: scope.Message}
	if q.From, q.To, err = readPeriod(args.From, args.To, q.Now); err != nil {
		return "", err
	}
	find := m.findHits
	if args.HeldOn != "" || args.KnownOn != "" {
		find, err = m.notesAsOf(args)
	} else {
		err = search.Refresh(ctx, m.DB)
	}
	if err != nil {
		return "", err
	}
	return m.show(ctx, scope, shown{chat: in}, func(tx *store.Tx, s *shown) (string, error) {
		lines, err := find(tx, q, s)
		return cmp.Or(strings.Join(lines, "\n"), toolcall.NoResults), err
	})
}

type finder func(*store.Tx, search.Query, *shown) (lines []string, err error)

func (m *Memory) findHits(tx *store.Tx, q search.Query, s *shown) (lines []string, err error) {
	hits, err := search.Find(tx, q)
	if err != nil {
		return nil, err
	}
	who, seen := newSpeakers(), map[int64]bool{q.Skip: true}
	for _, h := range hits {
		seen[h.ID] = true
	}
	beside := func(h memory.Entry, side string, neighbours []memory.Entry) {
		for _, e := range neighbours {
			related := e.Thread != "" && e.Thread == h.Thread || e.SentAt.Sub(h.SentAt.Time).Abs() <= longestPause
			if related && !seen[e.ID] {
				seen[e.ID] = true
				s.add(e.ID)
				lines = append(lines, "  "+side+" "+m.messageLine(who, e, neighbourLength))
			}
		}
	}
	for i, h := range hits {
		n, isNote, err := memory.NoteAt(tx, q.Chat, h.ID)
		var before, after []memory.Entry
		if err == nil && i < withNeighbours {
			before, after, err = search.Around(tx, q.Chat, h.ID, 1)
		}
		switch {
		case err != nil:
			return nil, err
		case isNote && n.Replaces != 0 && n.HeldFrom.After(q.Now):
			s.addNote(n)
			lines = append(lines, m.noteLine(n), "  (read_entry shows what holds until then)")
		case isNote:
			s.addNote(n)
			lines = append(lines, m.noteLine(n))
		default:
			s.add(h.ID)
			lines = append(lines, m.messageLine(who, h, hitLength)+m.source(q.Chat, h))
		}
		beside(h, "before:", before)
		beside(h, "after:", after)
	}
	texts, err := m.findTexts(tx, q, s)
	return append(lines, texts...), err
}

// notesAsOf takes what was believed on a date to be about that date too, unless another is given.
func (m *Memory) notesAsOf(args recallArgs) (finder, error) {
	now := m.now()
	held, badHeld := readDue("held_on", args.HeldOn, now)
	known, badKnown := readMoment("known_on", args.KnownOn, now)
	return func(tx *store.Tx, q search.Query, s *shown) (lines []string, err error) {
		notes, err := memory.NotesAsOf(tx, q.Chat, held.last(known.last(now)), known.last(now))
		for _, n := range bestMatches(notes, q) {
			s.addNote(n)
			lines = append(lines, m.noteLine(n))
		}
		return lines, err
	}, cmp.Or(badHeld, badKnown)
}

// bestMatches ranks notes by the query's terms, the rarer the better. The index
// cannot, because it holds no closed version.
func bestMatches(notes []memory.Note, q search.Query) []memory.Note {
	person := strings.ToLower(strings.TrimSpace(q.Person))
	notes = slices.DeleteFunc(notes, func(n memory.Note) bool {
		return !strings.Contains(strings.ToLower(n.AuthorName), person) && !strings.EqualFold(string(n.Author), person)
	})
	holders := map[string][]int64{}
	for _, term := range search.Terms(q.Text) {
		holders[term] = nil
	}
	for _, n := range notes {
		for _, term := range search.Terms(n.Text) {
			if ids, wanted := holders[term]; wanted {
				holders[term] = append(ids, n.ID)
			}
		}
	}
	scores := map[int64]int{}
	for _, ids := range holders {
		for _, id := range ids {
			scores[id] += len(notes) / len(ids)
		}
	}
	notes = slices.DeleteFunc(notes, func(n memory.Note) bool { return len(holders) > 0 && scores[n.ID] == 0 })
	slices.SortFunc(notes, func(a, b memory.Note) int {
		return cmp.Or(cmp.Compare(scores[b.ID], scores[a.ID]), cmp.Compare(b.ID, a.ID))
	})
	return notes[:min(len(notes), q.Limit)]
}
