package store

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"reins/internal/clip"
	"reins/internal/sleep"
)

const (
	// silenceLimit is how long a server may work on a statement, or wait for a lock, and say nothing.
	silenceLimit = 2 * time.Minute
	largestBatch = 256
	// longestHold keeps a slow write that holds its statements back from looking frozen.
	longestHold = time.Second
)

// pgSession holds back the statements that return no rows, and sends them with
// the next that does. So a write costs a round trip only where it must look.
type pgSession struct {
	config   *pgx.ConnConfig
	patience time.Duration // in place of silenceLimit
	writes   bool
	conn     *pgconn.PgConn // nil while there is none
	sentAt   time.Time
	types    *pgtype.Map
	prepared map[signature]string
	batch    *pgconn.Batch
	queued   []string // the statements in the batch
	reading  *pgRows  // whose rest is still on the wire
	lost     error    // why the connection ended

	statements, replanAt int
}

// signature is a statement and the types of its arguments. Naming those, as
// SQLite's driver does, spares the queries from casts.
type signature struct{ query, types string }

func (s *pgSession) connect(ctx context.Context) (err error) {
	if s.conn != nil {
		return nil
	}
	if s.conn, err = pgconn.ConnectConfig(ctx, &s.config.Config); err != nil {
		s.conn, s.lost = nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
		return s.lost
	}
	if s.types == nil {
		s.types = pgtype.NewMap()
	}
	s.prepared, s.statements, s.replanAt = map[signature]string{}, 0, shortestPlan
	return nil
}

func (s *pgSession) close() error {
	if s.conn != nil {
		hangUp(s.conn)
	}
	s.conn, s.batch, s.queued, s.reading = nil, nil, nil, nil
	return nil
}

// failure names the statement, since its error may surface at a later one.
func (s *pgSession) failure(err error, query string) error {
	switch {
	case err == nil:
		return nil
	case s.conn == nil:
		return s.lost
	case s.conn.IsClosed(), s.writes && codeOf(err) == readOnly: // after a fail-over, a new connection may find the new primary
		s.lost = fmt.Errorf("%w: %w", ErrUnavailable, err)
		return cmp.Or(s.close(), s.lost)
	}
	return fmt.Errorf("%w, in: %s", err, clip.Line(query, 200))
}

func (s *pgSession) extendDeadline() {
	_ = s.conn.Conn().SetDeadline(time.Now().Add(cmp.Or(s.patience, silenceLimit))) // on a closed connection, the next use says so
}

func (s *pgSession) enqueue(query string, args []any) error {
	if s.reading != nil {
		s.reading.readRest()
	}
	values, formats, types, err := encode(args)
	if err = cmp.Or(err, s.replan()); err != nil {
		return err
	}
	name, err := s.prepare(query, types)
	if err != nil {
		return err
	}
	if s.batch == nil {
		s.batch = &pgconn.Batch{}
	}
	s.batch.ExecPrepared(name, values, formats, nil)
	s.queued = append(s.queued, query)
	return nil
}

func (s *pgSession) prepare(query string, types []uint32) (string, error) {
	if s.conn == nil {
		return "", s.lost
	}
	key := signature{query, fmt.Sprint(types)}
	if name, ok := s.prepared[key]; ok {
		return name, nil
	}
	if err := s.flush(); err != nil { // a refusal must come after the savepoint that contains it
		return "", err
	}
	name := "s" + strconv.Itoa(len(s.prepared))
	s.extendDeadline()
	if _, err := s.conn.Prepare(context.Background(), name, query, types); err != nil {
		return "", s.failure(err, query)
	}
	s.prepared[key] = name
	return name, nil
}

func (s *pgSession) exec(query string, args ...any) error {
	if err := s.enqueue(query, args); err != nil || len(s.queued) < largestBatch && (s.conn.TxStatus() == 'I' || time.Since(s.sentAt) < longestHold) {
		return err
	}
	return s.flush()
}

