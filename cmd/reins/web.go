package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"reins/bot/web"
	"reins/bot/web/monitor"
	"reins/configs"
	"reins/internal/datadir"
	"reins/internal/store"
)

// serveWeb works until ctx ends. Every route of `reins run` is mounted here.
func (e *engine) serveWeb(ctx context.Context) error {
	hooks, err := e.hooks()
	if err == nil {
		err = e.keeper.Configure(context.WithoutCancel(ctx), hooks)
	}
	if err != nil {
		return err
	}
	console, mux := e.newConsole(ctx, func(console *web.Console) {
		e.mountPages(console)
		e.modelPage().Mount(console)
	}), http.NewServeMux()
	mux.Handle("/", console)
	mux.Handle("/hooks/", http.NotFoundHandler())
	web.AddWebhooks(mux, hooks, e.keeper.Deliver, e.log) // under any Host, since each has its secret
	monitor.Monitor{DB: e.db, Meter: e.meter, Budget: e.office.Budget, Settings: e.settings.Web, Log: e.log}.Mount(mux)
	return e.listen(ctx, e.out, mux)
}

func (a *app) newConsole(ctx context.Context, mount func(*web.Console)) *web.Console {
	return &web.Console{DB: a.db, Settings: a.settings.Web, Zone: a.settings.Zone, Log: a.log, Life: ctx, Mount: mount}
}

// listen serves a handler until ctx ends, and says where.
func (a *app) listen(ctx context.Context, out io.Writer, handler http.Handler) error {
	anyPort := a.settings.Web.Listen == configs.UsualListen || strings.HasSuffix(a.settings.Web.Listen, ":0")
	listener, err := a.reloader.port.Lend(a.settings.Web.Listen, func(address string) (net.Listener, error) { return web.Listen(address, anyPort, a.log) })
	if err != nil {
		return err
	}
	url := cmp.Or(a.settings.Web.URL, web.URLOf(listener))
	withdraw, err := web.Publish(a.db.Dir(), url)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	a.log.Info("listening", "url", web.URLOf(listener))
	a.greet(ctx, out, url)
	a.reloader.Listening()
	return errors.Join(web.Serve(ctx, listener, handler, a.log), withdraw())
}

// greet gives a login link only to a terminal. Any other output may end in a log.
func (a *app) greet(ctx context.Context, out io.Writer, url string) {
	line := "Console: " + url + " (`reins console` prints a link that logs you in)"
	if isTerminal(out) {
		if link, err := a.loginLink(ctx, url); err == nil {
			line = fmt.Sprintf(localWords().ConsoleLink, link)
		}
	}
	_, _ = fmt.Fprintln(out, line) // the log has the address too
}

func (a *app) loginLink(ctx context.Context, url string) (link string, err error) {
	err = a.db.Write(ctx, func(tx *store.Tx) (err error) {
		link, err = web.NewLink(tx, url)
		return err
	})
	return link, err
}

func newConsole(opts *options) *cobra.Command {
	cmd := &cobra.Command{Use: "console", Short: "Print a link that logs a browser in to the web console", Args: cobra.NoArgs}
	logOut := cmd.Flags().Bool("logout", false, "log every browser out instead")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *logOut {
			return opts.change(cmd, func(tx *store.Tx) (string, error) { return localWords().LoggedOut, web.LogOutAll(tx) })
		}
		err := opts.with(cmd, onlyLooks, slog.LevelWarn, func(a *app) error {
			url, err := web.Published(a.db.Dir())
			if err != nil {
				return err
			}
			link, err := a.loginLink(cmd.Context(), url)
			if err == nil {
				cmd.PrintErrf(localWords().OpenSoon+"\n", web.LinkLife.Minutes())
				_, err = fmt.Fprintln(cmd.OutOrStdout(), link)
			}
			return err
		})
		if errors.Is(err, web.ErrNotServed) || errors.Is(err, datadir.ErrEmpty) {
			dir, _ := opts.dataDir() // it has just been used
			return fmt.Errorf(localWords().NoConsole, dir)
		}
		return err
	}
	return cmd
}
