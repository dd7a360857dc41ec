package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"reins/bot"
	"reins/bot/command"
	"reins/bot/room"
	"reins/bot/terminal"
	"reins/configs"
	"reins/gates"
	"reins/gates/sandbox"
	"reins/gates/verify"
	"reins/internal/chat"
	"reins/internal/datadir"
	"reins/internal/goal"
	"reins/internal/idle"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory/search"
	"reins/selfmodify/coding"
	"reins/tasks"
	"reins/tasks/erase"
	"reins/tasks/proposal"
	"reins/tasks/reflection"
	"reins/tasks/schedule"
	"reins/tasks/skills"
	"reins/tasks/tools"
	"reins/tasks/worker"
)

// engine is the part that `run` and `chat` share: queue, worker, gates, verifier and outbox.
type engine struct {
	*app
	only    chat.ID      // if set, the engine works for this chat alone
	http    *http.Client // for the services that the owner configured
	sandbox *sandbox.Sandbox
	skills  *skills.Library
	servers []tools.Server
	office  *tasks.Office
	models  models
	keeper  *schedule.Keeper
	worker  *worker.Worker
	coder   *coding.Coder
	rules   []gates.Permission
	process *tasks.Process

	toolNames []string // of the bot's own tools, offered here or not
	hub       *bot.Hub
	commands  *command.Set
	room      *room.Channel
	out       io.Writer // of `reins run`
}

// withEngine joins the data folder for the length of use.
func (a *app) withEngine(ctx context.Context, only chat.ID, use func(*engine) error) (err error) {
	e := &engine{app: a, only: only, http: newHTTPClient(a.settings.Limits.Workers), office: newOffice(a.settings)}
	defer e.http.CloseIdleConnections()
	servers, closeServers := e.mcpServers()
	defer closeServers()
	e.skills, e.servers = e.newLibrary(), servers
	defer meanwhile(func() {
		a.db.Warm(ctx)
		e.skills.Warm()
	})()
	if e.sandbox, err = sandbox.FindAgain(filepath.Join(a.db.Dir(), datadir.SandboxMemo), a.db.Dir(), a.settingsPath, a.settings.MCP.File); err != nil {
		level := slog.LevelWarn
		if only != "" { // not worth a line in every short chat; `status` says it too
			level = slog.LevelInfo
		}
		a.log.Log(ctx, level, "run_command is not offered", "why", err)
	}
	if e.models, err = e.newModels(); err != nil {
		return err
	}
	if e.worker, err = e.newWorker(); err != nil {
		return err
	}
	if e.process, err = tasks.Join(ctx, a.db, only, a.log); err != nil {
		return err
	}
	e.hub = e.newHub()
	return errors.Join(use(e), e.process.Leave())
}

// meanwhile runs fn beside its caller, which is to wait for it before it returns.
func meanwhile(fn func()) (wait func()) {
	var running sync.WaitGroup
	running.Go(fn)
	return running.Wait
}

// newHTTPClient keeps a connection for each worker. It sets no time limit,
// because each caller has its own.
func newHTTPClient(workers int) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, max(workers, 64)
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: 30 * time.Second} // or a dead connection would take every retry
	transport.WriteBufferSize = 16 << 10                                   // so that a usual request to a model goes in one write
	return &http.Client{Transport: transport}
}

func newOffice(s configs.Settings) *tasks.Office {
	return &tasks.Office{
		Roster: gates.Roster{Configured: configuredOwners(s)}, Budget: gates.Budget{Limits: s.Limits, Zone: s.Zone},
		Approvals: s.Approvals, Fallback: terminal.OwnerChat, Language: localLanguage(),
	}
}

func (e *engine) newWorker() (*worker.Worker, error) {
	s := e.settings
	dispatcher, err := e.newDispatcher()
	w := &worker.Worker{
		DB: e.db, Model: e.models.worker, ChatModels: e.models.byChat, Judge: verify.NewJudge(e.models.judge), JudgeOff: s.JudgeOff, Tools: dispatcher,
		FileExists: e.workspaces.Exists, SweepScratch: func(ctx context.Context) error { return e.workspaces.SweepScratch(ctx, e.db) },
		Stored: e.keeper.Stored, SkillOf: e.skillOf, Zone: s.Zone, MaxSteps: s.Limits.TaskSteps, MaxTime: s.Limits.TaskTime,
	}
	return w, err
}

