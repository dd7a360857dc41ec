package erase

import (
	"cmp"
	"context"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
)

// sharers lists those of some messages that may have brought files.
func sharers(tx *store.Tx, refs []memory.Ref) (all []chat.Message, _ error) {
	for _, ref := range refs {
		key, found, err := store.One(tx, store.Value[string],
			`SELECT platform_key FROM messages WHERE id = $1 AND platform_key IS NOT NULL AND text LIKE '%inbox/%'`, ref.ID)
		if err != nil {
			return nil, err
		}
		if found {
			all = append(all, chat.Message{Chat: ref.Chat, Key: key})
		}
	}
	return all, nil
}

func (e Eraser) discardFilesOf(ctx context.Context, messages []chat.Message) (err error) {
	for _, m := range messages {
		err = cmp.Or(err, e.Workspaces.Discard(ctx, m.Chat, chat.InboxPrefix(m.Key)))
	}
	return err
}
