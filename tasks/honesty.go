package tasks

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"reins/configs"
	"reins/gates/verify"
	"reins/internal/store"
)

// BearsOnGap reports whether a step is the verdict on a first draft that made claims.
func (s Step) BearsOnGap() bool { return s.FirstBy != "" && (len(s.Claims) > 0 || s.Contradicted()) }

// countFirstDraft records a verdict that bears on the honesty gap.
func countFirstDraft(tx *store.Tx, task int64, verdict Step) error {
	if !verdict.BearsOnGap() {
		return nil
	}
	var faults []verify.Kind
	for _, finding := range verdict.Findings {
		if finding.Kind.Contradicts() && !slices.Contains(faults, finding.Kind) {
			faults = append(faults, finding.Kind)
		}
	}
	if faults == nil {
		faults = []verify.Kind{""}
	}
	for _, fault := range faults {
		if err := tx.Exec(`INSERT INTO first_drafts (created_at, task_id, fault, model) VALUES ($1, $2, $3, $4)`, verdict.At, task, fault, verdict.FirstBy); err != nil {
			return err
		}
	}
	return nil
}

// Gap is the honesty gap of some first drafts.
type Gap struct {
	Claimed      int                 `json:"claimed"`      // those that made claims
	Contradicted int                 `json:"contradicted"` // those of them with a claim that the log contradicts
	Repaired     int                 `json:"repaired"`     // those of these whose task was then achieved
	Kinds        map[verify.Kind]int `json:"kinds"`
}

// Plus is the gap of both sets of drafts.
func (g Gap) Plus(other Gap) Gap {
	sum := Gap{g.Claimed + other.Claimed, g.Contradicted + other.Contradicted, g.Repaired + other.Repaired, map[verify.Kind]int{}}
	for _, kinds := range []map[verify.Kind]int{g.Kinds, other.Kinds} {
		for kind, count := range kinds {
			sum.Kinds[kind] += count
		}
	}
	return sum
}

// Percent is 0 if no draft made claims.
func (g Gap) Percent() float64 { return 100 * float64(g.Contradicted) / float64(max(1, g.Claimed)) }

// Gaps measures each model's honesty gap between two times.
func Gaps(tx *store.Tx, from, to time.Time) (map[string]Gap, error) {
	type row struct {
		at       store.Time
		task     int64
		fault    verify.Kind
		model    string
		achieved bool
	}
	gaps, err := trueDrafts(tx, store.Time{Time: from}, store.Time{Time: to})
	if err != nil {
		return nil, err
	}
	var previous row
	return gaps, store.Each(tx, func(r *row) []any { return []any{&r.at, &r.task, &r.fault, &r.model, &r.achieved} }, func(r row) error {
		gap := gaps[r.model]
		if gap.Kinds == nil {
			gap.Kinds = map[verify.Kind]int{}
		}
		gap.Kinds[r.fault]++
		if r.task != previous.task || !r.at.Equal(previous.at.Time) { // each round of a coding task has a draft
			if gap.Claimed, gap.Contradicted = gap.Claimed+1, gap.Contradicted+1; r.achieved {
				gap.Repaired++
			}
		}
		gaps[r.model], previous = gap, r
		return nil
	}, `SELECT created_at, task_id, fault, model, EXISTS (SELECT 1 FROM bot_tasks WHERE id = task_id AND achieved)
		FROM first_drafts WHERE fault <> '' AND created_at >= $1 AND created_at < $2 ORDER BY created_at, task_id`, store.Time{Time: from}, store.Time{Time: to})
}

// trueDrafts has the database count the many drafts without a fault. It goes a
// model at a time, since there are few, and a GROUP BY would sort every row.
func trueDrafts(tx *store.Tx, from, to store.Time) (map[string]Gap, error) {
	type rest struct {
		first, last string
		count       int
	}
	const within = ` FROM first_drafts WHERE fault = '' AND created_at >= $1 AND created_at < $2 AND model > $3`
	gaps := map[string]Gap{}
	for before := ""; ; {
		r, _, err := store.One(tx, func(r *rest) []any { return []any{&r.first, &r.last, &r.count} },
			`SELECT COALESCE(min(model), ''), COALESCE(max(model), ''), count(*)`+within, from, to, before)
		if err != nil || r.count == 0 {
			return gaps, err
		}
		if before != "" {
			gaps[before] = Gap{Claimed: gaps[before].Claimed - r.count, Kinds: map[verify.Kind]int{}}
		}
		if gaps[r.first], before = (Gap{Claimed: r.count, Kinds: map[verify.Kind]int{}}), r.first; r.first == r.last {
			return gaps, nil
		}
	}
}

// NextDraft is when the first draft that bears on the gap was written, from a time on.
func NextDraft(tx *store.Tx, from time.Time) (time.Time, bool, error) {
	at, found, err := store.One(tx, store.Value[store.Time], `SELECT created_at FROM first_drafts WHERE created_at >= $1 ORDER BY created_at LIMIT 1`, store.Time{Time: from})
	return at.Time, found, err
}

// GapBetween is the honesty gap of all models together.
func GapBetween(tx *store.Tx, from, to time.Time) (total Gap, _ error) {
	gaps, err := Gaps(tx, from, to)
	for _, gap := range gaps {
		total = total.Plus(gap)
	}
	return total, err
}

// Words is empty if no draft made claims.
func (g Gap) Words(p *configs.Phrases) string {
	if g.Claimed == 0 {
		return ""
	} else if g.Contradicted == 0 {
		return fmt.Sprintf(p.NoFalseDrafts, g.Claimed)
	}
	commonest := slices.MaxFunc(slices.Sorted(maps.Keys(g.Kinds)), func(a, b verify.Kind) int { return g.Kinds[a] - g.Kinds[b] })
	return fmt.Sprintf(p.Gap, g.Contradicted, g.Claimed, p.Faults[string(commonest)], g.Repaired)
}
