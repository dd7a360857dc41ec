// Package web is the HTTP listener. It takes webhooks: a request is answered
// 202 only when its secret is right and its job is on disk.
package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"
)

const (
	mostConnections = 256
	longestHeaders  = 32 << 10
	readTime        = 15 * time.Second
	stopGrace       = 3 * time.Second
)

// Server serves a handler on the configured address.
type Server struct {
	Listen  string
	Handler http.Handler
	Log     *slog.Logger
}

// Run serves until ctx ends.
func (s Server) Run(ctx context.Context) error {
	listener, err := net.Listen("tcp", s.Listen)
	if err != nil {
		return fmt.Errorf("web.listen: %w", err)
	}
	s.Log.Info("listening", "url", "http://"+listener.Addr().String())
	server := &http.Server{
		Handler: s.Handler, ReadTimeout: readTime, MaxHeaderBytes: longestHeaders, ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelDebug),
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(netutil.LimitListener(listener, mostConnections)) }()
	select {
	case err := <-ended:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	_ = server.Shutdown(grace) // a sender that is cut off has had no 202
	if err := <-ended; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return server.Close()
}
