package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// unfinished, in place of the oldest reader's format, keeps everyone else out of a database that is being filled.
const unfinished = -1

var (
	// ErrNotEmpty means that a database was not filled, since something is in it.
	ErrNotEmpty = errors.New("the database is not empty")

	errUnfinished = errors.New("it is being filled by `reins migrate` or `reins restore`; if that was cut short, run it again")
)

// Filling says how a server is filled.
type Filling struct {
	Copied func(table string, rows int64) // is told of each table, once its rows have been counted on both sides
	Finish func(*DB) error                // adds what is not in the tables
	Log    *slog.Logger
}

// Fill copies a SQLite database into an empty server. Until all is done nothing
// else can use the server, and if Fill fails, only another Fill can.
func (s Server) Fill(ctx context.Context, from *DB, f Filling) (err error) {
	file, ok := from.backend.(sqliteFile)
	if !ok {
		return errors.New("only a SQLite database can be copied to a server")
	}
	p, err := newPostgres(s)
	if err != nil {
		return err
	}
	p.filling = true
	conn, err := p.connectForBulk(ctx)
	if err != nil {
		return p.opening(err)
	}
	defer hangUp(conn.PgConn())
	if err := p.claimEmpty(ctx, conn); err != nil {
		return p.opening(err)
	}
	var format int64
	err = between(ctx, file.pool, conn, pgx.TxOptions{}, func(t *transfer) error {
		for _, to := range slices.DeleteFunc(t.tables, func(t table) bool { return t.name == "oldest_reader" }) {
			if err := t.upload(ctx, to); err != nil {
				return fmt.Errorf("copying the table %s: %w", to.name, err)
			}
			rows, err := t.agree(ctx, to)
			if err != nil {
				return fmt.Errorf("checking the table %s: %w", to.name, err)
			}
			f.Copied(to.name, rows)
		}
		return t.file.QueryRowContext(ctx, `SELECT format FROM oldest_reader`).Scan(&format)
	})
	if err != nil {
		return err
	}
	db := start(from.dir, p, postgresReaders, nil, f.Log)
	if err := errors.Join(f.Finish(db), db.Close()); err != nil {
		return err
	}
	_, err = conn.Exec(context.WithoutCancel(ctx), `UPDATE oldest_reader SET format = $1`, format) // Finish may have done what cannot be taken back
	return err
}

func tablesOf(ctx context.Context, conn *pgx.Conn) (names []string, err error) {
	err = conn.QueryRow(ctx, `SELECT array_agg(quote_ident(tablename) ORDER BY tablename) FROM pg_tables WHERE schemaname = current_schema()`).Scan(&names)
	return names, err
}

// claimEmpty marks the database as unfinished. It clears what an earlier Fill has left, and nothing else.
func (p *postgres) claimEmpty(ctx context.Context, conn *pgx.Conn) error {
	var alone bool
	if err := conn.QueryRow(ctx, `SELECT pg_try_advisory_lock(COALESCE(hashtext('reins fills ' || current_schema()), 0))`).Scan(&alone); err != nil || !alone {
		return cmp.Or(err, errors.New("another reins is filling it just now"))
	}
	tables, err := tablesOf(ctx, conn)
	if err == nil && len(tables) > 0 && !slices.Contains(tables, "oldest_reader") && !slices.Contains(tables, "numbers") && !slices.Equal(tables, []string{"goose_db_version"}) {
		err = fmt.Errorf("%w: it has another program's table %s", ErrNotEmpty, tables[0])
	}
	if err == nil {
		err = p.prepareSchema(ctx)
	}
	if err == nil {
		tables, err = tablesOf(ctx, conn)
	}
	if err != nil {
		return err
	}
	// Each of these has a row from the start, or of any command that has only looked.
	tables = slices.DeleteFunc(tables, func(name string) bool {
		return slices.Contains([]string{"goose_db_version", "oldest_reader", "numbers", "search_mark", "writers"}, name)
	})
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		var format int64
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, p.turn); err != nil {
			return err
		}
		if err := tx.QueryRow(ctx, `SELECT format FROM oldest_reader`).Scan(&format); err != nil {
			return err
		}
		if format == unfinished {
			_, err := tx.Exec(ctx, `UPDATE search_mark SET last = 0; TRUNCATE `+strings.Join(tables, ", "))
			return err
		}
		for _, name := range tables {
			var used bool
			if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM `+name+`)`).Scan(&used); err != nil || used {
				return cmp.Or(err, fmt.Errorf("%w: the table %s has rows", ErrNotEmpty, name))
			}
		}
		_, err := tx.Exec(ctx, `UPDATE oldest_reader SET format = $1`, unfinished)
		return err
	})
}

// admit is mayRead for a server, which may also be half filled.
func (p *postgres) admit(oldestReader int64) error {
	if oldestReader == unfinished && !p.filling {
		return errUnfinished
	}
	return mayRead(oldestReader)
}
