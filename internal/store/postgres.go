package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	connectTimeout = 5 * time.Second
	reconnectPause = 250 * time.Millisecond

	// frozenAfter is how long the others wait for a process that has stopped in the middle of a write.
	frozenAfter = "4s"
)

// Server is a PostgreSQL database that several machines may share.
type Server struct {
	URL string
	// FakeClock is for tests on one, which a wait for news would stop, and on which a day's polls
	// would take minutes. All who open the database count their commits here, and no seat runs out.
	FakeClock *atomic.Int64
}

// postgres is an open Server.
type postgres struct {
	Server
	config *pgx.ConnConfig
	id     string   // of this process's writer
	turn   int64    // the advisory lock that a write holds; each schema has its own
	seats  sync.Map // of *term, by Holder

	filling bool // it is Fill's
}

func openPostgres(ctx context.Context, server Server) (*postgres, error) {
	p, err := newPostgres(server)
	if err != nil {
		return nil, err
	}
	if err := p.prepareSchema(ctx); err != nil {
		return nil, p.opening(markUnavailable(err))
	}
	return p, nil
}

func (p *postgres) opening(err error) error {
	return fmt.Errorf("opening the database %q at %s:%d: %w", p.config.Database, p.config.Host, p.config.Port, err)
}

func newPostgres(server Server) (*postgres, error) {
	config, err := parseURL(server.URL)
	if err != nil {
		return nil, err
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	maps.Copy(config.RuntimeParams, map[string]string{"application_name": "reins", "client_encoding": "UTF8"})
	maps.Copy(config.RuntimeParams, plannerSettings())
	return &postgres{Server: server, config: config, id: rand.Text()}, nil
}

// parseURL repeats no part of a URL that it cannot take apart, since that may be the password.
func parseURL(address string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(address)
	// After a stray "/", "?" or "#" in a password, its halves would pass for a port and a database.
	torn := regexp.MustCompile(`^\w+://[^/?#]*([/#][^?]*|\?[^=]*)@`).MatchString(address)
	if torn || err != nil && strings.Contains(err.Error(), "as URL") {
		return nil, errors.New("database.url cannot be read; it should look like postgres://user:password@host:5432/reins, with any special character in the password percent-encoded")
	}
	if unread, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		unread.ConnString = "database.url"
	}
	return config, err
}

// configWith is for a line with more settings of the server's.
func (p *postgres) configWith(settings map[string]string) *pgx.ConnConfig {
	config := p.config.Copy()
	watchLines(&config.Config)
	maps.Copy(config.RuntimeParams, settings)
	return config
}

func (p *postgres) prepareSchema(ctx context.Context) (err error) {
	pool := stdlib.OpenDB(*p.configWith(map[string]string{"idle_in_transaction_session_timeout": frozenAfter, "idle_session_timeout": frozenAfter}))
	defer func() { err = errors.Join(err, pool.Close()) }()
	pool.SetMaxOpenConns(1) // so that the lock is on the connection that migrates
	var encoding string
	if err := pool.QueryRowContext(ctx, `SELECT current_setting('server_encoding'), COALESCE(hashtext('reins ' || current_schema()), 0)`).Scan(&encoding, &p.turn); err != nil {
		return err
	}
	if encoding != "UTF8" {
		return fmt.Errorf("its encoding is %s; make one with `createdb --encoding=UTF8 --template=template0`", encoding)
	}
	return migrate(ctx, pool, PostgreSQL, p.admit, func() error {
		_, err := pool.ExecContext(ctx, `SELECT pg_advisory_lock($1)`, p.turn)
		return err
	})
}

func (p *postgres) dialect() Dialect { return PostgreSQL }
func (p *postgres) close() error     { return nil }

func (p *postgres) newReader() readSession {
	return &pgReader{pgSession: pgSession{config: p.configWith(nil)}}
}

func (p *postgres) check(ctx context.Context) error {
	return p.onConnection(ctx, func(conn *pgconn.PgConn) error { return conn.Exec(ctx, `SELECT 1 FROM numbers`).Close() })
}

// scrub frees the space of deleted rows. Rewriting the tables would stop every node, and the server's own log would still hold them.
func (p *postgres) scrub(ctx context.Context) error {
	return p.onConnection(ctx, func(conn *pgconn.PgConn) error {
		tables := conn.ExecParams(ctx, `SELECT string_agg(quote_ident(tablename), ', ') FROM pg_tables WHERE schemaname = current_schema()`, nil, nil, nil, nil).Read()
		if tables.Err != nil {
			return tables.Err
		}
		return conn.Exec(ctx, `VACUUM (INDEX_CLEANUP ON, TRUNCATE OFF) `+string(tables.Rows[0][0])).Close()
	})
}

func (p *postgres) onConnection(ctx context.Context, use func(*pgconn.PgConn) error) error {
	conn, err := pgconn.ConnectConfig(ctx, &p.configWith(nil).Config)
	if err != nil {
		return markUnavailable(err)
	}
	defer hangUp(conn)
	return markUnavailable(use(conn))
}

func hangUp(conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx) // the server drops what was not committed, however the connection ends
}

// markUnavailable marks the errors that waiting may cure.
func markUnavailable(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// The connection broke, or the server is full, starting or stopping.
		if !strings.HasPrefix(refusal.Code, "08") && !strings.HasPrefix(refusal.Code, "57P") && refusal.Code != serverFull {
			return err
		}
	} else if _, ok := errors.AsType[net.Error](err); !ok && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// loseSeats has the process give up all that it holds.
func (p *postgres) loseSeats() {
	for _, held := range p.seats.Range {
		held.(*term).lose()
	}
}
