//go:build unix

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"reins/internal/standin"
	"reins/internal/store"
)

var (
	crashKills = flag.Int("crash.kills", 10, "how often the crash test kills the bot")
	crashSeed  = flag.Uint64("crash.seed", 1, "chooses the crash test's requests and moments")
)

// errands are the kinds of request, as `obeys` reads them. EFFECT is a word that
// each leaves somewhere once it has had its effect. The last two need the owner's yes.
var errands = []struct {
	text    string
	byOwner bool
}{
	{text: "hello"},
	{text: "do the tests pass?"}, // a false claim, so a lesson for reflection
	{text: `web_fetch {"url":"PAGE/EFFECT"}`},
	{text: `remember {"text":"EFFECT"}`},
	{text: `schedule {"when":"in 1s","text":"EFFECT"}`},
	{text: `schedule {"when":"in 1s","text":"EFFECT","job":true}`},
	{text: runs("echo EFFECT | tee -a effects"), byOwner: true},
	{text: sends("ELSEWHERE", "EFFECT"), byOwner: true},
	{text: runs("echo EFFECT | tee -a effects")},
	{text: sends("ELSEWHERE", "EFFECT")},
}

// ordeal is a bot that is killed again and again while it works.
type ordeal struct {
	*site
	random  *rand.Rand
	db      *store.DB
	page    string
	stirs   chan struct{}   // one for each call that the bot makes to anyone
	asked   []standin.Event // by the number in their marks
	decided map[string]standin.Event
	read    int // posts that the owner has looked at

	mu      sync.Mutex
	fetched []string
}

func startOrdeal(t *testing.T) *ordeal {
	o := &ordeal{random: rand.New(rand.NewPCG(*crashSeed, 0)), stirs: make(chan struct{}, 1000), decided: map[string]standin.Event{}}
	stirring := func(script standin.Script) standin.Script {
		return func(a ask) say { o.stir(); return script(a) }
	}
	o.site = newSite(t, stirring(byNight(runsErrands, func(brief) string { return "{}" })), stirring(standin.Passes))
	o.slack.Break(func(method string, _ url.Values) standin.Fault {
		if method == "chat.postMessage" || method == "users.info" {
			o.stir()
		}
		return standin.Fault{}
	})
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.fetched = append(o.fetched, r.URL.Path)
		o.stir()
		fmt.Fprint(w, "a page")
	}))
	t.Cleanup(page.Close)
	o.page = page.URL
	o.configure(fmt.Sprintf("[egress]\nallow = [%q]", page.Listener.Addr()))
	return o
}

func (o *ordeal) stir() {
	select {
	case o.stirs <- struct{}{}:
	default:
	}
}

// runsErrands repeats only a call that never began, so that any second effect is the bot's doing.
func runsErrands(a ask) say {
	asked := a
	for asked.Last().Role != "user" {
		asked.Messages = asked.Messages[:len(asked.Messages)-1]
	}
	switch last := a.Last(); {
	case last.Role == "tool" && !strings.HasPrefix(last.Content, "not_run"):
		return say{Text: "That is all."}
	case strings.Contains(last.Content, "[Automatic check]") || strings.Contains(request(asked), "tests"):
		return fibs(a)
	}
	return obeys(asked)
}

// ask has a new member, or the owner, begin a thread.
func (o *ordeal) ask() {
	n := len(o.asked)
	kind, sender := o.random.IntN(len(errands)), fmt.Sprint("U", n)
	if n < len(errands) { // so that the short form has each
		kind = len(errands) - 1 - n
	}
	errand := errands[kind]
	if errand.byOwner {
		sender = ownerID
	}
	text := strings.NewReplacer("PAGE", o.page, "EFFECT", fmt.Sprint("effect", n), "ELSEWHERE", fmt.Sprintf("<#C9%d>", n)).Replace(errand.text)
	o.asked = append(o.asked, o.slack.Say(said{Channel: fmt.Sprintf("C0%d%d", kind, n%10), User: sender, Text: standin.Mention + " " + text}))
}

