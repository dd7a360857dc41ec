package bot

import (
	"cmp"

	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory/search"
)

// namesReach is how many of a chat's newest messages get a name that came late.
const namesReach = 1000

// Name is what a person who spoke in a chat is called or, with no User, what the group is.
type Name struct {
	In   chat.ID
	User chat.UserID
	Text string
}

// store changes only the rows that hold the id in place of a name, so it undoes no erasing.
func (n Name) store(tx *store.Tx) error {
	if n.User == "" {
		return gates.NoteGroup(tx, n.In, n.Text, false)
	}
	ids, err := store.All(tx, store.Value[int64], `
		SELECT id FROM (SELECT id, sender, sender_name FROM messages WHERE chat = $1 ORDER BY id DESC LIMIT $3) AS newest
		WHERE sender = $2 AND sender_name = $2`, n.In, n.User, namesReach)
	err = cmp.Or(err, search.Drop(tx, ids...))
	for _, id := range ids {
		err = cmp.Or(err, tx.Exec(`UPDATE messages SET sender_name = $2 WHERE id = $1`, id, n.Text))
	}
	// A lane begins with its chat, which lets the index of open tasks serve.
	return cmp.Or(err, search.Index(tx, ids...),
		tx.Exec(`UPDATE bot_tasks SET sender_name = $3
			WHERE ended_at = 0 AND lane > $1 AND lane < $1 || ' ' AND chat = $1 AND sender = $2 AND sender_name = $2`, n.In, n.User, n.Text))
}
