package backup

import (
	"cmp"
	"fmt"

	"reins/internal/store"
	"reins/tasks"
	"reins/tasks/erase"
	"reins/tasks/reflection"
	"reins/tasks/schedule"
)

// guardAgainstRepeats changes a restored database for a bot that went on after its backup. It returns what the owner should know.
func (r *Restore) guardAgainstRepeats(tx *store.Tx) (warnings []string, _ error) {
	warn := func(count int, format string, args ...any) {
		if count > 0 {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	held, err := tasks.HoldAllBut(tx, reflection.Kind, erase.Kind)
	warn(held, "Tasks that were in progress, and may have been done since: %d. They wait until you say `resume` to the bot; `status` lists them, and `cancel N` ends one.", held)

	doubted, failed := tasks.DoubtLetters(tx, r.Terminal)
	warn(doubted, "Replies that were waiting, and may have been sent since: %d. Each goes out only if its channel shows that it is missing.", doubted)
	err = cmp.Or(err, failed)

	jobs, failed := schedule.PauseOverdueJobs(tx)
	warn(len(jobs), "One-time jobs that may have run since are paused: %v. `resume N` runs one, and `cancel N` drops it.", jobs)
	err = cmp.Or(err, failed)

	asking, failed := tasks.PendingApprovals(tx)
	warn(len(asking), "Requests for approval that are open again: %d. One that you have approved since would run twice, so deny it.", len(asking))
	err = cmp.Or(err, failed)

	return append(warnings, "Whatever you have erased, undone or taken back since the backup is back. Every browser is logged out."), cmp.Or(err,
		r.ResetChannels(tx),
		store.SkipNumbers(tx)) // or an `approve N` for a request that is lost would decide a new one
}
