package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"reins/internal/standin"
)

// Each answer here costs 220 tokens: 110 for the worker, and 110 for the judge.

func TestAMembersFloodGetsOneNoticeAndHarmsNobodyElse(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	out := s.chat(strings.Repeat("@reins hi\n", 20), "--room", "study", "--as", "a") + s.chat(strings.Repeat("hi\n", 60), "--as", "a")
	s.equal("answers", strings.Count(out, "re: hi"), 30)
	s.equal("notices", strings.Count(out, "It resets at"), 1)
	s.equal("another member", s.as("b", "hi"), "reins: @b re: hi\n")
	s.exec(`UPDATE tallies SET ends_at = 1`)
	s.equal("an hour later", s.as("a", "hi"), "reins: @a re: hi\n")
}

func TestAChatGetsHalfTheDayAndTheOwnerKeepsAReserve(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.configure("[limits]\ndaily_tokens = 2200")
	flood := func(room string) (answers int, out string) {
		out = s.chat(strings.Repeat("@reins hi\n", 8), "--room", room, "--as", room)
		return strings.Count(out, "re: hi"), out
	}
	answers, out := flood("one")
	s.equal("the first room", []int{answers, strings.Count(out, "This chat has used up")}, []int{5, 1})
	answers, out = flood("two")
	s.equal("the second room", []int{answers, strings.Count(out, "Today's budget is used up")}, []int{4, 1})

	s.contains("the owner", s.chat("mine\nmore\nstatus"), "`terminal:room/one` has spent most", "Most of today's budget is spent",
		"re: mine", "used up. It resets at 00:00. To raise it for today, say `budget 4400`", "2,200 of 2,200 tokens")
	s.contains("a raise", s.chat("budget 4400"), "2,200 of 4,400")
	answers, _ = flood("one")
	s.equal("the first room after it", answers, 5)
}

func TestOnlyAChatWhoseBudgetBindsIsWarnedOf(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.configure("[limits]\nchat_daily_tokens = 200")
	s.withoutSlack()
	s.equal("the owner's own DM", s.chat("hi"), "reins: re: hi\n")
	s.as("a", "hi")
	s.contains("a room", s.chat(""), "say `budget terminal:room/study 400`")
}

func TestMoneyAndAMembersTokensAreCapped(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.configure("[limits]\nmember_daily_tokens = 400")
	out := s.chat(strings.Repeat("你好\n", 4), "--as", "a")
	s.equal("a member", out, "reins: re: 你好\nreins: re: 你好\nreins: 你今天的额度用完了，00:00 恢复。\n")

	s.configure("[limits]\ndaily_cost = 1\ncurrency = '¥'")
	s.editSettings("[judge]", "input_price = 5000\noutput_price = 10000\n[judge]")
	s.contains("the owner", s.chat("one\ntwo\nbudget ¥3\nthree"), "re: one", "say `budget ¥2.00`", "¥1.20 of ¥3.00", "re: three")
}

func TestALongTaskStopsWhenItsBudgetDoes(t *testing.T) {
	s := newSite(t, func(a ask) say {
		return say{Uses: []use{{Tool: "write_file", Args: fmt.Sprintf(`{"path":"%d.md","content":"x"}`, len(a.Messages))}}}
	}, standin.Passes)
	s.configure("[limits]\nmember_daily_tokens = 200")
	s.contains("the reply", s.as("a", "go on"), "used up your budget", "Saved a file `2.md`", "Saved a file `4.md`")
	s.equal("calls to the model", len(s.model.Asks(standin.WorkerName, 2)), 2)
}

func TestAnEmptyBalanceIsOneNoticeForTheGroupAndOneForTheOwner(t *testing.T) {
	s := newSite(t, func(ask) say { return say{Status: http.StatusTooManyRequests, Text: "balance exhausted: account 991"} }, standin.Passes)
	s.run()
	for i := range 8 {
		s.tell("C1", fmt.Sprint("U", i), "", standin.Mention+" hello")
	}
	s.equal("the posts", len(s.settled()), 2)
	s.contains("the group", s.postsIn("C1", 2), "I can't get an answer from the model")
	s.lacks("the group", s.postsIn("C1", 2), "991", "429")
	s.contains("the owner", s.postsIn("D0OWNER", 2), "out of credit")
	s.equal("calls to the model", len(s.model.Asks(standin.WorkerName, 8)), 8)
}

func TestTheSameResultThreeTimesEndsTheAttempt(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/search":
			_, _ = fmt.Fprint(w, `{"results":[]}`)
		case "/first":
			_, _ = fmt.Fprint(w, "The meeting is on Friday.")
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(web.Close)
	fails := fetches(web.URL + "/second")
	for name, c := range map[string]struct {
		script standin.Script
		asks   int
		want   []string
	}{
		"a failure": {standin.InTurn(fails), 3, []string{"the site gave an error (3 times)"}},
		"no results": {standin.InTurn(say{Uses: []use{{Tool: "web_search", Args: `{"query":"x"}`}}}), 3,
			[]string{"Searched the web: nothing found (3 times)"}},
		"with something found": {standin.InTurn(fetches(web.URL+"/first"), fails, fails, fails, say{Text: "It is on Friday; the hour is missing."}), 5,
			[]string{"reins: It is on Friday; the hour is missing.", "Read a page", "(3 times)"}},
		"a model that goes on": {standin.InTurn(fetches(web.URL+"/first"), fails), 5, []string{"reins: I got the same result"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, c.script, standin.Passes)
			s.configure(fmt.Sprintf("[egress]\nallow = [%q]\n[search]\nprovider = 'searxng'\nbase_url = %q", web.Listener.Addr(), web.URL))
			s.contains("the reply", s.chat(fmt.Sprintf("when? %s/first %[1]s/second", web.URL)), append(c.want, "the same result three times", "`retry 1`")...)
			s.equal("calls to the model", len(s.model.Asks(standin.WorkerName, c.asks)), c.asks)
			s.equal("the task", s.trail(1).Status, "failed")
		})
	}
}

func TestABudgetSetInAGroupSaysWhoseItIs(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.contains("the room", s.chat("@reins budget 8m\n@reins 预算 本群 300万\n@reins budget", "--room", "study"), "for all chats together", "0 of 3,000,000")
	s.contains("the day", s.chat("budget"), "0 of 8,000,000")
}
