package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

const (
	largestForm = 256 << 10
	formField   = "csrf"

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

func hostname(host string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}

func (c *Console) isPublicHost(host string) bool {
	public, err := url.Parse(c.Settings.URL)
	return err == nil && public.Host != "" && hostname(public.Host) == hostname(host)
}

// isOurs refuses any name that a stranger could point at this machine.
func (c *Console) isOurs(host string) bool {
	name := hostname(host)
	_, err := netip.ParseAddr(name)
	return err == nil || name == "localhost" || name != "" && name == hostname(c.Settings.Listen) || c.isPublicHost(host)
}

// guard keeps a handler from the pages of other sites, by its Host.
func (c *Console) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		if !c.isOurs(r.Host) {
			http.Error(w, "reins does not answer to this host name. If it is yours, set web.url to it.", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// HasBearer compares digests, so that not even the token's length shows in the time taken.
func HasBearer(header http.Header, token string) bool {
	scheme, given, _ := strings.Cut(header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// readForm refuses a form that is not the console's own. The browser's word on
// its origin and the token are each enough to stop a forgery.
func (c *Console) readForm(v *Visit) error {
	forged := Refusal{http.StatusForbidden, v.T(
		"That form did not come from this login, so nothing was changed. Reload the page and try again.",
		"这个表单不是来自当前的登录，所以没有做任何改动。请刷新页面后再试。")}
	if http.NewCrossOriginProtection().Check(v.Request) != nil && (c.Settings.URL == "" || !strings.EqualFold(v.Header.Get("Origin"), c.Settings.URL)) {
		return forged
	}
	v.Body = http.MaxBytesReader(v.w, v.Body, largestForm)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](v.ParseForm()); tooLarge {
		return Refusal{http.StatusRequestEntityTooLarge, v.T("That is too long: a form may have up to 256 KB.", "内容太长了：一个表单最多 256 KB。")}
	}
	if subtle.ConstantTimeCompare([]byte(v.PostForm.Get(formField)), []byte(digest(asForm, v.session))) != 1 {
		return forged
	}
	return nil
}