func (s *pgSession) query(query string, args ...any) (rows, error) {
	if err := s.enqueue(query, args); err != nil {
		return nil, err
	}
	return s.send()
}

// send returns the rows of the batch's last statement.
func (s *pgSession) send() (rows, error) {
	batch, queued := s.batch, s.queued
	s.batch, s.queued, s.sentAt = nil, nil, time.Now()
	s.extendDeadline()
	results := s.conn.ExecBatch(context.Background(), batch)
	for i, query := range queued {
		if !results.NextResult() {
			return nil, s.failure(cmp.Or(results.Close(), errors.New("the server gave no result")), query)
		}
		if i == len(queued)-1 {
			break
		}
		if _, err := results.ResultReader().Close(); err != nil {
			return nil, s.failure(cmp.Or(results.Close(), err), query)
		}
	}
	s.reading = newRows(s, results, queued[len(queued)-1])
	return s.reading, nil
}

func (s *pgSession) flush() error {
	if len(s.queued) == 0 {
		return nil
	}
	rows, err := s.send()
	if err != nil {
		return err
	}
	return rows.Close()
}

func (s *pgSession) settle() error {
	switch err := s.flush(); {
	case err != nil:
		return err
	case s.conn == nil:
		return s.lost
	case s.conn.TxStatus() == 'E':
		return errors.New("a statement of the transaction failed")
	}
	return nil
}

func encode(args []any) (values [][]byte, formats []int16, types []uint32, _ error) {
	values, formats, types = make([][]byte, len(args)), make([]int16, len(args)), make([]uint32, len(args))
	for i, arg := range args {
		plain, err := driver.DefaultParameterConverter.ConvertValue(arg)
		if err != nil {
			return nil, nil, nil, err
		}
		switch v := plain.(type) {
		case nil:
		case string:
			values[i], types[i] = []byte(storable(v)), pgtype.TextOID
		case int64:
			values[i], types[i] = strconv.AppendInt(nil, v, 10), pgtype.Int8OID
		case bool:
			values[i], types[i] = strconv.AppendBool(nil, v), pgtype.BoolOID
		case float64:
			values[i], types[i] = strconv.AppendFloat(nil, v, 'g', -1, 64), pgtype.Float8OID
		case []byte:
			values[i], types[i], formats[i] = v, pgtype.ByteaOID, pgtype.BinaryFormatCode
		default:
			return nil, nil, nil, fmt.Errorf("a %T cannot be stored", arg)
		}
	}
	return values, formats, types, nil
}

// storable replaces what PostgreSQL refuses in a text, or one stray byte would lose a whole message.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// pgReader waits out an absent server, unless it has already given part of a snapshot.
type pgReader struct {
	pgSession
	beforeFirst context.Context // nil once the transaction has begun on the server
}

func (r *pgReader) begin(ctx context.Context) error {
	r.beforeFirst = ctx
	return nil
}

func (r *pgReader) exec(query string, args ...any) error {
	rows, err := r.query(query, args...)
	if err != nil {
		return err
	}
	return rows.Close()
}

func (r *pgReader) query(query string, args ...any) (found rows, err error) {
	ctx := r.beforeFirst
	if ctx == nil {
		return r.pgSession.query(query, args...)
	}
	r.beforeFirst = nil
	for wait := time.Duration(0); ; wait = reconnectPause {
		if err = r.connect(context.WithoutCancel(ctx)); err == nil {
			err = r.pgSession.exec("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
		}
		if err == nil {
			found, err = r.pgSession.query(query, args...)
		}
		if !errors.Is(err, ErrUnavailable) || ctx.Err() != nil || wait > 0 && !sleep.For(ctx, wait) {
			return found, err
		}
	}
}

func (r *pgReader) end() error {
	if r.beforeFirst == nil && r.pgSession.exec("ROLLBACK") == nil {
		_ = r.flush() // what was read stands, even if the connection has ended since
	}
	return nil
}
