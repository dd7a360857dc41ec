package web

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/base64"
	"net/http"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/bot/render"
)

//go:embed assets
var assets embed.FS

// serveAsset names each type itself: the system's table is large, and on Windows may be wrong.
func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	content, err := assets.ReadFile("assets/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	_, ending, _ := strings.Cut(name, ".")
	tag := `"` + digest(name, string(content))[:16] + `"`
	w.Header().Set("Content-Type", map[string]string{"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}[ending]+"; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", tag)
	if r.Header.Get("If-None-Match") == tag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	_, _ = w.Write(content) // the visitor may have gone
}

func (c *Console) show(v *Visit, page Page) error {
	var html bytes.Buffer
	if err := c.frame(v, page).Render(&html); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(cmp.Or(page.Status, http.StatusOK))
	_, _ = html.WriteTo(v.w) // the visitor may have gone
	return nil
}

func (c *Console) frame(v *Visit, page Page) g.Node {
	return h.Doctype(h.HTML(h.Lang(v.T("en", "zh-CN")), h.Data("theme", cmp.Or(v.theme, "auto")),
		h.Head(
			h.Meta(h.Charset("utf-8")), h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
			h.TitleEl(g.Text(page.Title+" · reins")),
			h.Link(h.Rel("icon"), h.Href("/assets/icon.svg")),
			h.Link(h.Rel("stylesheet"), h.Href("/assets/frame.css")), h.Link(h.Rel("stylesheet"), h.Href("/assets/pages.css")),
			h.Script(h.Src("/assets/console.js"), h.Defer()),
		),
		h.Body(
			h.A(h.Class("skip"), h.Href("#main"), v.Text("Skip to the content", "跳到正文")),
			h.Header(h.Class("side"),
				h.A(h.Class("brand"), h.Href("/"), h.Img(h.Src("/assets/icon.svg"), h.Alt("")), g.Text("reins")),
				g.If(v.session != "", c.menu(v)), preferences(v),
			),
			h.Main(h.ID("main"), h.TabIndex("-1"), takeNotice(v),
				h.P(h.Class("notice bad"), h.ID("offline"), h.Role("status"), g.Attr("hidden"), v.Text("The bot does not answer. Trying again…", "连不上机器人，正在重试……")),
				g.If(!page.Headed, h.H1(g.Text(page.Title))), page.Body),
		),
	))
}

func (c *Console) menu(v *Visit) g.Node {
	return h.Nav(h.Aria("label", v.T("Sections", "栏目")), g.Map(c.sections, func(s section) g.Node {
		here := v.URL.Path == s.path || strings.HasPrefix(v.URL.Path, s.path+"/")
		return h.A(h.Href(s.path), g.If(here, h.Aria("current", "page")), g.Text(s.title.In(v.Language)))
	}))
}

func preferences(v *Visit) g.Node {
	theme, label := "light", v.T("Theme: auto", "主题：自动")
	switch v.theme {
	case "light":
		theme, label = "dark", v.T("Theme: light", "主题：浅色")
	case "dark":
		theme, label = "auto", v.T("Theme: dark", "主题：深色")
	}
	return h.Div(h.Class("preferences"),
		h.A(h.Href(v.With("lang", v.T("zh", "en"))), h.Lang(v.T("zh-CN", "en")), v.Text("中文", "English")),
		h.A(h.Href(v.With("theme", theme)), g.Text(label)),
		g.If(v.session != "", v.Form("/logout", h.Button(v.Text("Log out", "退出")))),
	)
}

// focused has what an action came to read out first, and spares the keyboard the way through the menu.
func focused() g.Node { return g.Group{h.TabIndex("-1"), h.AutoFocus()} }

func takeNotice(v *Visit) g.Node {
	notice, _ := base64.RawURLEncoding.DecodeString(v.cookie(noticeCookie)) // a damaged one is not worth a word
	if len(notice) == 0 || v.session == "" {
		return nil
	}
	v.setCookie(noticeCookie, "", -time.Second)
	return h.Div(h.Class("notice"), h.Role("status"), focused(), render.HTML(string(notice)))
}
