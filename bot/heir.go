package bot

import (
	"cmp"
	"fmt"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
	"reins/tasks"
)

// Heir is a guess, by name, at a member's new id. It passes on only what
// restricts: a mute, and a wish not to be recorded.
type Heir struct {
	In       chat.ID
	Old, New chat.UserID
}

func (l *link) bequeath(tx *store.Tx, h Heir) error {
	old, heir := chat.AccountOf(h.In, h.Old), chat.AccountOf(h.In, h.New)
	forgotten, err := memory.IsForgotten(tx, old)
	if forgotten {
		err = memory.Forget(tx, heir)
	}
	muted, failed := gates.HasFlag(tx, gates.OfAccount(old), gates.IsMuted)
	if err := cmp.Or(err, failed); err != nil || !muted {
		return err
	}
	if already, err := gates.HasFlag(tx, gates.OfAccount(heir), gates.IsMuted); already || err != nil {
		return err
	}
	name, _, err := store.One(tx, store.Value[string], `SELECT sender_name FROM messages WHERE chat = $1 AND sender = $2 ORDER BY id DESC LIMIT 1`, h.In, h.Old)
	notice := func(p *configs.Phrases) string {
		return fmt.Sprintf(p.StillMuted, tasks.PersonLabel(h.New, name), heir)
	}
	return cmp.Or(err, gates.SetFlag(tx, gates.OfAccount(heir), gates.IsMuted, true), l.Office.Tell(tx, l.Office.Language, notice))
}
