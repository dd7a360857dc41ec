package tasks

import (
	"cmp"
	"fmt"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/store"
)

// Nightly is the chat of the bot's own upkeep. Nobody reads it.
const Nightly chat.ID = "reins:nightly"

// finishBroken ends a task by a fault of ours. It names what had been done, lest the asker have it done twice.
func (l *Lease) finishBroken(tx *store.Tx, result Result) error {
	if l.Chat == Nightly {
		result.Trouble = Trouble{Name: "nightly", Notice: func(p *configs.Phrases) string { return fmt.Sprintf(p.NightBroke, l.ID) }}
		return l.finish(tx, result)
	}
	err := CloseOpenCalls(tx, l.ID)
	calls, failed := FamilyDeeds(tx, l.ID)
	if err = cmp.Or(err, failed); err != nil {
		return err
	}
	p := configs.PhrasesIn(l.Language)
	if result.Reply = p.Numbered(p.Internal, l.ID); len(withEffect(calls)) > 0 {
		result.Reply += ledger(p, calls, []string{l.Request})
	}
	return l.finish(tx, result)
}
