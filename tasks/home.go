package tasks

import "reins/internal/store"

// Home is the node, of those that share a database, that alone claims a repository's tasks.
type Home struct {
	Node  string // empty if none ever was
	Alive bool
}

// notHomedElsewhere is a condition on bot_tasks, for the node $3.
const notHomedElsewhere = `(repository = '' OR NOT EXISTS (SELECT 1 FROM repository_homes h WHERE h.repo = bot_tasks.repository AND h.node <> $3))`

// HomeOf looks a repository's home up.
func HomeOf(tx *store.Tx, repo string) (home Home, _ error) {
	row, found, err := store.One(tx, func(r *[2]string) []any { return []any{&r[0], &r[1]} }, `SELECT node, process FROM repository_homes WHERE repo = $1`, repo)
	if home.Node = row[0]; found {
		home.Alive, err = store.Runs(tx, row[1])
	}
	return home, err
}

// TakeHome makes a node the home, unless there is a live one.
func TakeHome(tx *store.Tx, repo, node, process string) error {
	if home, err := HomeOf(tx, repo); err != nil || home.Alive {
		return err
	}
	tx.Wake(queueTopic)
	return tx.Exec(`INSERT INTO repository_homes (repo, node, process) VALUES ($1, $2, $3) ON CONFLICT (repo) DO UPDATE SET node = $2, process = $3`, repo, node, process)
}
