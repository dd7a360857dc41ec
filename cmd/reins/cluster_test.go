//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"time"

	"reins/internal/standin"
	"reins/internal/store"
)

func newCluster(t *testing.T, worker standin.Script, settings string) *cluster {
	standin.NeedPostgres(t)
	t.Parallel()
	return startCluster(t, standin.Server(t, t.TempDir()).URL, worker, settings)
}

// through has one node hear what is said next.
func (c *cluster) through(node int) *site {
	c.slack.Prefer(node)
	return c.site
}

func TestAConnectionThatMustBeSingleMovesToAnotherNodeAndObeysCommandsFromAny(t *testing.T) {
	w := wecomPlatform{standin.StartWeCom(t)}
	c := newCluster(t, echoes, besideSlack+w.settings()+fmt.Sprintf("owner = %q\n", wecomOwner))
	c.add(1)
	first := c.leader("channel wecom")
	c.add(1)
	w.say(theOwner, ownersDM, "one")
	w.post("re: one")
	c.equal("subscriptions", w.Subscribed(1), 1)

	w.Evict()
	c.slackHears("another program has connected")
	c.through(1).tell("D0OWNER", ownerID, "", "reconnect wecom")
	c.equal("subscriptions", w.Subscribed(2), 2)

	c.must(first.Process.Signal(syscall.SIGTERM))
	c.equal("subscriptions", w.Subscribed(3), 3)
	w.say(theOwner, ownersDM, "two")
	w.post("re: two")
}

func TestAStopAndABudgetHoldAcrossNodes(t *testing.T) {
	hungUp := make(chan struct{}, 1)
	c := newCluster(t, func(a ask) say {
		if !strings.Contains(request(a), "slow") {
			return echoes(a)
		}
		defer func() { hungUp <- struct{}{} }()
		return a.Hang()
	}, "[limits]\nmember_tasks_per_hour = 2")
	c.add(2)
	slow := c.through(0).mention("slow")
	c.model.Asks(standin.WorkerName, 1)
	c.through(1).tell("C1", "UA", slow.TS, standin.Mention+" stop")
	<-hungUp
	c.slackHears("topped")

	c.through(1).mention("second")
	c.slackHears("re: second")
	c.through(0).mention("third")
	c.value(allAnswered)
	c.equal("tasks", c.value(`SELECT count(*) FROM bot_tasks`), 2)
}

func TestAnApprovalGivenAtOneNodeResumesATaskOfAnother(t *testing.T) {
	c := newCluster(t, standin.InTurn(say{Uses: []use{{Tool: "write_file", Args: `{"path":"a.md","content":"x"}`}}}, say{Text: "It is there."}), besideSlack)
	c.add(2)
	c.through(0).mention("write a.md")
	c.slackHears("approve 2")
	c.through(1).tell("D0OWNER", ownerID, "", "approve 2")
	c.slackHears("It is there.")
	c.equal("calls", c.value(`SELECT string_agg(outcome, ' ') FROM tool_use_log`), "ok")
}

func TestOneNodeSchedulesAndAnotherTakesOver(t *testing.T) {
	c := newCluster(t, func(a ask) say {
		if a.Last().Role == "tool" {
			return say{Text: "Noted."}
		}
		return say{Uses: []use{{Tool: "schedule", Args: fmt.Sprintf(`{"when":%q,"text":"drink water"}`, time.Now().Add(time.Hour).Format(time.RFC3339))}}}
	}, "")
	c.add(2)
	c.mention("remind me in an hour to drink water")
	c.slackHears("Noted.")
	first := c.leader("scheduler")
	c.must(first.Process.Signal(syscall.SIGTERM))
	c.must(first.wait())
	earlier := len(c.slack.Posts(0))
	c.must(c.db.Write(c.Context(), func(tx *store.Tx) error { return tx.Exec(`UPDATE schedules SET due_at = $1`, store.Now()) }))
	c.equal("reminders", c.slackHearsAfter(earlier, "drink water"), 1)
}

func TestTheAlertWebhookIsNotTakenForAChannelThatIsDown(t *testing.T) {
	alerts := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(alerts.Close)
	c := newCluster(t, echoes, fmt.Sprintf("[alerts]\nwebhook_url = %q", alerts.URL))
	c.add(1)
	c.nodes[0].log.Await(`duty="channel webhook"`)
	c.equal("channels", c.value(`SELECT string_agg(channel, ' ') FROM channel_health`), "slack")
}
