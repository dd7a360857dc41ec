//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/internal/datadir"
	"reins/internal/standin"
)

func TestAChatsFilesFollowItFromNodeToNodeUntilItIsErased(t *testing.T) {
	standin.NeedPostgres(t)
	needSandbox(t)
	a := newSite(t, obeys, standin.Passes)
	url := standin.Server(t, a.dir).URL
	b, c := a.on(url), a.on(url)
	b.configure(fmt.Sprintf("[[permissions]]\ntool = 'run_command'\nverdict = 'allow'\n[database]\nurl = %q", url))
	a.chat(writesNotes)
	b.contains("the command", b.chat(runs("mkdir d; tr a-z A-Z < notes.md > d/loud; rm notes.md")), "exit status 0")
	a.contains("on the first node", a.chat(`read_file {"path":"d/loud"}`+"\n"+readsNotes), "THE QUOKKA", "no such file")
	b.contains("too much", b.chat(runs("truncate -s 101M big")), "the limit for a file is 100 MB")

	copies := func(s *site) int {
		found, _ := filepath.Glob(filepath.Join(s.dir, datadir.Cache, "files", "*", "*", "d", "loud"))
		return len(found)
	}
	a.equal("the copies", copies(a), 1)
	c.reins("", "memory", "erase", "--chat", "terminal:dm/owner")
	a.equal("stored chunks", a.count(`SELECT count(*) FROM file_chunks`), 0)
	a.run().log.Await("holds no file that has been erased")
	a.equal("the copies on a node that was down", copies(a), 0)
}

func TestAWebhooksRateHoldsAcrossNodes(t *testing.T) {
	standin.NeedPostgres(t)
	a := newSite(t, echoes, standin.Passes)
	url, statuses := standin.Server(t, a.dir).URL, ""
	for _, s := range []*site{a, a.on(url)} {
		s.configure(fmt.Sprintf("[[webhooks]]\nname = 'alerts'\nsecret = %q\nchat = 'slack:C1'\ntext = 'Explain'\nper_minute = 3\n[database]\nurl = %q", hookSecret, url))
		_, address := s.hookAt()
		for range 2 {
			statuses += s.deliver(address, "{}", "Authorization", "Bearer "+hookSecret)[:4]
		}
	}
	a.equal("the answers", statuses, "202 202 202 429 ")
}

func TestSettingsAreNotChangedFromChatInACluster(t *testing.T) {
	standin.NeedPostgres(t)
	s := newSite(t, obeys, standin.Passes)
	s.contains("the reply", s.chat(`change_settings {"edits":[{"key":"model.name","value":"other"}]}`), "would reach only one")
	s.equal("the tasks", s.count(`SELECT count(*) FROM bot_tasks`), 1)
}

func TestARepositorysTasksRunWhereItsCheckoutIsAndMoveWhenThatNodeGoes(t *testing.T) {
	standin.NeedPostgres(t)
	first := newShop(t, literally, testsPass)
	url := standin.Server(t, first.dir).URL
	node := func(checkout string) *site {
		s := first.on(url)
		s.configure(fmt.Sprintf("[[repositories]]\nname = 'api'\npath = %q\ncache = %q\n%s[database]\nurl = %q", checkout, t.TempDir(), testsPass, url))
		return s
	}
	clone := filepath.Join(t.TempDir(), "clone")
	first.Sh("git clone -q . " + clone)
	home := first.run()
	home.log.Await("connected to Slack")
	without := node(filepath.Join(t.TempDir(), "absent"))
	without.start("code: echo seven >> app.txt", "chat")
	first.await(`SELECT 1 FROM approvals`)
	first.equal("the branches", strings.Count(first.Sh("git branch"), "reins/2-"), 1)
	node(clone).run().log.Await("connected to Slack")
	first.must(home.Process.Signal(os.Interrupt))
	first.must(home.wait())

	without.start("approve 4", "chat")
	first.await(`SELECT 1 FROM approvals WHERE id > 4`)
	first.await(`SELECT 1 FROM outbox WHERE text LIKE 'The node that held this change has gone.%'`)
	without.start(fmt.Sprint("approve ", first.count(`SELECT max(id) FROM approvals`)), "chat")
	first.await(`SELECT 1 FROM bot_tasks WHERE id = 2 AND status = 'done'`)
	landed, err := os.ReadFile(filepath.Join(clone, "app.txt"))
	first.must(err)
	first.equal("the second checkout", string(landed), lines+"seven\n")
}
