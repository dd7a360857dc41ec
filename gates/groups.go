package gates

import (
	"reins/internal/chat"
	"reins/internal/store"
)

// Group is a group chat that the bot has heard from.
type Group struct {
	Chat   chat.ID
	Number int64
}

// NoteGroup records that a group exists.
func NoteGroup(tx *store.Tx, id chat.ID) error {
	return tx.Exec(`INSERT INTO group_chats (id) VALUES ($1) ON CONFLICT DO NOTHING`, id)
}

// IsGroup reports whether the bot has heard from a group.
func IsGroup(tx *store.Tx, id chat.ID) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM group_chats WHERE id = $1`, id)
}

// GroupByNumber reports false if the number is not a group's.
func GroupByNumber(tx *store.Tx, number int64) (chat.ID, bool, error) {
	return store.One(tx, store.Value[chat.ID], `SELECT id FROM group_chats WHERE number = $1 AND number > 0`, number)
}

// Groups lists the groups, and numbers those that are new. It needs a write.
func Groups(tx *store.Tx) ([]Group, error) {
	groups, err := store.All(tx, func(g *Group) []any { return []any{&g.Chat, &g.Number} }, `SELECT id, number FROM group_chats ORDER BY number = 0, number, id`)
	for i := 0; i < len(groups) && err == nil; i++ {
		if g := &groups[i]; g.Number == 0 {
			if g.Number, err = store.NextNumber(tx); err == nil {
				err = tx.Exec(`UPDATE group_chats SET number = $2 WHERE id = $1`, g.Chat, g.Number)
			}
		}
	}
	return groups, err
}
