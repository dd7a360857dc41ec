package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/configs"
	"reins/internal/chat"
)

const preferenceLife = 365 * 24 * time.Hour

// Visit is one request, with what is known of its visitor.
type Visit struct {
	*http.Request
	Language chat.Language
	Zone     *time.Location

	w       http.ResponseWriter
	session string // empty unless logged in
	theme   string
	overTLS bool
}

func newVisit(w http.ResponseWriter, r *http.Request, zone *time.Location) *Visit {
	return &Visit{Request: r, Language: chat.English, Zone: zone, w: w}
}

// T picks the visitor's language, so that the two wordings always stand side by side.
func (v *Visit) T(english, chinese string) string { return chat.Both(english, chinese).In(v.Language) }

// Text is T as a node.
func (v *Visit) Text(english, chinese string) g.Node { return g.Text(v.T(english, chinese)) }

// Phrases are the bot's own words in the visitor's language.
func (v *Visit) Phrases() *configs.Phrases { return configs.PhrasesIn(v.Language) }

// Form is a form that Console.Action accepts.
func (v *Visit) Form(path string, children ...g.Node) g.Node {
	return h.Form(h.Method("post"), h.Action(path), Hidden(formField, digest(asForm, v.session)), g.Group(children))
}

// Hidden is a form's fixed field.
func Hidden(name, value string) g.Node {
	return h.Input(h.Type("hidden"), h.Name(name), h.Value(value))
}

// Field is what was typed in a form or a query, with plain line ends and no space around it.
func (v *Visit) Field(name string) string {
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\x00", "").Replace(strings.ToValidUTF8(v.FormValue(name), "\uFFFD")))
}

// NotFound is the error for an address that names nothing.
func (v *Visit) NotFound() error {
	return Refusal{http.StatusNotFound, v.T("There is nothing at this address.", "这个地址下没有内容。")}
}

// With is this page's address, with one value of its query changed.
func (v *Visit) With(name, value string) string {
	query := v.URL.Query()
	for _, old := range []string{name, "lang", "theme", "token"} {
		query.Del(old)
	}
	if value != "" {
		query.Set(name, value)
	}
	if v.Method != http.MethodGet {
		return "/?" + query.Encode()
	}
	return strings.TrimSuffix(localPath(v.URL)+"?"+query.Encode(), "?")
}

func (v *Visit) cameFrom() string {
	from, err := url.Parse(v.Referer())
	if err != nil {
		return "/"
	}
	return strings.TrimSuffix(localPath(from)+"?"+from.RawQuery, "?")
}

// localPath has one slash at its start, since two would name another site.
func localPath(address *url.URL) string { return "/" + strings.TrimLeft(address.EscapedPath(), "/") }

func (v *Visit) readPreferences() {
	browsers, _, _ := strings.Cut(strings.ToLower(v.Header.Get("Accept-Language")), ",")
	if language := v.preference("lang", "en", "zh"); language == "zh" || language == "" && strings.HasPrefix(browsers, "zh") {
		v.Language = chat.Chinese
	}
	v.theme = v.preference("theme", "auto", "light", "dark")
}

// preference is chosen in any page's query, and kept in a cookie.
func (v *Visit) preference(name string, choices ...string) string {
	if chosen := v.URL.Query().Get(name); slices.Contains(choices, chosen) {
		v.setCookie(name, chosen, preferenceLife)
		return chosen
	}
	if kept := v.cookie(name); slices.Contains(choices, kept) {
		return kept
	}
	return ""
}
