package bot_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"reins/bot"
	"reins/bot/command"
	"reins/bot/render"
	"reins/configs"
	"reins/gates"
	"reins/gates/secrets"
	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
	"reins/tasks/tools"
)

const secret = "a-secret-of-the-settings"

// phone is a channel with no markup, whose user "owner" is the owner.
type phone struct {
	bot.Host
	name   string
	traits bot.Traits

	mu           sync.Mutex
	fail         func(bot.Part) error
	tries        int
	inbox        []bot.Part
	acknowledged []string
}

func (p *phone) Name() string       { return p.name }
func (p *phone) Traits() bot.Traits { return p.traits }

func (p *phone) Run(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

func (p *phone) Render(text string) []string {
	return render.Plain(text, render.Limit{Most: 2048, Unit: render.Bytes})
}

func (p *phone) Send(_ context.Context, part bot.Part) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tries++; p.fail != nil {
		err = p.fail(part)
	}
	if err == nil {
		p.inbox = append(p.inbox, part)
	}
	return err
}

func (p *phone) Acknowledge(_ context.Context, m chat.Message) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.acknowledged = append(p.acknowledged, m.Key)
	return nil
}

func (p *phone) failWith(fail func(bot.Part) error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fail = fail
}

// parts returns what has come since it was last asked.
func (p *phone) parts() (parts []bot.Part) {
	synctest.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	parts, p.inbox = p.inbox, nil
	return parts
}

// world is the real core on a fake clock, with the channels a and b and a webhook.
// Its worker repeats a request, unless it has an answer for it.
type world struct {
	*testing.T
	db         *store.DB
	office     *tasks.Office
	workspaces tools.Workspaces
	a, b, hook *phone
	answers    map[string]string
	keys       int
}

func inWorld(t *testing.T, traits bot.Traits, play func(*world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := &world{
			T: t, workspaces: tools.NewWorkspaces(t.TempDir()), answers: map[string]string{},
			a: &phone{name: "a", traits: traits}, b: &phone{name: "b"}, hook: &phone{name: "hook"},
			office: &tasks.Office{
				Roster:   gates.Roster{Configured: map[string]gates.OwnerAccount{"b": {Account: "b:owner", DM: "b:owner"}}},
				Budget:   gates.Budget{Limits: configs.Limits{MemberTasksPerHour: 1000, DailyTokens: 1e9}, Zone: time.UTC},
				Channels: []string{"a", "b"}, Webhook: "hook:owner", Approvals: configs.Approvals{Life: time.Hour},
			},
		}
		w.start()
		w.commit(bot.Batch{Owner: &gates.OwnerAccount{Account: "a:owner", DM: "a:owner"}})
		w.a.Report(t.Context(), chat.Health{State: chat.Up})
		w.b.Report(t.Context(), chat.Health{State: chat.Up})
		play(w)
	})
}

func (w *world) start() {
	ctx, log := w.Context(), standin.Log(w)
	dir := w.TempDir()
	db, err := standin.Server(w, dir).Open(ctx, dir, secrets.New([]string{secret}).Mask, log)
	w.must(err)
	w.db = db
	w.Cleanup(func() { w.must(db.Close()) })
	process, err := tasks.Join(ctx, db, "", log)
	w.must(err)
	w.Cleanup(func() { w.must(process.Leave()) })

	naming := chat.Naming{
		Chat: func(typed string) (string, bool) { return typed, true },
		User: func(typed string) (chat.UserID, bool) { return chat.UserID(strings.TrimPrefix(typed, "@")), true },
	}
	commands := command.New(command.Set{Office: w.office, Log: log, Directory: chat.Directory{"a": naming}})
	hub := &bot.Hub{Intake: bot.Intake{DB: db, Office: w.office, Commands: commands}, Log: log, Inbox: w.workspaces}
	w.Cleanup(hub.Close)
	for _, p := range []*phone{w.a, w.b, w.hook} {
		hub.Open(func(host bot.Host) bot.Channel {
			p.Host = host
			return p
		})
		standin.Background(w, bot.Courier{Process: process, Channel: p, Log: log}.Run)
	}
	for _, open := range []func(context.Context) (func(), error){
		tasks.Watch{Process: process, Office: w.office, After: time.Minute}.Open, tasks.Desk{Process: process, Office: w.office}.Open,
	} {
		shut, err := open(ctx)
		w.must(err)
		w.Cleanup(shut)
	}
	runner := &tasks.Runner{Process: process, Office: w.office, Workers: 8, Handlers: map[tasks.Kind]tasks.Handler{tasks.Answer: w.work}}
	standin.Background(w, runner.Run)
}

func (w *world) work(ctx context.Context, lease *tasks.Lease) (tasks.Result, error) {
	if lease.Request == "needs an OK" && lease.Fresh() {
		_, err := lease.AskOwner(ctx, tasks.Approval{Action: toolcall.Action{Tool: "deploy", Args: "{}"}})
		return tasks.Result{Status: tasks.Waiting}, err
	}
	return tasks.Result{Status: tasks.Done, Reply: cmp.Or(w.answers[lease.Request], "re: "+lease.Request)}, nil
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) commit(batch bot.Batch) {
	w.Helper()
	w.must(w.a.Commit(w.Context(), batch))
	synctest.Wait()
}

// say fills in a message on channel a. Without a chat it is in the group.
func (w *world) say(m chat.Message) chat.Message {
	w.Helper()
	w.keys++
	m.Key, m.Time, m.SenderName = fmt.Sprint("key", w.keys), time.Now(), cmp.Or(m.SenderName, string(m.Sender))
	if m.Chat == "" {
		m.Chat, m.ChatName = "a:group", "学习群"
	}
	w.commit(bot.Batch{Messages: []chat.Message{m}})
	return m
}

func (w *world) mention(from chat.UserID, text string) chat.Message {
	w.Helper()
	return w.say(chat.Message{Sender: from, Text: text, Audience: chat.ToBot})
}

func (w *world) dm(from chat.UserID, text string) chat.Message {
	w.Helper()
	return w.say(chat.Message{Chat: chat.NewID("a", string(from)), Direct: true, Sender: from, Text: text})
}

// hears wants one new message on a phone for each pattern, whose pieces are separated by "…".
func (w *world) hears(p *phone, patterns ...string) []bot.Part {
	w.Helper()
	parts := p.parts()
	matches := func(part bot.Part, pattern string) bool {
		lacks := func(piece string) bool { return !strings.Contains(string(part.Chat)+" "+part.Text, piece) }
		return !slices.ContainsFunc(strings.Split(pattern, "…"), lacks)
	}
	if !slices.EqualFunc(parts, patterns, matches) {
		w.Fatalf("%s got %+v, want %q", p.name, parts, patterns)
	}
	return parts
}

func (w *world) post(letter tasks.Letter) {
	w.Helper()
	w.must(w.db.Write(w.Context(), func(tx *store.Tx) error {
		_, err := tasks.Post(tx, letter)
		return err
	}))
	synctest.Wait()
}

// stores wants a query's one column to be as given, joined by "|".
func (w *world) stores(query, want string) {
	w.Helper()
	synctest.Wait()
	w.must(w.db.Read(w.Context(), func(tx *store.Tx) error {
		rows, err := store.All(tx, store.Value[string], query)
		if got := strings.Join(rows, "|"); got != want {
			w.Errorf("%s:\n got %q\nwant %q", query, got, want)
		}
		return err
	}))
}
