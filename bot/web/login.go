package web

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net"
	"net/http"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/internal/store"
)

// LinkLife is how long a login link waits to be opened.
const LinkLife = 15 * time.Minute

const sessionLife = 30 * 24 * time.Hour

// The uses of a secret. Each has its own digest, so none can stand in for another.
const (
	asLink    = "link"
	asSession = "session"
	asForm    = "form"
)

func digest(use, secret string) string {
	sum := sha256.Sum256([]byte(use + " " + secret))
	return hex.EncodeToString(sum[:])
}

func newSecret(tx *store.Tx, use string, life time.Duration) (string, error) {
	secret := rand.Text()
	return secret, cmp.Or(
		tx.Exec(`DELETE FROM console_logins WHERE expires_at < $1`, store.Now()),
		tx.Exec(`INSERT INTO console_logins (digest, expires_at) VALUES ($1, $2)`, digest(use, secret), store.Time{Time: time.Now().Add(life)}))
}

func spendSecret(tx *store.Tx, use, secret string) error {
	return tx.Exec(`DELETE FROM console_logins WHERE digest = $1`, digest(use, secret))
}

func isGood(tx *store.Tx, use, secret string) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM console_logins WHERE digest = $1 AND expires_at > $2`, digest(use, secret), store.Now())
}

// NewLink makes a link that logs one browser in to the console at url.
func NewLink(tx *store.Tx, url string) (string, error) {
	token, err := newSecret(tx, asLink, LinkLife)
	return url + "/login?token=" + token, err
}

// LogOutAll ends every login, and every link that has not been opened.
func LogOutAll(tx *store.Tx) error { return tx.Exec(`DELETE FROM console_logins`) }

// openLink waits for a click where others can reach the console: a chat app opens a pasted link for its preview, and would get the login.
func (c *Console) openLink(v *Visit) error {
	if c.Settings.URL == "" && v.Method == http.MethodGet {
		return c.logIn(v)
	}
	title := v.T("Log in", "登录")
	return c.show(v, Page{Title: title, Body: h.Form(h.Class("card"), h.Method("post"), // to this same address
		h.P(v.Text("This link logs one browser in, as the owner.", "这个链接可以让一个浏览器以主人身份登录。")),
		h.Button(h.Class("primary"), h.AutoFocus(), g.Text(title)),
	)})
}

// logIn trades a link's token for a cookie. A wrong token costs no write.
func (c *Console) logIn(v *Visit) error {
	token, session, good := strings.ToUpper(strings.TrimSpace(v.URL.Query().Get("token"))), "", false
	check := func(tx *store.Tx) (err error) {
		good, err = isGood(tx, asLink, token)
		return err
	}
	err := c.DB.Read(v.Context(), check)
	if good {
		err = c.DB.Write(v.Context(), func(tx *store.Tx) (err error) {
			if err = check(tx); good {
				session, err = newSecret(tx, asSession, sessionLife)
			}
			return cmp.Or(err, spendSecret(tx, asLink, token))
		})
	}
	switch {
	case err != nil:
		return err
	case good:
		v.setCookie(asSession, session, sessionLife)
	case v.session == "":
		return c.askToLogIn(v, v.T("That link has been used, or has expired.", "这个链接已经用过，或者已过期。"))
	}
	http.Redirect(v.w, v.Request, "/", http.StatusSeeOther)
	return nil
}

func (c *Console) logOut(v *Visit) (Outcome, error) {
	v.setCookie(asSession, "", -time.Second)
	return Outcome{Next: "/"}, c.DB.Write(v.Context(), func(tx *store.Tx) error { return spendSecret(tx, asSession, v.session) })
}

// recognise sets the visit's session, if its cookie holds a good one.
func (c *Console) recognise(v *Visit) error {
	session := v.cookie(asSession)
	if session == "" {
		return nil
	}
	return c.DB.Read(v.Context(), func(tx *store.Tx) error {
		good, err := isGood(tx, asSession, session)
		if good {
			v.session = session
		}
		return err
	})
}

func (c *Console) askToLogIn(v *Visit, why string) error {
	return c.show(v, Page{Title: v.T("Log in", "登录"), Status: http.StatusUnauthorized, Body: h.Div(h.Class("card"),
		g.If(why != "", h.P(h.Class("bad"), g.Text(why))),
		h.P(g.Text(v.T("Run this where the bot runs, and open the link that it prints.", "在机器人所在的机器上运行下面的命令，然后打开它给出的链接。"))),
		h.Pre(g.Text("reins console")),
	)})
}

// cookieName holds the port, because a browser shares cookies among the ports of a host.
func (v *Visit) cookieName(name string) string {
	_, port, _ := net.SplitHostPort(v.Host)
	return "reins" + port + "_" + name
}

func (v *Visit) cookie(name string) string {
	if cookie, err := v.Cookie(v.cookieName(name)); err == nil {
		return cookie.Value
	}
	return ""
}

func (v *Visit) setCookie(name, value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: v.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: v.overTLS,
	})
}
