package learned

import (
	"time"

	"reins/internal/store"
)

// lately is how far back a mistake still counts against a rule.
const lately = 14 * 24 * time.Hour

// Effect counts the tasks in which a rule's mistake was made.
type Effect struct {
	Before  int `json:"before"`
	After   int `json:"after"`
	Stopped int `json:"stopped"` // by its gate, so not counted in After

	Lately []Lesson `json:"-"` // one for each recent task in After
}

// Fails reports whether the mistake keeps coming back.
func (e Effect) Fails() bool { return len(e.Lately) >= 2 && 2*e.After >= e.Before }

// EffectOf goes by the task that erred, so a late complaint about an old reply counts as before.
func EffectOf(tx *store.Tx, r Rule) (e Effect, _ error) {
	lessons, err := OnTopic(tx, r.Topic, r.Chat)
	type mistake struct {
		task    int64
		stopped bool
	}
	counted := map[mistake]bool{}
	for _, l := range lessons {
		m := mistake{l.About, l.Source == Gate}
		switch isAfter := l.About >= r.FirstNumber; {
		case counted[m], m.stopped && !isAfter:
		case m.stopped:
			e.Stopped++
		case !isAfter:
			e.Before++
		default:
			if e.After++; time.Since(l.CreatedAt.Time) < lately {
				e.Lately = append(e.Lately, l)
			}
		}
		counted[m] = true
	}
	return e, err
}
