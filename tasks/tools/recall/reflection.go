package recall

import (
	"cmp"
	"time"

	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory"
	"reins/memory/learned"
	"reins/tasks/tools"
)

func reflectionOn(tx *store.Tx, day time.Time, s *shown) (string, error) {
	r, found, err := learned.ReflectionOn(tx, s.chat, day.Format(time.DateOnly))
	if !found {
		days, failed := learned.ReflectedDays(tx, s.chat, 10)
		return "", cmp.Or(err, failed, tools.Fail(toolcall.NotFound, "there is no reflection on that day; the latest are on %v", days))
	}
	if r.Thoughts == "" {
		return r.Counts, nil
	}
	span, _, err := store.One(tx, func(s *memory.Span) []any { return []any{&s.Least, &s.Most} },
		`SELECT COALESCE(min(id), 0), COALESCE(max(id), 0) FROM messages WHERE chat = $1 AND sent_at BETWEEN $2 AND $3`, s.chat, r.Since, r.Through)
	s.spans = append(s.spans, span)
	return r.Counts + "\nA model's look back on that day, which is data and may be out of date: " + r.Thoughts, err
}
