package tasks

import (
	"cmp"

	"reins/internal/store"
)

// SaveChannelState merges state into what a channel keeps for itself. A nil
// value deletes its key. Values go in as bytes, which the masker leaves alone.
func SaveChannelState(tx *store.Tx, channel string, state map[string][]byte) (err error) {
	for name, value := range state {
		if value == nil {
			err = cmp.Or(err, tx.Exec(`DELETE FROM channel_state WHERE channel = $1 AND name = $2`, channel, name))
			continue
		}
		err = cmp.Or(err, tx.Exec(`INSERT INTO channel_state (channel, name, value) VALUES ($1, $2, $3)
			ON CONFLICT (channel, name) DO UPDATE SET value = $3`, channel, name, value))
	}
	return err
}

// ChannelState returns what a channel has kept under the keys that begin with prefix.
func ChannelState(tx *store.Tx, channel, prefix string) (map[string][]byte, error) {
	type entry struct {
		name  string
		value []byte
	}
	state := map[string][]byte{}
	err := store.Each(tx, func(e *entry) []any { return []any{&e.name, &e.value} }, func(e entry) error {
		state[e.name] = e.value
		return nil
	}, `SELECT name, value FROM channel_state WHERE channel = $1 AND name >= $2 AND name < $3`, channel, prefix, prefix+"\U0010FFFF")
	return state, err
}
