package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"reins/bot"
	"reins/configs"
	"reins/gates"
	"reins/gates/egress"
	"reins/gates/verify"
	"reins/internal/chat"
	"reins/internal/llm"
	"reins/internal/toolcall"
	"reins/tasks"
	"reins/tasks/tools"
	"reins/tasks/worker"
)

// engine is the part that `run` and `chat` share: queue, worker, verifier and outbox.
type engine struct {
	*app
	http    *http.Client // for the services that the owner configured
	worker  *worker.Worker
	process *tasks.Process
}

// withEngine joins the data folder for the length of use. If only is not
// empty, the engine works for that chat alone.
func (a *app) withEngine(ctx context.Context, only chat.ID, use func(*engine) error) (err error) {
	e := &engine{app: a, http: newHTTPClient(a.settings.Limits.Workers)}
	defer e.http.CloseIdleConnections()
	if e.worker, err = e.newWorker(); err != nil {
		return err
	}
	if e.process, err = tasks.Join(ctx, a.db, only, a.log); err != nil {
		return err
	}
	return errors.Join(use(e), e.process.Leave())
}

// newHTTPClient keeps a connection for each worker. It sets no time limit,
// because each caller has its own.
func newHTTPClient(workers int) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, max(workers, 64)
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: 30 * time.Second} // or a dead connection would take every retry
	return &http.Client{Transport: transport}
}

func (e *engine) newWorker() (*worker.Worker, error) {
	s := e.settings
	guard, err := egress.New(s.Egress.Allow)
	if err != nil {
		return nil, fmt.Errorf("egress.allow: %w", err)
	}
	workspaces := tools.NewWorkspaces(filepath.Join(e.db.Dir(), "workspaces"))
	offered := []tools.Tool{tools.WebFetch(guard.Client()), workspaces.ReadFile(), workspaces.WriteFile()}
	switch s.Search.Provider {
	case "searxng":
		offered = append(offered, tools.WebSearch(tools.SearXNG(e.http, s.Search.BaseURL)))
	case "tavily":
		offered = append(offered, tools.WebSearch(tools.Tavily(e.http, s.Search.BaseURL, s.Search.APIKey)))
	}
	permits := []gates.Gate{gates.OnlyEffects(toolcall.Search, toolcall.Fetch, toolcall.Read, toolcall.Write), gates.OnlyShownLinks}
	return &worker.Worker{
		DB: e.db, Model: e.model(s.Model), Judge: verify.NewJudge(e.model(s.Judge)),
		Tools: tools.NewDispatcher(offered, permits, e.log), FileExists: workspaces.Exists,
		Zone: s.Zone, MaxSteps: s.Limits.TaskSteps, MaxTime: s.Limits.TaskTime,
	}, nil
}

func (e *engine) model(m configs.Model) *llm.Client { return llm.New(llm.Endpoint(m), e.http, e.log) }

// serve works until ctx ends, a part fails, or a channel has no more to say.
func (e *engine) serve(ctx context.Context, ownerChat chat.ID, channels ...bot.Channel) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var parts errgroup.Group
	start := func(run func(context.Context) error) {
		parts.Go(func() error {
			defer stop()
			return run(ctx)
		})
	}
	runner := &tasks.Runner{
		Process: e.process, Workers: e.settings.Limits.Workers, OwnerChat: ownerChat,
		Handlers: map[tasks.Kind]tasks.Handler{tasks.Answer: e.worker.Handle},
	}
	start(runner.Run)
	for _, channel := range channels {
		start(bot.Courier{Process: e.process, Channel: channel, Log: e.log}.Run)
		start(func(ctx context.Context) error { return channel.Run(ctx, bot.Intake{DB: e.db}.Receive) })
	}
	return parts.Wait()
}
