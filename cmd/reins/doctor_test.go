package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/internal/checkup"
	"reins/internal/standin"
	"reins/internal/store"
)

// examined returns the doctor's results, but for the sandbox's, as "check=status", and then their words.
func (s *site) examined(flags ...string) (statuses, words string) {
	s.Helper()
	p := s.start("", append([]string{"doctor", "--json", "--lang", "en"}, flags...)...)
	failed := p.wait() != nil
	for line := range strings.Lines(p.out.String()) {
		var r checkup.Result
		if s.must(json.Unmarshal([]byte(line), &r)); r.Check != "sandbox" {
			statuses += fmt.Sprintf(" %s=%s", r.Check, r.Status)
		}
		if r.Status == checkup.Failed && r.Fix == "" {
			s.Errorf("no fix for %v", r)
		}
	}
	s.equal("a failing exit", failed, strings.Contains(statuses, "failed"))
	return strings.TrimSpace(statuses), p.out.String()
}

func TestTheDoctorLeavesARunningBotsConnectionsAlone(t *testing.T) {
	s, wecom := newSite(t, capable, capable), standin.StartWeCom(t)
	s.configure(fmt.Sprintf("[wecom]\nbot_id = %q\nsecret = %q\nurl = %q", standin.WeComBot, standin.WeComSecret, wecom.URL))
	const rest = "settings=ok database=ok model=ok judge=ok search=skipped "
	statuses, _ := s.examined()
	s.equal("with no bot", statuses, rest+"slack=ok owner=ok wecom=warning owner=warning")
	s.equal("sign-ins", wecom.Subscribed(0), 0)

	bot := s.run()
	s.await(`SELECT 1 WHERE (SELECT count(*) FROM channel_health WHERE state = 'up') = 2`)
	opened := s.slack.Calls("apps.connections.open", 0)
	statuses, _ = s.examined("--sign-in")
	s.equal("beside a bot", statuses, rest+"slack=ok slack=ok owner=ok wecom=ok owner=warning")
	s.equal("sign-ins", wecom.Subscribed(0), 1)
	s.equal("sockets asked for", s.slack.Calls("apps.connections.open", 0), opened)

	wecom.Evict()
	s.await(`SELECT 1 FROM channel_health WHERE state = 'down'`)
	_, words := s.examined()
	s.contains("after an eviction", words, `"failed"`, "another program has connected")

	bot.kill()
	_, words = s.examined("--sign-in")
	s.contains("after a crash", words, "accepted the bot's id and secret")
}

func TestTheDoctorNamesEachFaultAndItsFix(t *testing.T) {
	s := newSite(t, standin.Always("ready"), standin.Always("hm"))
	s.slack.BreakMethod("apps.connections.open", standin.Fault{Error: "invalid_auth"})
	s.slack.Grant("chat:write,users:read")
	s.slack.SetUser(ownerID, map[string]any{"deleted": true})
	s.configure(fmt.Sprintf("[search]\nprovider = 'brave'\napi_key = 'k'\nbase_url = %q\n[[permissions]]\ntool = 'run_comand'\nverdict = 'deny'", s.slack.URL+"none/"))
	statuses, words := s.examined()
	s.equal("the results", statuses, "settings=failed database=ok model=failed judge=failed search=failed slack=failed slack=warning owner=failed")
	s.contains("the words", words, "run_comand", "can call tools", "stronger model", "connections:write", "channels:history", "Copy member ID")

	s.model.Rescript(func(ask) say { return say{Status: http.StatusUnauthorized, Text: "bad xoxb-test\x1b[2J"} }, standin.Passes)
	s.configure("")
	_, words = s.examined()
	s.contains("the words", words, "Check the API key", "passed a false claim")
	s.lacks("the words", words, "xoxb-test", `\u001b`)

	s.configure("alowed_groups = []")
	statuses, words = s.examined()
	s.equal("the results", statuses, "settings=failed database=skipped model=skipped judge=skipped search=skipped channels=skipped")
	s.contains("the words", words, "allowed_groups")
}

func TestTheDoctorFindsDamageThatOpeningDoesNot(t *testing.T) {
	standin.NeedSQLite(t, "a file to damage")
	s := newSite(t, capable, capable)
	db := standin.OpenDB(t, s.dir)
	var offset int64
	s.must(db.Read(t.Context(), func(tx *store.Tx) (err error) {
		offset, _, err = store.One(tx, store.Value[int64], `SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'pairing_codes'`)
		return err
	}))
	s.must(db.Close())
	file, err := os.OpenFile(filepath.Join(s.dir, "reins.db"), os.O_WRONLY, 0)
	s.must(err)
	_, err = file.WriteAt([]byte("damaged"), offset)
	s.must(errors.Join(err, file.Close()))
	s.reins("", "tasks", "list")
	statuses, words := s.examined()
	s.contains("the results", statuses+words, "database=failed model=ok", "restore a backup")
}

func TestTheDoctorNamesADatabaseServerThatDoesNotAnswer(t *testing.T) {
	s, wrong := newSite(t, capable, capable), httptest.NewUnstartedServer(nil)
	wrong.Config.ConnState = func(conn net.Conn, _ http.ConnState) { _ = conn.Close() }
	wrong.Start()
	t.Cleanup(wrong.Close)
	s.configure(fmt.Sprintf("[database]\nurl = 'postgres://me:%s@%s/reins'", testKey, wrong.Listener.Addr()))
	statuses, words := s.examined()
	s.contains("the results", statuses+words, "database=failed model=ok", "Check database.url")
	s.lacks("the results", words, testKey)
}
