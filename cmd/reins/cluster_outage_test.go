//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"testing"

	"reins/internal/standin"
	"reins/internal/store"
)

// newWiredNode has a wire on the way to its database. It has not been started.
func newWiredNode(t *testing.T, worker standin.Script, settings string) (*site, *standin.Wire) {
	standin.NeedPostgres(t)
	s := newSite(t, worker, standin.Passes)
	wire := standin.StartWire(t, standin.Server(t, s.dir).URL)
	s.configure(fmt.Sprintf("%s\n[database]\nurl = %q\n", settings, wire.URL))
	return s, wire
}

// heldPage answers once release is closed.
func heldPage(t *testing.T) (fetch say, settings string, fetching, release chan struct{}) {
	fetching, release = make(chan struct{}, 2), make(chan struct{})
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fetching <- struct{}{}
		select {
		case <-release:
			fmt.Fprint(w, "a page")
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(page.Close)
	fetch = say{Uses: []use{{Tool: "web_fetch", Args: fmt.Sprintf(`{"url":%q}`, page.URL)}}}
	return fetch, fmt.Sprintf("[egress]\nallow = [%q]", page.Listener.Addr()), fetching, release
}

func TestANodeThatStartsBeforeItsDatabaseWaitsForIt(t *testing.T) {
	s, wire := newWiredNode(t, echoes, "")
	wire.Unplug()
	stopped := s.run()
	stopped.log.Await("waiting for it")
	s.must(stopped.Process.Signal(syscall.SIGTERM))
	s.must(stopped.wait())

	s.run().log.Await("waiting for it")
	wire.Refuse(false)
	s.mention("one")
	s.wantPosts("re: one")
}

func TestANodeStopsInTheMiddleOfAToolWhileTheDatabaseIsAway(t *testing.T) {
	fetch, settings, fetching, _ := heldPage(t)
	s, wire := newWiredNode(t, standin.InTurn(fetch), settings)
	bot := s.run()
	s.mention("read it")
	<-fetching
	s.await(`SELECT 1 FROM listening`)
	wire.Unplug()
	bot.log.Await("the database is away")
	s.must(bot.Process.Signal(syscall.SIGTERM))
	s.must(bot.wait())
}

func TestATaskWhoseTimeRunsOutWhileTheDatabaseIsAwayIsResumed(t *testing.T) {
	fetch, settings, fetching, release := heldPage(t)
	s, wire := newWiredNode(t, standin.InTurn(fetch, say{Text: "I could not read it."}), settings+"\n[limits]\ntask_seconds = 3")
	bot := s.start("", "run", "--log-level", "debug")
	s.mention("read it")
	<-fetching
	wire.Unplug()
	close(release)
	bot.log.Await("a task is handed back")
	wire.Refuse(false)
	s.wantPosts("I could not read it.")
}

func TestANodeThatFreezesBetweenClaimingAReplyAndSendingItSendsNothingWhenItWakes(t *testing.T) {
	c := newCluster(t, standin.InTurn(say{Text: "| a | b |\n|---|---|\n| c | d |"}), "")
	c.add(1)
	sender := c.leader("channel slack")
	c.add(1)
	// Slack refuses the table, so the next thing that the node does is to send the plain text.
	freeze := sync.OnceValue(func() error { return sender.Process.Signal(syscall.SIGSTOP) })
	c.slack.Break(func(_ string, form url.Values) standin.Fault {
		if strings.Contains(form.Get("blocks"), "|---|") && freeze() == nil {
			return standin.Fault{Error: "invalid_blocks"}
		}
		return standin.Fault{}
	})
	c.through(1).mention("a table")
	c.slack.Posts(1)
	c.must(sender.Process.Signal(syscall.SIGCONT))
	sender.log.Await("joining the other nodes again")
	c.equal("replies", len(c.slack.Posts(1)), 1)
}

func TestANodeThatLeadsNothingReloadsByItsOwnCallsAndItsOwnSocket(t *testing.T) {
	fetch, settings, fetching, release := heldPage(t)
	defer close(release)
	c := newCluster(t, standin.InTurn(fetch), settings)
	c.add(1)
	c.mention("read it")
	<-fetching
	c.add(1)
	other := c.nodes[1]

	refusals := 1
	c.slack.Break(func(method string, _ url.Values) standin.Fault {
		if method != "apps.connections.open" || refusals == 0 {
			return standin.Fault{}
		}
		refusals--
		return standin.Fault{Error: "invalid_auth"}
	})
	c.contains("the refusal", other.refused("reload"), "slack.app_token", "old settings")
	c.equal("the other node's call", c.value(`SELECT outcome FROM tool_use_log`), "running")
}

func TestALeaderThatCannotReachSlackLosesItToANodeThatCan(t *testing.T) {
	c := newCluster(t, echoes, "")
	wire, direct := standin.StartWire(t, c.slack.URL), c.slack.URL
	c.slack.URL = wire.URL
	c.add(1)
	cutOff := c.leader("channel slack")
	c.slack.URL = direct
	c.add(1)

	wire.Unplug()
	c.value(`SELECT 'yes' FROM channel_health WHERE state = 'down'`)
	c.must(c.db.Write(c.Context(), func(tx *store.Tx) error { return tx.Exec(`UPDATE channel_health SET since = since - 15000`) }))
	cutOff.log.Await("another node has taken a channel")
	c.mention("one")
	c.slackHears("re: one")
	c.equal("its health", c.value(`SELECT state FROM channel_health`), "up")
}
