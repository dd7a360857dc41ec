package tasks

import "reins/internal/store"

// Mark says how far some nightly work has got. It is empty at first.
func Mark(tx *store.Tx, name string) (string, error) {
	value, _, err := store.One(tx, store.Value[string], `SELECT value FROM marks WHERE name = $1`, name)
	return value, err
}

// SetMark records it.
func SetMark(tx *store.Tx, name, value string) error {
	return tx.Exec(`INSERT INTO marks (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2`, name, value)
}
