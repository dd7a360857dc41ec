package main

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"

	"reins/internal/standin"
)

// visitor uses the console as a browser without scripts does.
type visitor struct {
	*site
	url    string
	client *http.Client
}

// loginLink waits for the bot to listen.
func (s *site) loginLink(bot *process) string {
	s.Helper()
	bot.out.Await("Console: ")
	out, _ := s.reins("", "console")
	return strings.TrimSpace(out)
}

func (s *site) stranger(link string) *visitor {
	jar, err := cookiejar.New(nil)
	s.must(err)
	base, _, _ := strings.Cut(link, "/login")
	v := &visitor{site: s, url: base, client: &http.Client{Jar: jar, Transport: &http.Transport{}}}
	s.Cleanup(v.client.CloseIdleConnections)
	return v
}

func (s *site) visit(bot *process) *visitor {
	s.Helper()
	link := s.loginLink(bot)
	v := s.stranger(link)
	v.get(strings.TrimPrefix(link, v.url))
	return v
}

// try takes headers as pairs of a name and a value.
func (v *visitor) try(method, path string, form url.Values, headers ...string) (status int, page string) {
	v.Helper()
	request, err := http.NewRequestWithContext(standin.Context(v), method, v.url+path, strings.NewReader(form.Encode()))
	v.must(err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	answer, err := v.client.Do(request)
	v.must(err)
	body, err := io.ReadAll(answer.Body)
	v.must(err)
	v.must(answer.Body.Close())
	return answer.StatusCode, string(body)
}

func (v *visitor) get(path string) string {
	v.Helper()
	status, page := v.try(http.MethodGet, path, nil)
	v.equal("the status of "+path, status, http.StatusOK)
	return page
}

// form takes pairs of a name and a value, and adds the login's token.
func (v *visitor) form(fields ...string) url.Values {
	v.Helper()
	_, page := v.try(http.MethodGet, "/nowhere", nil)
	form := url.Values{"csrf": regexp.MustCompile(`name="csrf" value="(\w+)"`).FindStringSubmatch(page)[1:]}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return form
}

// post returns the page that follows.
func (v *visitor) post(path string, fields ...string) string {
	v.Helper()
	status, page := v.try(http.MethodPost, path, v.form(fields...))
	v.equal("the status of "+path, status, http.StatusOK)
	return page
}
