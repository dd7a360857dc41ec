package wecom

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"reins/bot"
)

const (
	largestFrame = 4 << 20
	writeTimeout = 10 * time.Second
	lostPings    = 2
)

var errSilent = errors.New("WeCom has stopped answering pings")

// socket is one connection. Any number of calls may share it, if their request ids differ.
type socket struct {
	conn *websocket.Conn
	log  *slog.Logger
	done chan struct{} // closed once nothing more will be read

	calling sync.RWMutex // shared by the calls in progress
	writing sync.Mutex
	mu      sync.Mutex
	waiting map[string]chan frame
}

func dial(ctx context.Context, url string, log *slog.Logger) (*socket, error) {
	conn, _, err := websocket.DefaultDialer.DialContext(ctx, url, nil) //nolint:bodyclose // gorilla closes it
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(largestFrame)
	return &socket{conn: conn, log: log, done: make(chan struct{}), waiting: map[string]chan frame{}}, nil
}

// read routes answers to their calls and the rest to handle, until that or the connection fails.
func (s *socket) read(handle func(frame) error) error {
	defer close(s.done)
	for {
		_, data, err := s.conn.ReadMessage()
		if err != nil {
			return err
		}
		f, err := parseFrame(data)
		switch {
		case err != nil:
			s.log.Warn("skipping a WeCom frame that cannot be read", "err", err)
		case f.Cmd != "":
			if err := handle(f); err != nil {
				return err
			}
		default:
			if answer := s.forget(f.Headers.RequestID); answer != nil {
				answer <- f
			}
		}
	}
}

func (s *socket) forget(id string) chan frame {
	s.mu.Lock()
	defer s.mu.Unlock()
	answer := s.waiting[id]
	delete(s.waiting, id)
	return answer
}

// ask makes a call that answers no callback.
func (s *socket) ask(ctx context.Context, cmd string, body any) error {
	return s.call(ctx, cmd, cmd+"_"+rand.Text(), body)
}

// call sends a frame and waits for its answer. Unless the error is a bot.CodeError or
// a *bot.NotSentError, the frame may have had its effect.
func (s *socket) call(ctx context.Context, cmd, id string, body any) error {
	s.calling.RLock()
	defer s.calling.RUnlock()
	answer := make(chan frame, 1)
	s.mu.Lock()
	s.waiting[id] = answer
	s.mu.Unlock()
	defer s.forget(id)
	if err := s.write(cmd, id, body); err != nil {
		return &bot.NotSentError{Err: err}
	}
	var f frame
	select {
	case f = <-answer:
	case <-ctx.Done():
		return fmt.Errorf("waiting for WeCom's answer: %w", context.Cause(ctx))
	case <-s.done:
		if len(answer) == 0 {
			return errors.New("the connection to WeCom closed before its answer")
		}
		f = <-answer
	}
	if f.Code != 0 {
		return bot.CodeError{Platform: "WeCom", Code: f.Code, Message: f.Message}
	}
	return nil
}

func (s *socket) awaitCalls() {
	s.calling.Lock()
	defer s.calling.Unlock()
}

func (s *socket) write(cmd, id string, body any) (err error) {
	f := frame{Cmd: cmd}
	f.Headers.RequestID = id
	if body != nil {
		if f.Body, err = json.Marshal(body); err != nil {
			return err
		}
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = s.conn.SetWriteDeadline(time.Now().Add(writeTimeout)) // it never fails
	if err = s.conn.WriteJSON(f); err != nil {
		_ = s.conn.Close() // a failed write is for good, so reconnect
	}
	return err
}

// keepAlive pings until ctx ends, or the other side has stopped answering.
func (s *socket) keepAlive(ctx context.Context, every time.Duration) error {
	ticks := time.NewTicker(every)
	defer ticks.Stop()
	for lost := 0; lost < lostPings; {
		select {
		case <-ticks.C:
		case <-ctx.Done():
			return nil
		}
		bounded, cancel := context.WithTimeout(ctx, every)
		if lost++; s.ask(bounded, cmdPing, nil) == nil {
			lost = 0
		}
		cancel()
	}
	return errSilent
}
