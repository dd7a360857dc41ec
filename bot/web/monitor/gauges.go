package monitor

import (
	"cmp"
	"time"

	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
)

// gauges reads only what is open, so its cost does not grow with the past.
func gauges(tx *store.Tx, budget gates.Budget) ([]family, error) {
	var all []family
	gauge := func(name, labels, help string) family {
		all = append(all, newFamily(name, "gauge", labels, help))
		return all[len(all)-1]
	}
	err := cmp.Or(
		countOpen(tx, `SELECT status, ready_at FROM bot_tasks WHERE ended_at = 0`, []string{"queued", "running", "waiting"},
			gauge("open_tasks", `{status=%q}`, "Tasks that have not ended."),
			gauge("oldest_task_seconds", `{status=%q}`, "How long ago the oldest open task last joined its lane.")),
		countOpen(tx, `SELECT status, CASE WHEN failures > 0 THEN created_at ELSE due_at END FROM outbox WHERE ended_at = 0`, []string{"pending", "sending", "held"},
			gauge("open_messages", `{status=%q}`, "Messages that are not yet delivered."),
			gauge("oldest_message_seconds", `{status=%q}`, "How long the oldest of them has been due.")),
	)
	approvals, _, noApprovals := store.One(tx, store.Value[float64], `SELECT count(*) FROM approvals WHERE status = 'pending'`)
	gauge("open_approvals", "", "Requests that wait for the owner's yes or no.").add(approvals)

	healths, noHealth := tasks.Healths(tx)
	up := gauge("channel_up", `{channel=%q}`, "1 if a channel is connected, and otherwise 0.")
	for _, h := range healths {
		up.add(map[chat.State]float64{chat.Up: 1}[h.State], h.Channel)
	}

	today, noBudget := budget.On(tx, time.Now().In(budget.Zone))
	used := gauge("budget_used_ratio", `{budget=%q}`, "The share of today's budget that is spent.")
	used.add(float64(today.Spent.Tokens)/float64(max(1, today.Cap.Tokens)), "tokens")
	if today.Cap.Cost > 0 {
		used.add(float64(today.Spent.Cost)/float64(today.Cap.Cost), "cost")
	}
	return all, cmp.Or(err, noApprovals, noHealth, noBudget)
}

// countOpen takes a query for rows of a status and a time.
func countOpen(tx *store.Tx, query string, statuses []string, count, age family) error {
	type row struct {
		status string
		since  store.Time
	}
	counts, ages := map[string]float64{}, map[string]float64{}
	err := store.Each(tx, func(r *row) []any { return []any{&r.status, &r.since} }, func(r row) error {
		counts[r.status]++
		ages[r.status] = max(ages[r.status], time.Since(r.since.Time).Round(time.Millisecond).Seconds())
		return nil
	}, query)
	for _, status := range statuses {
		count.add(counts[status], status)
		age.add(ages[status], status)
	}
	return err
}
