package learned

import (
	"time"

	"reins/internal/store"
)

// lately is how far back a mistake still counts against a rule.
const lately = 14 * 24 * time.Hour

const mostLately = 100

// Effect counts the tasks in which a rule's mistake was made.
type Effect struct {
	Before  int `json:"before"`
	After   int `json:"after"`
	Stopped int `json:"stopped"` // by its gate, so not counted in After

	Lately []Lesson `json:"-"` // one for each of the latest recent tasks in After
}

// Fails reports whether the mistake keeps coming back.
func (e Effect) Fails() bool { return len(e.Lately) >= 2 && 2*e.After >= e.Before }

// EffectOf goes by the task that erred, so a late complaint about an old reply counts as before.
func EffectOf(tx *store.Tx, r Rule) (e Effect, _ error) {
	onTopic := `AND topic = $1 AND chat = $2 `
	if r.Chat == "" {
		onTopic = `AND topic = $1 AND topic <> '' AND $2 = '' `
	}
	const (
		count = `(SELECT count(DISTINCT about) FROM lessons WHERE removed_at = 0 `
		after = `AND about >= $3 AND source <> 'gate'`
	)
	e, _, err := store.One(tx, func(e *Effect) []any { return []any{&e.Before, &e.After, &e.Stopped} }, `SELECT `+
		count+onTopic+`AND about < $3 AND source <> 'gate'), `+count+onTopic+after+`), `+count+onTopic+`AND about >= $3 AND source = 'gate')`,
		r.Topic, r.Chat, r.FirstNumber)
	if err != nil || e.After == 0 {
		return e, err
	}
	e.Lately, err = store.All(tx, lessonColumns, selectLessons+`AND id IN (
		SELECT min(id) FROM lessons WHERE removed_at = 0 `+onTopic+after+` GROUP BY about HAVING min(created_at) > $4 ORDER BY about DESC LIMIT $5) ORDER BY id`,
		r.Topic, r.Chat, r.FirstNumber, store.Time{Time: time.Now().Add(-lately)}, mostLately)
	return e, err
}
