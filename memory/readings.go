package memory

import (
	"cmp"
	"slices"

	"reins/internal/chat"
	"reins/internal/store"
)

// Span is the numbers from Least to Most.
type Span struct{ Least, Most int64 }

func spanColumns(s *Span) []any { return []any{&s.Least, &s.Most} }

// HoldsAny reports whether any of the sorted numbers is in the span.
func (s Span) HoldsAny(sorted []int64) bool {
	i, _ := slices.BinarySearch(sorted, s.Least)
	return i < len(sorted) && sorted[i] <= s.Most
}

// Reading is a span of one chat's messages, by id, that a task was shown.
type Reading struct {
	Chat chat.ID
	Span
}

// RecordReading reports false if the task had been shown exactly this before.
func RecordReading(tx *store.Tx, task, request int64, r Reading) (fresh bool, err error) {
	_, fresh, err = store.One(tx, store.Value[int64], `INSERT INTO readings (task_id, chat, least_id, most_id, request)
		VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING task_id`, task, r.Chat, r.Least, r.Most, request)
	return fresh, err
}

// Readings lists what a task's tools have shown it.
func Readings(tx *store.Tx, task int64) ([]Reading, error) {
	return store.All(tx, func(r *Reading) []any { return append([]any{&r.Chat}, spanColumns(&r.Span)...) },
		`SELECT chat, least_id, most_id FROM readings WHERE task_id = $1`, task)
}

// answersFrom lists the answers of the tasks that were shown any of the messages.
// It goes by the request, which a sub-agent shares with the task that answers.
func answersFrom(tx *store.Tx, refs []Ref) (answers []Ref, err error) {
	type drawn struct {
		Ref
		Span
	}
	for in, ids := range sortedByChat(refs, func(r Ref) int64 { return r.ID }) {
		err = cmp.Or(err, store.Each(tx, func(d *drawn) []any { return append(refColumns(&d.Ref), spanColumns(&d.Span)...) }, func(d drawn) error {
			if d.HoldsAny(ids) {
				answers = append(answers, d.Ref)
			}
			return nil
		}, `SELECT m.id, m.chat, m.sent_at, least_id, most_id FROM readings r CROSS JOIN messages m
			WHERE r.chat = $1 AND most_id >= $2 AND least_id <= $3 AND m.reply_to <> 0 AND m.reply_to = r.request`,
			in, ids[0], ids[len(ids)-1]))
	}
	return answers, err
}

func sortedByChat(refs []Ref, number func(Ref) int64) map[chat.ID][]int64 {
	numbers := map[chat.ID][]int64{}
	for _, r := range refs {
		numbers[r.Chat] = append(numbers[r.Chat], number(r))
	}
	for _, list := range numbers {
		slices.Sort(list)
	}
	return numbers
}
