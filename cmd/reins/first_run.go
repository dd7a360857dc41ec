package main

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"golang.org/x/sync/errgroup"

	"reins/bot/web"
	"reins/configs"
	"reins/internal/checkup"
	"reins/selfmodify/settings"
	"reins/selfmodify/setup"
)

// awaitModel serves nothing but the console's page for the model, until a reload brings one.
func (a *app) awaitModel(ctx context.Context, out io.Writer) error {
	var faults []web.Fault
	if failure := a.reloader.EndTrial(); failure != nil { // no engine would start with the last one
		faults = []web.Fault{{What: a.mask(failure.Error())}}
	}
	a.log.Warn("no model is set up, so nothing is answered yet; set one up in the console, or with `reins init`")
	parts, serving := errgroup.WithContext(ctx)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "degraded: no model is set up") })
	mux.Handle("/", a.newConsole(serving, func(console *web.Console) {
		page := a.modelPage()
		page.Faults = faults
		page.MountAlone(console)
	}))
	parts.Go(func() error { return a.listen(serving, out, mux) })
	parts.Go(func() error { return a.reloader.Await(serving, a.db) })
	if err := parts.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func (a *app) modelPage() web.ModelPage {
	return web.ModelPage{Now: a.settings.Models, Save: func(ctx context.Context, p *configs.Phrases, form web.ModelForm) (saved bool, faults []web.Fault) {
		u := setup.Setup{Editor: settings.Editor{Source: configs.Source{Path: a.settingsPath, Data: a.dir, Channels: channelKinds()}}, Prober: newProber(p)}
		defer u.HTTP.CloseIdleConnections()
		results, err := u.Apply(ctx, setup.Model(form))
		for _, r := range results {
			if r.Fix != "" {
				faults = append(faults, web.Fault{What: r.Detail, Fix: r.Fix})
			}
		}
		if err != nil {
			return false, []web.Fault{{What: a.mask(err.Error())}}
		} else if checkup.AnyFailed(results) {
			return false, faults
		} else if err := a.reloader.Ask(); err != nil {
			return false, []web.Fault{{What: p.Setup.StillWrong + ":\n" + a.mask(err.Error())}}
		}
		return true, faults
	}}
}
