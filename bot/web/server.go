// Package web is the HTTP listener, with the webhooks and the frame of the console.
//
// A webhook is answered 202 only when its secret is right and its job is on
// disk. Every page and action of the console needs a login and a Host that is
// ours, and every action needs a form of the console's own.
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

// Listen takes an address. If that fails and orAnyPort is set, it takes a free port of the same host.
func Listen(address string, orAnyPort bool, log *slog.Logger) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil && orAnyPort {
		log.Warn("the usual port is taken, so the console and webhooks use another; web.listen can name one", "err", err)
		host, _, _ := net.SplitHostPort(address) // the settings have checked it
		listener, err = net.Listen("tcp", net.JoinHostPort(host, "0"))
	}
	if err != nil {
		return nil, fmt.Errorf("web.listen: %w", err)
	}
	return listener, nil
}

// URLOf is how a browser on this machine reaches a listener.
func URLOf(listener net.Listener) string {
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// Serve works until ctx ends.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, ReadTimeout: readTime, MaxHeaderBytes: longestHeaders, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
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
