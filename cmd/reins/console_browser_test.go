package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"reins/internal/standin"
)

// browser is a tab of a headless Chromium.
type browser struct {
	*site
	ctx context.Context
}

func (s *site) openBrowser() browser {
	program, err := exec.LookPath("chromium")
	standin.NeedProgram(s, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.Flag("lang", "en-US"),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, quit := chromedp.NewExecAllocator(s.Context(), options...)
	s.Cleanup(quit)
	ctx, closeTab := chromedp.NewContext(ctx)
	s.Cleanup(closeTab)
	s.must(chromedp.Do(ctx)) // the browser lives as long as the context of its first use
	return browser{s, ctx}
}

type gesture = chromedp.Action[chromedp.Void]

func (b browser) do(actions ...gesture) {
	b.Helper()
	for i, action := range actions {
		ctx, cancel := context.WithTimeout(b.ctx, 20*time.Second)
		err := chromedp.Do(ctx, action)
		if cancel(); err != nil {
			page, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.body.innerText`))
			b.Fatalf("gesture %d: %v, on the page:\n%s", i+1, err, page)
		}
	}
}

func (b browser) holds(condition string) bool {
	b.Helper()
	met, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](condition))
	b.must(err)
	return met
}

// holding finds an element by its tag and some of its words.
func holding(tag, words string) string { return fmt.Sprintf(`//%s[contains(., %q)]`, tag, words) }

func sees(tag, words string) gesture { return chromedp.WaitVisible(holding(tag, words)) }

func clicks(tag, words string) gesture { return chromedp.Click(holding(tag, words)) }

func TestInABrowserTheOwnerLogsInChatsWatchesATimelineAndApprovesARule(t *testing.T) {
	const markup = `<img src=x onerror="document.title='run'"><b>bold</b>`
	judging := make(chan struct{})
	s := newSite(t, byNight(cutsACorner(inEnglish), func(brief) string { return "{}" }), standin.Passes)
	b := s.openBrowser()
	rule := s.proposeARule("study")
	s.model.Rescript(cutsACorner(inEnglish), func(a ask) say {
		if strings.Contains(a.Body, "I also set") {
			return a.After(judging, standin.Passes(a))
		}
		return standin.Passes(a)
	})

	b.do(chromedp.Navigate(s.loginLink(s.run())), sees("h1", "Overview"), clicks("a", "Chat room"),
		chromedp.SendKeys(chromedp.CSS("textarea"), twoJobs(inEnglish)+kb.Enter), sees("span", "Working"), clicks("a", "Task "),
		sees(`mark[@class="bad"]`, "I also set a reminder"), sees(`mark[@class="good"]`, "I saved the plan"), sees("span", "Being checked"),
		clicks("summary", "What the model was told"))
	close(judging)
	b.do(sees("h2", "Delivered"), sees("details[@open]", "What the model was told"))

	s.model.Rescript(echoes, standin.Passes)
	b.do(clicks("a", "Chat room"), sees("p", "I saved the plan"), chromedp.SendKeys(chromedp.CSS("textarea"), markup+kb.Enter),
		sees("p", "re: <img src=x"))
	s.equal("tags made of chat text", b.holds(`document.querySelector("main img, main b") !== null`), false)

	b.do(clicks("a", "Overview"), chromedp.Focus(holding("a", "0 working")))
	s.model.Rescript(ask.Hang, standin.Passes)
	s.mention("take your time")
	b.do(sees("a", "1 working"))
	s.equal("the focus after a redrawing", b.holds(`document.activeElement.matches("a[href='/tasks?show=open']")`), true)

	b.do(chromedp.EmulateViewport(390, 760), chromedp.Focus(holding("a", "Decisions")), chromedp.KeyEvent(kb.Tab))
	s.equal("the menu's next link is in sight on a phone", b.holds(`document.activeElement.getBoundingClientRect().right < 0.9 * innerWidth`), true)

	b.do(clicks("a", "Decisions"), sees("h1", "Decisions"), chromedp.Focus(holding("button", "Approve")), chromedp.KeyEvent(kb.Enter), sees("p", "Rule "+rule+" is in force"))
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool](`document.activeElement.matches(".notice")`))
	s.must(err)
	b.do(clicks("a", "中文"), sees("p", "没有要你定的事"))
	rules, _ := s.reins("", "rules", "list")
	s.contains("the rules", rules, "Call the tool before you say")
}
