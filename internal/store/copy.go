package store

import (
	"context"
	"errors"
	"path/filepath"
)

// CopyTo writes a consistent copy of the database into dir, for a trial. It leaves out the channels' logins and the chats' files.
func (db *DB) CopyTo(ctx context.Context, dir string) error {
	if err := db.Snapshot(ctx, dir); err != nil {
		return err
	}
	pool, err := connect(filepath.Join(dir, fileName))
	if err != nil {
		return err
	}
	_, err = pool.ExecContext(ctx, `PRAGMA secure_delete = ON; DELETE FROM channel_state; DELETE FROM files; DELETE FROM file_chunks`)
	return errors.Join(err, pool.Close())
}

// Columns lists every column as "table.column".
func (db *DB) Columns(ctx context.Context) (columns []string, err error) {
	err = db.Read(ctx, func(tx *Tx) (err error) {
		columns, err = All(tx, Value[string], tx.Either(
			`SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' ORDER BY 1`,
			`SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = current_schema() ORDER BY 1`))
		return err
	})
	return columns, err
}
