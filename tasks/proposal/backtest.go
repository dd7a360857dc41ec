package proposal

import (
	"slices"

	"reins/gates"
	"reins/internal/chat"
	"reins/internal/rule"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory/learned"
	"reins/tasks"
)

// Backtest is what a gate would have done to the latest answers.
type Backtest struct {
	Tried    int `json:"tried"`
	Stopped  int `json:"stopped"`
	Mistakes int `json:"mistakes"` // those of Stopped that a lesson is about
}

func backtest(tx *store.Tx, in chat.ID, gate rule.Check) (b Backtest, _ error) {
	type answer struct {
		task           int64
		request, reply string
	}
	const (
		answers = `SELECT t.id, t.request, m.text FROM messages m CROSS JOIN bot_tasks t WHERE t.id = m.task_id AND m.role = 'answer' `
		latest  = ` ORDER BY m.id DESC LIMIT 120`
	)
	query, args := answers+latest, []any{}
	if in != "" {
		query, args = answers+`AND m.chat = $1`+latest, []any{in}
	}
	all, err := store.All(tx, func(a *answer) []any { return []any{&a.task, &a.request, &a.reply} }, query, args...)
	for _, a := range all {
		calls, err := tasks.Deeds(tx, a.task)
		if err != nil {
			return b, err
		}
		forbidden := slices.ContainsFunc(calls, func(c toolcall.Record) bool { return c.Tool == gate.NeverTool })
		if b.Tried++; !forbidden && gates.Breach(gate, a.request, a.reply, calls) == "" {
			continue
		}
		b.Stopped++
		if mistake, err := learned.WasMistake(tx, a.task); err != nil {
			return b, err
		} else if mistake {
			b.Mistakes++
		}
	}
	return b, err
}
