package monitor

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"reins/bot/web"
	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
)

const patience = 3 * time.Second

// Monitor answers probes and scrapes.
type Monitor struct {
	DB       *store.DB
	Meter    *Meter
	Budget   gates.Budget
	Settings configs.Web
	Log      *slog.Logger
}

// Mount adds the two routes. They answer under any Host, as a probe may use any.
func (m Monitor) Mount(mux *http.ServeMux) {
	mux.HandleFunc("GET /healthz", m.health)
	mux.HandleFunc("GET /metrics", m.metrics)
}

func read[T any](m Monitor, r *http.Request, query func(*store.Tx) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	result, err := store.Get(ctx, m.DB, query)
	if err != nil && r.Context().Err() == nil {
		m.Log.Error("cannot read the database", "for", r.Pattern, "err", err)
	}
	return result, err
}

// health stays 200 while a channel is down: a restart would not bring that back, and would cut off the others.
func (m Monitor) health(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	healths, err := read(m, r, tasks.Healths)
	switch {
	case err != nil:
		http.Error(w, "the database cannot be read", http.StatusServiceUnavailable)
	case m.DB.Troubled():
		http.Error(w, "the database cannot be written, or is damaged", http.StatusServiceUnavailable)
	case slices.ContainsFunc(healths, func(h tasks.ChannelHealth) bool { return h.State != chat.Up }):
		fmt.Fprintln(w, "degraded: a channel is not connected")
	default:
		fmt.Fprintln(w, "ok")
	}
}

func (m Monitor) metrics(w http.ResponseWriter, r *http.Request) {
	if !m.mayScrape(r) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "set web.metrics_token, and send it as a bearer token", http.StatusUnauthorized)
		return
	}
	current, err := read(m, r, func(tx *store.Tx) ([]family, error) { return gauges(tx, m.Budget) })
	working := newFamily("database_up", "gauge", "", "1 if the database can be read and written, and otherwise 0.")
	if working.add(0); err != nil {
		current = nil
	} else if !m.DB.Troubled() {
		working.add(1)
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	for _, f := range slices.Concat([]family{working}, current, m.Meter.families()) {
		f.write(w)
	}
	metrics.WriteProcessMetrics(w)
	metrics.WriteFDMetrics(w)
}

// mayScrape needs no token only of a program on this machine. Behind a proxy everyone would seem to be one.
func (m Monitor) mayScrape(r *http.Request) bool {
	if token := m.Settings.MetricsToken; token != "" {
		return web.HasBearer(r.Header, token)
	}
	proxied := m.Settings.URL != "" || slices.ContainsFunc([]string{"Forwarded", "X-Forwarded-For", "X-Real-Ip"}, func(name string) bool { return r.Header.Get(name) != "" })
	return !proxied && isLoopback(r.RemoteAddr) && isLoopback(r.Host)
}

func isLoopback(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	address, _ := netip.ParseAddr(host) // the zero address is no loopback
	return address.IsLoopback() || strings.EqualFold(host, "localhost")
}
