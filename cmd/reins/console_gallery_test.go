package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"reins/internal/standin"
)

var gallery = flag.String("gallery", "", "a folder for screenshots of the console")

func sections() []string {
	return strings.Fields("/ /room /tasks /decisions /rules /memory /schedules /reports /chats /changes /model")
}

// TestGallery takes pictures for a person to look at, and checks that no page is wider than its screen.
func TestGallery(t *testing.T) {
	if *gallery == "" {
		t.Skip("it needs -gallery FOLDER")
	}
	for language, words := range map[string]either{"en": inEnglish, "zh": inChinese} {
		scene := func(name string, play func(*site, browser)) { // each is short, since a test's bot lives for a minute
			t.Run(name+"-"+language, func(t *testing.T) {
				s := startSite(t, byNight(codesOr(cutsACorner(words)), func(brief) string { return `{}` }), standin.Passes)
				play(s, s.openBrowser())
			})
		}
		scene("caught", func(s *site, b browser) {
			link := s.loginLink(s.run())
			url := s.stranger(link).url
			b.do(chromedp.Navigate(link), chromedp.Navigate(url+"/room?in=group&theme=light&lang="+language), chromedp.EmulateViewport(1180, 600, chromedp.EmulateScale(1.25)),
				chromedp.SendKeys(chromedp.CSS("textarea"), "@reins "+twoJobs(words)+kb.Enter), sees("p", "plan.md"))
			s.settled()
			b.save(url+"/tasks/1", "caught-"+language)
		})
		for screen, width := range map[string]int64{"desktop": 1280, "phone": 390} {
			scene("empty-"+screen, func(s *site, b browser) {
				link := s.loginLink(s.run())
				b.do(chromedp.EmulateViewport(width, 760))
				b.shoot(s.stranger(link).url, language, "out-"+screen, "/")
				b.do(chromedp.Navigate(link))
				b.shoot(s.stranger(link).url, language, "empty-"+screen, sections()...)
			})
			scene("full-"+screen, func(s *site, b browser) {
				v, link, details := s.fill(words)
				b.do(chromedp.EmulateViewport(width, 760), chromedp.Navigate(link))
				b.shoot(v.url, language, "full-"+screen, append(sections(), details...)...)
			})
		}
	}
}

func codesOr(other standin.Script) standin.Script {
	return func(a ask) say {
		if isMaker(a) || strings.HasPrefix(request(a), "code") {
			return codes(shell("sed -i s/three/3/ app.txt", "CHANGED: app.txt\nTESTS: not run"))(a)
		}
		return other(a)
	}
}

// fill gives every page something to show, and returns the addresses of the pages on one thing each.
func (s *site) fill(t either) (v *visitor, link string, details []string) {
	s.plantHistory(900, 13, 4)
	ilink := ilinkPlatform{standin.StartILink(s)}
	ilink.Scan("need_verifycode")
	s.configure(fmt.Sprintf("%s[self]\nprobation_seconds = 1\n[[permissions]]\ntool = 'web_fetch'\nargument = '*.internal/*'\nverdict = 'deny'\n[[repositories]]\nname = 'api'\npath = %q\ncache = %q\n%s",
		ilink.settings(), standin.NewCheckout(s, "app.txt", lines).Dir, s.TempDir(), testsPass))
	rule := s.proposeARule("study")
	s.chat("approve " + rule)
	s.proposeARule("team")
	s.as("member", "the tests again?")
	s.as("member", fmt.Sprintf(`remember {"text":%q}`, t("We meet on Fridays.", "每周五见面。")))
	note := s.number(`SELECT max(number) FROM notes`)
	s.as("member", fmt.Sprintf(`revise_note {"note":%d,"text":%q}`, note, t("We meet on Saturdays.", "改到每周六见面。")))
	s.as("member", sends("terminal:room/team", t("The meeting has moved.", "见面时间改了。")))
	asking := s.number(`SELECT max(task_id) FROM approvals`)
	s.chat("code app.txt: " + t("Write three as a digit", "把 three 改成数字"))
	s.chat(sets("limits.member_tasks_per_hour", "40"))
	bot := s.run()
	v = s.visit(bot)
	v.post("/room?in=group", "as", "guest", "text", t("Are we still on for tomorrow?", "明天照常吗？"))
	v.post("/room?in=group", "as", "guest", "text", "@reins "+twoJobs(t))
	v.post("/room", "text", "status")
	s.await(`SELECT 1 FROM outbox WHERE chat = 'web:room' AND status = 'sent'`)
	details = []string{
		fmt.Sprint("/tasks/", s.number(`SELECT max(id) FROM bot_tasks WHERE chat = 'web:room'`)), fmt.Sprint("/tasks/", asking), "/room?in=group", "/rules/" + rule,
		"/memory?chat=terminal:room/study", fmt.Sprintf("/memory/%d?chat=terminal:room/study", note), "/chats/one?chat=web:room",
	}
	return v, s.loginLink(bot), append(details, regexp.MustCompile(`/changes/\d+`).FindAllString(v.get("/changes"), -1)...)
}

func (b browser) shoot(url, language, scene string, paths ...string) {
	for i, path := range paths {
		joint := map[bool]string{false: "?", true: "&"}[strings.Contains(path, "?")]
		for _, theme := range []string{"light", "dark"} {
			b.save(url+path+joint+"lang="+language+"&theme="+theme, fmt.Sprintf("%s-%s-%s-%02d", scene, language, theme, i))
		}
	}
}

func (b browser) save(url, name string) {
	b.do(chromedp.Navigate(url))
	b.equal(name+" fits its screen", b.holds(`document.documentElement.scrollWidth <= innerWidth`), true)
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	b.must(err)
	b.must(os.WriteFile(filepath.Join(*gallery, name+".png"), picture, 0o600))
}
