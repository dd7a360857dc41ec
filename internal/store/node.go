package store

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"reins/internal/datadir"
)

// Node names this data folder among those that share the database. It is empty on SQLite.
// A backup does not carry the name, and a copy of the folder at another path has its own.
func (db *DB) Node() (string, error) {
	if known := db.node.Load(); known != nil {
		return *known, nil
	}
	if !db.Shared() {
		return "", nil
	}
	path := filepath.Join(db.dir, datadir.Locks, "node")
	seed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		draft := path + rand.Text()
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(draft, []byte(rand.Text()), 0o600)); err != nil {
			return "", err
		}
		_, _ = os.Link(draft, path), os.Remove(draft) // of two processes, the first counts
		seed, err = os.ReadFile(path)
	}
	name := fmt.Sprintf("%.8x", sha256.Sum256(append(seed, db.dir...)))
	if err == nil {
		db.node.Store(&name)
	}
	return name, err
}

// Process names this process in a shared database, for Runs.
func (db *DB) Process() string {
	if server, shared := db.backend.(*postgres); shared {
		return server.id
	}
	return ""
}

// Runs reports whether a process that DB.Process named has a seat in the shared database.
func Runs(tx *Tx, process string) (bool, error) {
	return Exists(tx, `SELECT 1 FROM seats WHERE writer = $1`, process)
}
