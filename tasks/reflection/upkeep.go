package reflection

import (
	"cmp"
	"context"
	"time"

	"reins/internal/store"
	"reins/tasks"
)

const (
	markExpired = "last day of expiry"
	// longestGap between two nights is taken for a true one. After a longer one, the clock may be wrong.
	longestGap = 7 * 24 * time.Hour
	gapWaited  = "waited"
)

// expire deletes and trims what is old. If the owner has asked for this reflection, the clock is not doubted.
func (n *night) expire(ctx context.Context, asked bool) error {
	doubt := false
	err := n.lease.Write(ctx, func(tx *store.Tx) error {
		mark, err := tasks.Mark(tx, markExpired)
		last, unknown := time.Parse(time.DateOnly, mark) // as it is after one night's wait, so that no bot waits for ever
		if doubt = !asked && unknown == nil && time.Since(last) > longestGap; doubt {
			return cmp.Or(err, tasks.SetMark(tx, markExpired, gapWaited))
		}
		return cmp.Or(err, tasks.SetMark(tx, markExpired, time.Now().Format(time.DateOnly)))
	})
	if doubt && err == nil {
		n.Log.Warn("the last night was over a week ago; in case the clock is wrong, nothing old is deleted until the next")
	}
	if doubt || err != nil {
		return err
	}
	if days := n.Settings.KeepDays; days > 0 {
		if _, err := n.Eraser.Expire(ctx, time.Now().AddDate(0, 0, -days)); err != nil {
			return err
		}
	}
	return n.Eraser.Trim(ctx, time.Now().AddDate(0, 0, -n.Settings.TrailDays))
}

// Rewind forgets the nights that are now in the future, or there would be no other until then.
func (r *Reflector) Rewind(tx *store.Tx) error {
	tx.Wake(nightlyTopic)
	now := time.Now().In(r.zone())
	seen, err := skillsSeen(tx)
	if seen.After(now) {
		err = cmp.Or(err, markSkillsSeen(tx))
	}
	for _, name := range []string{markQueued, markReflected, markReport} {
		mark, failed := tasks.Mark(tx, name)
		if err = cmp.Or(err, failed); mark >= now.AddDate(0, 0, 1).Format(time.DateOnly) {
			err = cmp.Or(err, tasks.SetMark(tx, name, now.AddDate(0, 0, -1).Format(time.DateOnly)))
		}
	}
	return err
}
