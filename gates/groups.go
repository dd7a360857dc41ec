package gates

import (
	"cmp"
	"slices"

	"reins/internal/chat"
	"reins/internal/store"
)

// Group is a group chat that the bot has heard from.
type Group struct {
	Chat   chat.ID
	Number int64
}

// NoteGroup records that a group exists, and its name if that is known. If
// optIn is set, a new one begins disabled.
func NoteGroup(tx *store.Tx, id chat.ID, name string, optIn bool) error {
	old, known, err := store.One(tx, store.Value[string], `SELECT name FROM group_chats WHERE id = $1`, id)
	if err != nil || known && (name == "" || name == old) {
		return err
	}
	if !known && optIn {
		err = cmp.Or(SetFlag(tx, OfChat(id), IsDisabled, true), SetFlag(tx, OfChat(id), isNew, true))
	}
	return cmp.Or(err, tx.Exec(`INSERT INTO group_chats (id, name, opt_in) VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET name = $2`, id, name, optIn))
}

// TakeUp reports whether the owner has yet to hear of an opt-in group, and holds that they have.
func TakeUp(tx *store.Tx, id chat.ID) (bool, error) {
	_, found, err := store.One(tx, store.Value[int], `DELETE FROM flags WHERE subject = $1 AND flag = $2 RETURNING 1`, OfChat(id), isNew)
	return found, err
}

// IsOptIn reports whether a group began disabled.
func IsOptIn(tx *store.Tx, id chat.ID) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM group_chats WHERE id = $1 AND opt_in`, id)
}

// GroupName is what people call a group, if its channel has said.
func GroupName(tx *store.Tx, id chat.ID) (string, error) {
	name, _, err := store.One(tx, store.Value[string], `SELECT name FROM group_chats WHERE id = $1`, id)
	return name, err
}

// GroupNumber is the number of a known group. It needs a write.
func GroupNumber(tx *store.Tx, id chat.ID) (int64, error) {
	groups, err := Groups(tx)
	if i := slices.IndexFunc(groups, func(g Group) bool { return g.Chat == id }); i >= 0 {
		return groups[i].Number, err
	}
	return 0, err
}

// EveryoneOn stands for all of a channel's accounts, for the flag HasDMs.
func EveryoneOn(channel string) chat.Account { return chat.AccountOf(chat.NewID(channel, ""), "") }

// MayDM reports whether the owner has allowed a member's DMs on an opt-in channel.
func MayDM(tx *store.Tx, account chat.Account) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM flags WHERE subject IN ($1, $2) AND flag = $3`,
		OfAccount(account), OfAccount(EveryoneOn(account.Channel())), HasDMs)
}

// IsGroup reports whether the bot has heard from a group.
func IsGroup(tx *store.Tx, id chat.ID) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM group_chats WHERE id = $1`, id)
}

// GroupIDs lists the groups, even those of which nothing is stored.
func GroupIDs(tx *store.Tx) ([]chat.ID, error) {
	return store.All(tx, store.Value[chat.ID], `SELECT id FROM group_chats`)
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
