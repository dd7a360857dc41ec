package tasks

import (
	"time"

	"reins/internal/store"
)

// calm is how long a trouble must stay away before its return is news. Without
// it, a flapping provider would flood the owner.
const calm = 10 * time.Minute

// Trouble is a failure that only the owner can mend. The zero value is none.
type Trouble struct {
	Name   string // troubles of one name are told once
	Notice string
}

func (r *Runner) trackTrouble(tx *store.Tx, t Task, result Result) error {
	if result.Status == Done {
		return tx.Exec(`DELETE FROM troubles WHERE owner_chat = $1 AND seen_at < $2`, r.OwnerChat, store.Time{Time: time.Now().Add(-calm)})
	}
	trouble := result.Trouble
	if trouble.Name == "" || t.Chat == r.OwnerChat { // an owner at the terminal has the log in front of them
		return nil
	}
	told, err := store.Exists(tx, `SELECT 1 FROM troubles WHERE owner_chat = $1 AND name = $2`, r.OwnerChat, trouble.Name)
	if err != nil {
		return err
	}
	err = tx.Exec(`INSERT INTO troubles (owner_chat, name, seen_at) VALUES ($1, $2, $3)
		ON CONFLICT (owner_chat, name) DO UPDATE SET seen_at = $3`, r.OwnerChat, trouble.Name, store.Now())
	if err != nil || told {
		return err
	}
	return Post(tx, Letter{Chat: r.OwnerChat, Text: trouble.Notice})
}
