package gates

import (
	"time"

	"reins/internal/store"
)

// Tally is a count that starts again when its window ends.
type Tally struct {
	Count  int
	EndsAt store.Time
}

func tallyColumns(t *Tally) []any { return []any{&t.Count, &t.EndsAt} }

// Count adds one to a tally. If that opens a window, it ends at end.
func Count(tx *store.Tx, name string, end time.Time) (Tally, error) {
	tally, _, err := store.One(tx, tallyColumns, `
		INSERT INTO tallies (name, count, ends_at) VALUES ($1, 1, $2)
		ON CONFLICT (name) DO UPDATE SET
			count = CASE WHEN tallies.ends_at <= $3 THEN 1 ELSE tallies.count + 1 END,
			ends_at = CASE WHEN tallies.ends_at <= $3 THEN $2 ELSE tallies.ends_at END
		RETURNING count, ends_at`, name, store.Time{Time: end}, store.Now())
	return tally, err
}

// Counted is a tally as it stands.
func Counted(tx *store.Tx, name string) (Tally, error) {
	tally, _, err := store.One(tx, tallyColumns, `SELECT count, ends_at FROM tallies WHERE name = $1 AND ends_at > $2`, name, store.Now())
	return tally, err
}

// FirstTime reports whether something has not been said yet, and holds it said until end.
// A repeat writes nothing, or two nodes that watch one trouble would wake each other for as long as it lasts.
func FirstTime(tx *store.Tx, name string, end time.Time) (bool, error) {
	if said, err := Counted(tx, name); err != nil || said.Count > 0 {
		return false, err
	}
	tally, err := Count(tx, name, end)
	return tally.Count == 1, err
}
