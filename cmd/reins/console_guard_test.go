package main

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"reins/internal/standin"
)

func TestALoginLinkWorksOnceAndItsLoginOutlastsARestart(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	bot := s.run()
	link := s.loginLink(bot)
	_, token, _ := strings.Cut(link, "token=")
	owner, other := s.stranger(link), s.stranger(link)
	status, page := owner.try(http.MethodGet, "/", nil)
	s.equal("before the login", status, http.StatusUnauthorized)
	s.contains("the advice", page, "reins console")
	s.contains("after it", owner.get("/login?token="+token), "Overview")
	status, _ = other.try(http.MethodGet, "/login?token="+token, nil)
	s.equal("a second use", status, http.StatusUnauthorized)

	bot.kill()
	s.lacks("what the bot wrote", bot.log.String()+bot.out.String(), token, "token=")
	s.equal("what it stored", s.onDisk(strings.ToLower(token), "token="), []string{})
	stopped := s.start("", "console")
	s.equal("a link to a bot that has ended", stopped.wait() != nil, true)
	s.contains("its error", stopped.log.String(), "start `reins run` first")

	s.configure("[web]\nlisten = '" + strings.TrimPrefix(owner.url, "http://") + "'")
	s.run().out.Await("Console: " + owner.url)
	owner.get("/")
	s.reins("", "console", "--logout")
	status, _ = owner.try(http.MethodGet, "/", nil)
	s.equal("after --logout", status, http.StatusUnauthorized)
}

func TestTheConsoleRefusesOtherSitesButWebhooksPassAProxy(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.configure("[[webhooks]]\nname = 'alerts'\nsecret = '" + hookSecret + "'\nchat = 'slack:C1'\ntext = 'Explain'")
	v := s.visit(s.run())
	for name, c := range map[string]struct {
		path    string
		form    url.Values
		headers []string
		want    int
	}{
		"no token":       {"/logout", nil, nil, http.StatusForbidden},
		"a wrong token":  {"/logout", v.form("csrf", "0"), nil, http.StatusForbidden},
		"another site":   {"/logout", v.form(), []string{"Sec-Fetch-Site", "cross-site"}, http.StatusForbidden},
		"another port":   {"/logout", v.form(), []string{"Origin", "http://127.0.0.1:1"}, http.StatusForbidden},
		"a rebound name": {"/logout", v.form(), []string{"Host", "rebound.example"}, http.StatusMisdirectedRequest},
		"a long form":    {"/logout", v.form("text", strings.Repeat("x", 257<<10)), nil, http.StatusRequestEntityTooLarge},
		"a webhook":      {"/hooks/alerts", nil, []string{"Host", "hooks.example", "Authorization", "Bearer " + hookSecret}, http.StatusAccepted},
	} {
		status, _ := v.try(http.MethodPost, c.path, c.form, c.headers...)
		s.equal(name, status, c.want)
	}
	v.get("/")
	status, _ := v.try(http.MethodPost, "/logout", v.form(), "Sec-Fetch-Site", "same-origin")
	s.equal("after its own form", status, http.StatusUnauthorized)
}

func TestALinksPreviewDoesNotTakeTheLogin(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.configure("[web]\nlisten = '127.0.0.1:0'\nurl = 'https://reins.example.com'")
	bot := s.run()
	path := strings.TrimPrefix(s.loginLink(bot), "https://reins.example.com")
	bot.log.Await("msg=listening")
	behindTheProxy := regexp.MustCompile(`msg=listening url=(\S+)`).FindStringSubmatch(bot.log.String())[1]
	preview, owner := s.stranger(behindTheProxy), s.stranger(behindTheProxy)
	s.contains("the link's page", preview.get(path), `method="post"`)
	status, _ := preview.try(http.MethodGet, "/", nil)
	s.equal("the preview's status", status, http.StatusUnauthorized)
	_, page := owner.try(http.MethodPost, path, nil)
	s.contains("the page after the click", page, "Overview")
	status, _ = preview.try(http.MethodPost, path, nil)
	s.equal("a second click", status, http.StatusUnauthorized)
}
