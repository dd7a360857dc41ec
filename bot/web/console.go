package web

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
)

const (
	noticeCookie  = "notice"
	longestNotice = 600 // characters, so that it fits a cookie
)

// Console serves pages behind the login, in one frame.
type Console struct {
	DB       *store.DB
	Settings configs.Web
	Zone     *time.Location
	Log      *slog.Logger
	// Mount adds the pages. It is called at the first visit, so a console that nobody opens costs nothing.
	Mount func(*Console)
	// Life ends the visits that wait for a change.
	Life context.Context

	mounting sync.Once
	mux      http.ServeMux
	sections []section
}

// Page is what goes inside the frame.
type Page struct {
	Title  string
	Body   g.Node
	Status int  // 200 if it is 0
	Headed bool // the body has its own heading
}

// Outcome is what an action did.
type Outcome struct {
	Notice string // Markdown, shown once on the next page
	Next   string // a path; by default, the page that held the form
	Page   *Page  // if set, it is shown instead, as for a form that must be corrected
}

// Refusal is an error whose words are meant for the visitor.
type Refusal struct {
	Status int
	Words  string
}

func (r Refusal) Error() string { return r.Words }

type section struct {
	path  string
	title chat.Words
}

// Section adds a path to the menu.
func (c *Console) Section(path, english, chinese string) {
	c.sections = append(c.sections, section{path, chat.Both(english, chinese)})
}

// Page serves a page. The path is a pattern of http.ServeMux.
func (c *Console) Page(path string, build func(*Visit) (Page, error)) {
	c.private("GET "+path, func(v *Visit) error {
		page, err := build(v)
		if err != nil {
			return err
		}
		return c.show(v, page)
	})
}

// Action serves the forms that Visit.Form makes for a path.
func (c *Console) Action(path string, do func(*Visit) (Outcome, error)) {
	c.private("POST "+path, func(v *Visit) error {
		if err := c.readForm(v); err != nil {
			return err
		}
		outcome, err := do(v)
		switch {
		case err != nil:
			return err
		case outcome.Page != nil:
			return c.show(v, *outcome.Page)
		case outcome.Notice != "":
			v.setCookie(noticeCookie, base64.RawURLEncoding.EncodeToString([]byte(clip.Middle(outcome.Notice, longestNotice))), time.Minute)
		}
		http.Redirect(v.w, v.Request, cmp.Or(outcome.Next, v.cameFrom()), http.StatusSeeOther)
		return nil
	})
}

// ServeHTTP implements http.Handler.
func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mounting.Do(func() {
		c.mux.HandleFunc("GET /assets/{name}", serveAsset)
		c.public("GET /login", c.openLink)
		c.public("POST /login", c.logIn)
		c.Action("/logout", c.logOut)
		c.private("/", func(v *Visit) error { return v.NotFound() })
		c.Mount(c)
	})
	c.guard(&c.mux).ServeHTTP(w, r)
}

func (c *Console) private(pattern string, serve func(*Visit) error) {
	c.public(pattern, func(v *Visit) error {
		if v.session == "" {
			return c.askToLogIn(v, "")
		}
		return serve(v)
	})
}

func (c *Console) public(pattern string, serve func(*Visit) error) {
	c.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		v := newVisit(w, r, c.Zone)
		v.overTLS = r.Header.Get("X-Forwarded-Proto") == "https" || c.isPublicHost(r.Host) && strings.HasPrefix(c.Settings.URL, "https:")
		v.readPreferences()
		err := c.recognise(v)
		if err == nil {
			err = serve(v)
		}
		if err != nil && r.Context().Err() == nil {
			c.apologise(v, err)
		}
	})
}

func (c *Console) apologise(v *Visit, err error) {
	refusal, meant := errors.AsType[Refusal](err)
	if !meant {
		c.Log.Error("a page of the console failed", "page", v.Pattern, "err", err) // not the address, which may hold a token
		refusal = Refusal{http.StatusInternalServerError, v.T("Something failed. The bot's log has the cause.", "出错了，原因记在机器人的日志里。")}
	}
	_ = c.show(v, Page{ // nothing more can be done for this visitor
		Title: v.T("That did not work", "没有成功"), Status: refusal.Status, Body: h.P(h.Class("card"), h.Role("alert"), focused(), g.Text(refusal.Words)),
	})
}
