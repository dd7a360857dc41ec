//go:build unix

package main

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"reins/internal/standin"
)

// probe gets a path of a bot's listener, and returns the status and the body. Headers come as names and values in turn.
func (s *site) probe(bot *process, path string, headers ...string) string {
	s.Helper()
	bot.log.Await("msg=listening")
	address := regexp.MustCompile(`listening url=(\S+)`).FindStringSubmatch(bot.log.String())[1]
	req, err := http.NewRequestWithContext(standin.Context(s), http.MethodGet, address+path, nil)
	s.must(err)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host, req.Close = req.Header.Get("Host"), true
	resp, err := http.DefaultClient.Do(req)
	s.must(err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	s.must(err)
	return resp.Status[:4] + strings.TrimSpace(string(body))
}

func TestMetricsCountTheWorkAndNameNobody(t *testing.T) {
	s := newSite(t, standin.InTurn(
		say{Text: "I saved it to plan.md."},
		say{Uses: []use{{Tool: "write_file", Args: `{"path":"plan.md","content":"a"}`}}},
		say{Text: "I saved it to plan.md."},
	), standin.Passes)
	bot := s.run()
	s.tell("CSECRET", "UMALLORY", "", standin.Mention+" save the plan")
	s.settled()
	s.equal("the health", s.probe(bot, "/healthz"), "200 ok")
	const done = `reins_tasks_total{kind="answer",status="done"} 1`
	page := s.probe(bot, "/metrics")
	s.contains("the metrics", page, done, "# TYPE reins_answer_seconds histogram", "reins_answer_seconds_count 1", "reins_database_up 1",
		`reins_first_drafts_total{contradicted="true"} 1`, `reins_tool_calls_total{effect="write",outcome="ok"} 1`, `reins_verdicts_total{verdict="pass"} 1`,
		`reins_channel_up{channel="slack"} 1`, `reins_open_tasks{status="queued"} 0`, `reins_model_tokens_total{type="input"} `, "go_goroutines")
	s.lacks("the metrics", strings.ToLower(page), "mallory", "csecret", "plan")
	s.contains("through a proxy", s.probe(bot, "/metrics", "X-Forwarded-For", "192.0.2.1"), "401 ")
	s.contains("under another's name", s.probe(bot, "/metrics", "Host", "example.com"), "401 ")

	s.configure("[web]\nlisten = '127.0.0.1:0'\nmetrics_token = 'token-0123456789'")
	s.reins("", "reload") // which keeps the port and the counts
	s.contains("without the token", s.probe(bot, "/metrics"), "401 ")
	s.contains("with a wrong one", s.probe(bot, "/metrics", "Authorization", "Bearer token"), "401 ")
	s.contains("with it", s.probe(bot, "/metrics", "Authorization", "Bearer token-0123456789", "Host", "example.com"), done)
	s.equal("the health", s.probe(bot, "/healthz", "Host", "example.com"), "200 ok")
}
