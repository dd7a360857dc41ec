package main

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
)

// runWithoutModel starts a bot that has its channel, and nothing else.
func runWithoutModel(t *testing.T) (*site, *process) {
	s := newBareSite(t)
	s.writeSettings(strings.Replace(s.settingsText(), "[slack]", "[slack]\nbot_token = 'xoxb-test'\napp_token = 'xapp-test'", 1))
	return s, s.run()
}

func TestAModelThatIsSetUpInTheConsoleStartsTheBot(t *testing.T) {
	s, bot := runWithoutModel(t)
	owner, before := s.visit(bot), s.settingsText()
	s.contains("the first page", owner.get("/"), "Set up the model")
	s.contains("in Chinese", owner.get("/model?lang=zh"), "设置模型")
	owner.get("/?lang=en")

	good := []string{"base_url", s.model.URL, "api_key", testKey, "name", "worker"}
	status, _ := s.stranger(owner.url).try(http.MethodPost, "/model", owner.form(good...))
	s.equal("without a login", status, http.StatusUnauthorized)
	status, page := owner.try(http.MethodPost, "/model", owner.form(append(good, "name", "misspelt")...))
	s.equal("with a wrong name", status, http.StatusUnprocessableEntity)
	s.contains("its page", page, "judge, worker", s.model.URL)
	s.lacks("its page", page, testKey)
	s.equal("the file", s.settingsText(), before)

	s.contains("the next page", owner.post("/model", good...), "passed its test")
	s.mention("my key is " + testKey)
	s.slack.Posts(1)
	s.wantPosts("re: my key is [secret]")
	s.contains("the file", s.settingsText(), before, testKey)

	owner.post("/model", "name", "another")
	s.mention("and now?")
	s.model.Asks("another", 4) // three are its test
	page = owner.get("/model")
	s.contains("the page", page, "<code>another</code>")
	s.lacks("the page and the log", page+bot.log.String(), testKey)
	s.contains("the file", s.settingsText(), testKey)
}

func TestInitStartsABotThatWaitsForAModel(t *testing.T) {
	s, bot := runWithoutModel(t)
	owner, plain := s.visit(bot), s.settingsText()
	s.writeSettings(plain + "[[permissions]]\ntool = 'run_comand'\nverdict = 'deny'\n")
	s.contains("with a fault", s.refused("init", "--base-url", s.model.URL, "--model", "worker"), "run_comand")
	s.contains("the page", owner.get("/"), "Set up the model", "run_comand")

	s.writeSettings(plain)
	out, _ := s.reins("", "init", "--base-url", s.model.URL, "--model", "worker", "--lang", "en")
	s.contains("without it", out, "The running bot has read its settings again")
	s.mention("hello")
	s.wantPosts("re: hello")
}

func TestABotThatWaitsForAModelStopsCleanly(t *testing.T) {
	s, bot := runWithoutModel(t)
	s.contains("its health", s.stranger(s.loginLink(bot)).get("/healthz"), "no model")
	s.must(bot.Process.Signal(syscall.SIGTERM))
	s.must(bot.wait())
	s.equal("calls to Slack", s.slack.Calls("auth.test", 0), 0)
}
