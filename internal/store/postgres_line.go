package store

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// enquireAfter is how long we wait for an answer before we ask why. It is longer than frozenAfter.
const enquireAfter = 5 * time.Second

// line is a connection that tells a slow answer from one that will never come. A network or a
// proxy may drop a connection without a word, and a time limit alone would cut slow statements too.
type line struct {
	net.Conn
	server  *pgconn.Config
	backend atomic.Uint32 // the server's process; 0 until we have logged in
	reads   atomic.Int64  // counts beginnings and ends, so it is odd during one
	overdue *time.Timer
	silent  atomic.Bool
}

// watchLines makes each of a config's connections a line.
func watchLines(config *pgconn.Config) {
	plain := config.Copy()
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := plain.DialFunc(ctx, network, address)
		if err != nil {
			return nil, err
		}
		l := &line{Conn: conn, server: plain}
		l.overdue = time.AfterFunc(enquireAfter, l.enquire)
		return l, nil
	}
	config.AfterConnect = func(_ context.Context, conn *pgconn.PgConn) error {
		wire := conn.Conn()
		if encrypted, ok := wire.(*tls.Conn); ok {
			wire = encrypted.NetConn()
		}
		if l, ok := wire.(*line); ok {
			l.backend.Store(conn.PID())
		}
		return nil
	}
}

func (l *line) Read(into []byte) (int, error) {
	l.reads.Add(1)
	l.overdue.Reset(enquireAfter)
	n, err := l.Conn.Read(into)
	l.overdue.Stop()
	l.reads.Add(1)
	if err != nil && l.silent.Load() {
		err = fmt.Errorf("the connection has gone silent: %w", err)
	}
	return n, err
}

func (l *line) enquire() {
	read := l.reads.Load()
	for ; read%2 == 1 && l.reads.Load() == read && l.backend.Load() != 0; time.Sleep(enquireAfter / 2) {
		if !l.isBeingServed() && l.reads.Load() == read {
			l.silent.Store(true)
			_ = l.Close() // which ends the read
			return
		}
	}
}

// isBeingServed asks on a new connection. It also ends any process of ours that we wait for, and that has
// itself stopped: the server's own limit does not hold for a reader, nor in the middle of a batch.
func (l *line) isBeingServed() bool {
	ctx, cancel := context.WithTimeout(context.Background(), l.server.ConnectTimeout)
	defer cancel()
	conn, err := pgconn.ConnectConfig(ctx, l.server)
	if err != nil {
		_, refused := errors.AsType[*pgconn.PgError](err) // so it is there, and may only be full
		return refused
	}
	defer hangUp(conn)
	result := conn.ExecParams(ctx, `SELECT (
			SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE pid = ANY (pg_blocking_pids($1))
			AND application_name = 'reins' AND usename = session_user AND wait_event = 'ClientRead' AND state_change < now() - CAST($2 AS INTERVAL))
		FROM pg_stat_activity WHERE pid = $1 AND wait_event_type IS DISTINCT FROM 'Client'`,
		[][]byte{strconv.AppendUint(nil, uint64(l.backend.Load()), 10), []byte(frozenAfter)}, nil, nil, nil).Read()
	_, refused := errors.AsType[*pgconn.PgError](result.Err)
	return refused || len(result.Rows) > 0
}