func (e *engine) skillOf(call toolcall.Record) (string, goal.Harness, bool) {
	name, activated := skills.Activated(call)
	if !activated {
		return "", goal.Harness{}, false
	}
	harness, known := e.skills.Harness(name)
	if !known { // it has gone since, so what it would forbid is unknown
		harness.Bounds.NoTools = []string{"*"}
	}
	return name, harness, true
}

// delivers reports whether this process sends a chat's letters.
func (e *engine) delivers(to chat.ID) bool {
	return to == e.only || e.only == "" && (slices.Contains(e.office.Channels, to.Channel()) || to.Channel() == room.Name)
}

func (e *engine) newIntake() bot.Intake {
	e.commands = command.New(command.Set{
		Office: e.office, Schedules: e.keeper, Directory: newDirectory(), Tools: e.worker.Tools.Names(), Log: e.log,
		JudgeOff: e.settings.JudgeOff, HasSandbox: e.sandbox != nil, Priced: e.settings.Model.Prices != llm.Prices{},
	})
	return bot.Intake{DB: e.db, Office: e.office, Commands: e.commands}
}

func (e *engine) runner() *tasks.Runner {
	return &tasks.Runner{
		Process: e.process, Office: e.office, Workers: e.settings.Limits.Workers,
		Handlers: map[tasks.Kind]tasks.Handler{
			tasks.Answer: e.worker.Handle, tasks.Job: e.keeper.Unattended(e.worker.Handle),
			tasks.Child: e.coder.Or(e.worker.Handle), tasks.Coding: e.coder.Handle, tasks.Settings: e.changer().Handle,
			reflection.Kind: e.reflector().Handle, erase.Kind: proposal.Erasing(e.eraser()),
		},
	}
}

// serve works until ctx ends, a part fails, or a channel has no more to say.
func (e *engine) serve(ctx context.Context, channels ...bot.Channel) error {
	atOwnersTerminal := e.only == terminal.OwnerChat
	for _, channel := range channels {
		if (e.only == "" || atOwnersTerminal) && channel.Name() != e.office.Webhook.Channel() {
			e.office.Channels = append(e.office.Channels, channel.Name())
		}
	}
	if e.only == "" {
		e.openRoom()
	}
	defer e.hub.Close()
	defer e.workspaces.Keep(ctx, e.log)()
	for _, open := range []tasks.Opener{
		tasks.Clock{Process: e.process, Rewinds: []func(*store.Tx) error{e.keeper.Rewind, e.reflector().Rewind}}.Open,
		coding.Homes{Coder: e.coder, Log: e.log}.Open,
		tasks.Watch{Process: e.process, Office: e.office, After: e.settings.Alerts.After}.Open,
		tasks.Desk{Process: e.process, Office: e.office, Attended: atOwnersTerminal}.Open,
		e.process.Alone("reflection", e.beginLearning), e.process.Alone("scheduler", e.keeper.Open),
	} {
		shut, err := open(ctx)
		if err != nil {
			return err
		}
		defer shut()
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var parts errgroup.Group
	start := func(run func(context.Context) error) {
		parts.Go(func() error {
			defer stop()
			return run(ctx)
		})
	}
	start(e.process.GuardSeat)
	start(e.runner().Run)
	if e.only == "" {
		start(e.serveWeb)
		start(func(ctx context.Context) error { return idle.Release(ctx, e.db.DropCaches) })
		start(e.serveRoom)
	}
	start(func(ctx context.Context) error { return search.Keep(ctx, e.db) })
	for _, channel := range channels {
		lead, listen := e.hub.Serve(bot.Courier{Process: e.process, Channel: channel, Log: e.log, ReadFile: e.fileToShare})
		start(lead)
		start(func(ctx context.Context) error {
			if e.only != "" && e.process.AwaitServing(ctx, 1+len(channels)) != nil { // or another terminal might print our first answer
				return nil //nolint:nilerr // a stop, or a failure that another part reports
			}
			return listen(ctx)
		})
	}
	return parts.Wait()
}
