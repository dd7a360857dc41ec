package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"reins/internal/sleep"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	slowPoll = time.Second

	// doubtLimit is how long we try to learn the fate of a commit that was cut short.
	doubtLimit = 30 * time.Second
)

// pgWriter writes for one process. Processes take turns through one lock, so a
// write sees and decides alone, exactly as it does on SQLite.
type pgWriter struct {
	pgSession
	*postgres
	serial   int64 // of our last commit
	version  int64 // the sum of the others'
	counted  int64 // FakeClock, at the last poll
	polledAt time.Time

	stopListening context.CancelFunc // nil until it listens
	listening     sync.WaitGroup
}

func (p *postgres) newWriter() writeSession {
	config := p.configWith(map[string]string{"idle_in_transaction_session_timeout": frozenAfter, "tcp_user_timeout": frozenAfter})
	watch := config.AfterConnect
	config.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		return cmp.Or(watch(ctx, conn), conn.Exec(ctx, `SELECT set_config('synchronous_commit', 'on', FALSE) WHERE current_setting('synchronous_commit') = 'off'`).Close())
	}
	return &pgWriter{pgSession: pgSession{config: config, writes: true}, postgres: p}
}

func (w *pgWriter) tx() *Tx { return &Tx{session: w, dialect: PostgreSQL} }

func (w *pgWriter) begin() error { return w.onLiveConnection(w.takeTurn) }

// onLiveConnection tries once more if the connection was an old one, which may have ended long ago.
func (w *pgWriter) onLiveConnection(try func() error) error {
	wasOpen := w.conn != nil
	err := try()
	if wasOpen && errors.Is(err, ErrUnavailable) {
		err = try()
	}
	return err
}

// takeTurn also refuses a process that must write no more.
func (w *pgWriter) takeTurn() error {
	if err := w.connect(context.Background()); err != nil {
		return err
	}
	err := cmp.Or(w.exec(`BEGIN ISOLATION LEVEL READ COMMITTED`), w.exec(`SELECT pg_advisory_xact_lock($1)`, w.turn))
	if err != nil {
		return err
	}
	type standing struct {
		oldestReader int64
		seats        string
	}
	now, _, err := One(w.tx(), func(s *standing) []any { return []any{&s.oldestReader, &s.seats} },
		`SELECT format, COALESCE((SELECT string_agg(holder, ' ') FROM seats WHERE writer = $1), '') FROM oldest_reader`, w.id)
	if err != nil {
		return err
	}
	for holder, held := range w.seats.Range {
		if t := held.(*term); !strings.Contains(now.seats, string(holder.(Holder))) || t.isLost() {
			t.lose()
			return ErrSeatLost
		}
	}
	if err = w.admit(now.oldestReader); err != nil {
		w.loseSeats() // or it would keep duties that it can no longer do
	}
	return err
}

func (w *pgWriter) channel() string { return fmt.Sprintf("reins_%x", uint32(w.turn)) }

func (w *pgWriter) commit(woken []Topic) error {
	news := []string{w.id}
	for _, topic := range woken {
		news = append(news, string(topic))
	}
	w.serial++
	// A turn that changed nothing tells nobody, or two processes would wake each other for ever.
	err := w.exec(`WITH noted AS (
			INSERT INTO writers (id, serial, wrote_at) SELECT $1, $2, now() WHERE pg_current_xact_id_if_assigned() IS NOT NULL
			ON CONFLICT (id) DO UPDATE SET serial = $2, wrote_at = now() RETURNING 1)
		SELECT pg_notify($3, $4) FROM noted`, w.id, w.serial, w.channel(), strings.Join(news, ","))
	if err == nil {
		err = w.exec("COMMIT")
	}
	if err == nil {
		err = w.flush()
	}
	if w.FakeClock != nil && w.FakeClock.Add(1) == w.counted+1 {
		w.counted++
	}
	if errors.Is(err, ErrUnavailable) && codeOf(err) != readOnly {
		return w.resolveDoubt(err)
	}
	return err
}

// resolveDoubt returns nil if the commit was made before the connection ended.
// If it cannot tell, the process gives up its seats, and the rest is as after a crash.
func (w *pgWriter) resolveDoubt(cause error) error {
	for began := time.Now(); time.Since(began) < doubtLimit; time.Sleep(reconnectPause) {
		err := w.takeTurn() // so the old connection's transaction has ended
		made := false
		if err == nil || errors.Is(err, ErrSeatLost) {
			made, err = Exists(w.tx(), `SELECT 1 FROM writers WHERE id = $1 AND serial = $2`, w.id, w.serial)
		}
		switch w.rollBack(); {
		case err == nil && made:
			return nil
		case err == nil:
			return cause
		}
	}
	w.loseSeats()
	return fmt.Errorf("a write may or may not have been stored: %w", cause)
}

func (w *pgWriter) rollBack() {
	w.batch, w.queued = nil, nil
	if w.exec("ROLLBACK") != nil || w.flush() != nil {
		_ = w.pgSession.close()
	}
}

func (w *pgWriter) changedElsewhere() (bool, error) {
	if w.FakeClock != nil {
		if w.FakeClock.Load() == w.counted {
			return false, nil
		}
		w.counted = w.FakeClock.Load()
	} else if w.stopListening == nil || time.Since(w.polledAt) < slowPoll {
		return false, nil
	}
	w.polledAt = time.Now()
	var version int64
	err := w.onLiveConnection(func() (err error) {
		if err = w.connect(context.Background()); err == nil {
			version, _, err = One(w.tx(), Value[int64], `SELECT COALESCE(sum(serial), 0) FROM writers WHERE id <> $1`, w.id)
		}
		return err
	})
	if err != nil || version == w.version {
		return false, err
	}
	w.version = version
	return true, nil
}

func (w *pgWriter) listen(news chan<- []Topic) {
	if w.stopListening != nil || w.FakeClock != nil {
		return
	}
	var ctx context.Context
	ctx, w.stopListening = context.WithCancel(context.Background())
	w.listening.Go(func() {
		for again := true; again; again = sleep.For(ctx, reconnectPause) {
			_ = w.relay(ctx, news) // the poll finds what is missed, and logs an outage
		}
	})
}

func (w *pgWriter) relay(ctx context.Context, news chan<- []Topic) error {
	config := w.postgres.config.Config.Copy()
	config.OnNotification = func(_ *pgconn.PgConn, n *pgconn.Notification) {
		words := strings.Split(n.Payload, ",")
		if words[0] == w.id {
			return
		}
		topics := make([]Topic, len(words)-1)
		for i, word := range words[1:] {
			topics[i] = Topic(word)
		}
		select {
		case news <- topics:
		case <-ctx.Done():
		}
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer hangUp(conn)
	for err = conn.Exec(ctx, "LISTEN "+w.channel()).Close(); err == nil; {
		err = conn.WaitForNotification(ctx)
	}
	return err
}

func (w *pgWriter) close() error {
	if w.stopListening != nil {
		w.stopListening()
		w.listening.Wait()
	}
	return w.pgSession.close()
}
