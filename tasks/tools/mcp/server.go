// Package mcp lets tasks use the tools of MCP servers. A server is started when
// it is first wanted, and again after it has died or hung. A call that it may
// have received is never sent twice. What went wrong goes to the log; the model
// gets no path or address.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"reins/configs"
	"reins/internal/clip"
	"reins/internal/toolcall"
	"reins/tasks/tools"
)

// restAfterHang keeps each of a turn's calls from waiting in turn for a server that does not start.
const restAfterHang = 10 * time.Second

var errSilent = errors.New("it did not answer in time (mcp.timeout_seconds)")

// Server is a tools.Server. Close it.
type Server struct {
	settings configs.MCPServer
	timeout  time.Duration
	http     *http.Client
	log      *slog.Logger

	listed atomic.Pointer[[]tools.Tool]
	ending sync.WaitGroup

	turn   chan struct{} // its holder may use the rest
	link   *link
	hungAt time.Time
}

// New starts nothing. The timeout is for the start, and for each call.
func New(settings configs.MCPServer, timeout time.Duration, client *http.Client, log *slog.Logger) *Server {
	return &Server{settings: settings, timeout: timeout, http: client, log: log.With("server", settings.Name), turn: make(chan struct{}, 1)}
}

// Entry implements tools.Server.
func (s *Server) Entry() tools.Entry {
	return tools.Entry{Name: s.settings.Name, About: clip.Line(cmp.Or(s.settings.Description, "this server's tools"), 200)}
}

// Tools implements tools.Server.
func (s *Server) Tools(ctx context.Context, fresh bool) ([]tools.Tool, error) {
	if listed := s.listed.Load(); listed != nil && !fresh {
		return *listed, nil
	}
	listed, err := s.List(ctx)
	if err != nil {
		return nil, s.unusable(err)
	}
	return listed, nil
}

// List asks the server for its tools. Its error is for the owner.
func (s *Server) List(ctx context.Context) (listed []tools.Tool, _ error) {
	err := s.use(ctx, func(ctx context.Context, l *link) (err error) {
		listed, err = s.list(ctx, l.session)
		return err
	})
	if err == nil {
		s.listed.Store(&listed)
	}
	return listed, err
}

// unusable is the failure of a call that the server never got.
func (s *Server) unusable(cause error) error {
	s.log.Warn("an MCP server cannot be used", "why", cause)
	if errors.Is(cause, errSilent) {
		return tools.Fail(toolcall.TimedOut, "the server %s did not answer in time", s.settings.Name)
	}
	return tools.Fail(toolcall.Unreachable, "the server %s could not be started or reached; the bot's log has the cause", s.settings.Name)
}

// use runs a request within the timeout. If the server had forgotten our session, it runs once more in a new one.
func (s *Server) use(ctx context.Context, request func(context.Context, *link) error) (err error) {
	for range 2 {
		var l *link
		if l, err = s.linked(ctx); err != nil {
			return err
		}
		if err = l.within(ctx, s.timeout, request); !isForgotten(err) {
			break
		}
		l.cut()
	}
	return err
}

func (s *Server) linked(ctx context.Context) (*link, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if s.link != nil && s.link.life.Err() == nil {
		return s.link, nil
	} else if time.Since(s.hungAt) < restAfterHang {
		return nil, errSilent
	}
	limited, cancel := context.WithTimeoutCause(ctx, s.timeout, errSilent)
	defer cancel()
	l, err := s.connect(limited)
	if s.link = l; err == nil {
		return l, nil
	} else if errors.Is(err, errSilent) {
		s.hungAt = time.Now()
	}
	return nil, fmt.Errorf("start: %w", err)
}

// Close ends the server's session and its processes. No call may be running.
func (s *Server) Close() {
	if s.link != nil {
		s.link.leave()
	}
	s.ending.Wait()
}