// decide has the owner answer each request for approval that has reached them.
func (o *ordeal) decide() {
	posts, request := o.slack.Posts(0), regexp.MustCompile(`\*Request (\d+)\*`)
	for _, post := range posts[o.read:] {
		for _, match := range request.FindAllStringSubmatch(post.Text, -1) {
			if _, twice := o.decided[match[1]]; twice {
				o.Errorf("the owner was asked twice: %s", post.Text)
			}
			word := []string{"approve ", "deny ", "approve ", "approve "}[len(o.decided)%4]
			o.decided[match[1]] = o.slack.Say(said{Channel: "D0OWNER", User: ownerID, Text: word + match[1]})
		}
	}
	o.read = len(posts)
}

// live starts the bot, and kills it. The moment goes by the bot's own calls, so that it falls in mid-work on any machine.
func (o *ordeal) live(reflects bool) {
	for len(o.stirs) > 0 {
		<-o.stirs
	}
	doomed := []*process{o.startUntil(o.Context(), "", "run")}
	if reflects {
		doomed = append(doomed, o.startUntil(o.Context(), "", "reflect"))
	}
	calls, lag := o.random.IntN(20), time.Duration(o.random.IntN(3000))*time.Microsecond
	switch o.random.IntN(10) {
	case 0: // while it starts and recovers
		calls, lag = 0, 20*lag
	case 1, 2: // or a backlog would never shrink
		calls *= 10
	}
	o.decide()
	o.ask()
	o.ask()
	for quiet := 10 * time.Second; calls > 0; calls, quiet = calls-1, 200*time.Millisecond {
		select {
		case <-o.stirs:
		case <-time.After(quiet):
			calls = 0
		}
	}
	time.Sleep(lag)
	for _, p := range doomed {
		if p.kill(); p.ProcessState.ExitCode() > 0 {
			o.Errorf("reins %v failed by itself: %s", p.Args[1], p.log)
		}
	}
}

// finish lets a last bot do all that is left.
func (o *ordeal) finish() {
	o.startUntil(o.Context(), "", "run").log.Await("connected to Slack")
	o.db = standin.OpenDB(o, o.dir)
	const open = `SELECT 'task ' || id || ' ' || status FROM bot_tasks WHERE ended_at = 0
		UNION ALL SELECT 'letter ' || status || ' ' || text FROM outbox WHERE ended_at = 0 UNION ALL SELECT 'schedule ' || id FROM schedules`
	for _, event := range o.asked {
		o.slack.Acked(event)
	}
	for left := []string{"all"}; len(left) > 0; {
		o.decide()
		for _, event := range o.decided {
			o.slack.Acked(event)
		}
		before := left
		err := o.db.Await(standin.Context(o), func(tx *store.Tx) (_ bool, err error) {
			left, err = store.All(tx, store.Value[string], open)
			return len(left) == 0 || !slices.Equal(left, before), err
		})
		if err != nil {
			o.Fatalf("these stay open: %v (%v)", left, err)
		}
	}
}

func TestRandomKillsLoseNothingAndDoubleNothing(t *testing.T) {
	needSandbox(t)
	o := startOrdeal(t)
	for kill := range *crashKills {
		o.live(kill%10 == 7)
	}
	o.finish()
	o.wantOneOutcomeEach()
	o.wantNoEffectTwice()
	o.wantNothingHalfDone()
	t.Log("tasks:", o.rows(`SELECT kind || ' ' || status || ' ' || count(*) FROM bot_tasks GROUP BY kind, status ORDER BY 1`))
	t.Log("resumed:", o.rows(`SELECT kind || ' ' || count(*) FROM bot_tasks WHERE crashes > 0 GROUP BY kind ORDER BY 1`))
	t.Log("calls:", o.rows(`SELECT tool || ' ' || outcome || ' ' || count(*) FROM tool_use_log GROUP BY tool, outcome ORDER BY 1`))
	t.Log("approvals:", len(o.decided), "proposals:", o.rows(`SELECT count(*) FROM proposals`))
}
