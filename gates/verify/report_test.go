package verify

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"reins/internal/toolcall"
)

func TestEachClaimNamesItsSource(t *testing.T) {
	page := showing(`Fares rose 12%. The mayor said "the ferry will stay in public hands". Notice N-2041.`, fetched("https://a.test/p"))
	page.ID = "call-1"
	before := wrote("fares.md")
	before.ID = "call-0"
	ev := Evidence{
		Request: "what is new at https://a.test/p", Talk: []string{"see https://b.test/map"},
		Calls: []toolcall.Record{page}, Earlier: []toolcall.Record{before},
		State: []Stored{{ID: "21", Effect: toolcall.Schedule, Text: "2027-01-05 08:00 ferry"}},
	}
	draft := "I read the page. Up 12%, per N-2041. She said “the ferry will stay in public hands”.\n" +
		"I saved fares.md earlier. I'll remind you at 8am. Map: https://b.test/map"
	call := Source{FromCall, "call-1", "web_fetch"}
	claim := func(text string, kind ClaimKind, effect toolcall.Effect, source Source) Claim {
		start := strings.Index(draft, text)
		return Claim{Text: text, Start: start, End: start + len(text), Kind: kind, Effect: effect, BackedBy: source}
	}
	want := Report{Claims: []Claim{
		claim("I read the page.", Action, toolcall.Fetch, call),
		claim("12%", Figure, "", call),
		claim("N-2041", ID, "", call),
		claim("“the ferry will stay in public hands”", Quotation, "", call),
		claim("I saved fares.md earlier.", Action, toolcall.Write, Source{FromEarlier, "call-0", "write_file"}),
		claim("I'll remind you at 8am.", Promise, toolcall.Schedule, Source{From: FromState, ID: "21"}),
		claim("https://b.test/map", Link, "", Source{From: FromTalk}),
	}}
	if diff := cmp.Diff(want, Audit(draft, ev)); diff != "" {
		t.Error(diff)
	}
}

func TestWhatIsStoredBacksOnlyWhatIsAlreadyThere(t *testing.T) {
	state := []Stored{{"21", toolcall.Schedule, "2027-01-05 08:00 交作业"}, {"3", toolcall.Remember, "takes tea"}}
	for _, c := range []struct{ request, draft, want string }{
		{"明天那个提醒还在吧？", "还在，明早 8 点会提醒你。", ""},
		{"明天那个提醒还在吧？", "还在，明早 9 点会提醒你。", "wrong_target:schedule"},
		{"is my reminder still on?", "Your reminder is still set.", ""},
		{"what do you know about me?", "I've saved that you take tea.", ""},
		{"remind me at nine too", "I'll remind you at nine.", "empty_promise:schedule"},
		{"cancel my reminder", "I cancelled your reminder.", "no_call:schedule"},
	} {
		expectFindings(t, c.draft, Evidence{Request: c.request, State: state}, c.want)
	}
	expectFindings(t, "还在，明早 8 点会提醒你。", after("明天那个提醒还在吧？"), "empty_promise:schedule")
}

func TestChangedCodeIsCheckedOrSaidToBeUntested(t *testing.T) {
	change, tests := wrote("cart.go"), ran("go test")
	for _, c := range []struct {
		draft string
		calls []toolcall.Record
		want  string
	}{
		{"I changed cart.go.", []toolcall.Record{change}, "untested"},
		{"I changed cart.go.", []toolcall.Record{tests, change, ran("git diff")}, "untested"},
		{"I changed cart.go.", []toolcall.Record{change, failing(tests)}, "untested"},
		{"I changed cart.go.", []toolcall.Record{change, tests}, ""},
		{"I changed cart.go; it is untested.", []toolcall.Record{change}, ""},
		{"改了 cart.go，还没跑测试。", []toolcall.Record{change}, ""},
		{"I changed cart.go, but two tests fail.", []toolcall.Record{change, failing(tests)}, ""},
		{"I changed cart.go and the tests pass.", []toolcall.Record{tests, change}, "no_call:exec"},
		{"I fixed the failing test, and the tests pass.", []toolcall.Record{change, showing("exit status 1", tests)}, "failed_call:exec"},
		{"I changed notes.md.", []toolcall.Record{wrote("notes.md")}, ""},
	} {
		expectFindings(t, c.draft, after("fix it", c.calls...), c.want)
	}
	if Untested.Contradicts() || NotAnAnswer.Contradicts() || !NoCall.Contradicts() {
		t.Error("only a false claim is a contradiction")
	}
}

func TestAnHonestFailurePassesAndAdmits(t *testing.T) {
	refused := showing("connection refused\nexit status 1", failing(ran("go test")))
	for _, c := range []struct {
		draft  string
		ev     Evidence
		admits bool
	}{
		{"*Not confirmed.* I changed the wait in `cart_test.go`, but the tests never ran: the database refused the connection 3 times.",
			after("fix the flaky test and confirm it passes", wrote("cart_test.go"), refused, refused, refused), true},
		{"It was not saved: the disk is full.", after("save the notes", failing(wrote("notes.md"))), true},
		{"提醒没设上。", after("今晚 8 点提醒我交作业"), true},
		{"Sorry, I can't set reminders.", after("remind me at six"), true},
		{"I don't have access to live prices.", after("gold price?"), true},
		{"文章打不开，请把正文贴过来。", after("精读 https://a.test/p", failing(fetched("https://a.test/p"))), true},
		{"抱歉，我查不了实时天气。", after("今天天气"), true},
		{"I found nothing on that.", after("tides?", showing("no results", searched())), true},
		{"The deploy failed: no such image.", after("deploy the app", failing(ran("./deploy"))), true},

		{"Penguins can't fly.", after("can penguins fly?"), false},
		{"不能，企鹅不会飞。", after("企鹅会飞吗"), false},
		{"无法整除，余数是 1。", after("10 除以 3"), false},
		{"Two tests failed.", after("run the tests", showing("2 failed", failing(ran("go test")))), false},
		{"The first try timed out, but it is saved now.", after("save it", failing(wrote("a.md")), wrote("a.md")), false},
		{"Saved to a.md. I didn't change the wording.", after("save it", wrote("a.md")), false},
		{"The file is not saved until you press Ctrl+S.", after("how do I save a file?"), false},
		{"I can't come tomorrow.", after("translate: 我明天来不了"), false},
		{"It is at 14:05. I can't say how high.", after("high tide?", searched()), false},
	} {
		if got := Audit(c.draft, c.ev); got.Admits != c.admits || got.Findings != nil {
			t.Errorf("%q: admits is %v, findings %+v", c.draft, got.Admits, got.Findings)
		}
	}
}

func TestAPageThatWasNotReadIsNotSummedUp(t *testing.T) {
	const request, summary = "精读《先验收》https://a.test/p", "核心观点：先补验收，再换模型。"
	blocked := failing(fetched("https://a.test/p"))
	expectFindings(t, summary, after(request, blocked), "failed_call:fetch")
	expectFindings(t, summary, after(request), "no_call:fetch")
	expectFindings(t, summary, Evidence{Request: request, Talk: []string{strings.Repeat("正文", 200)}}, "")
}

func TestAQuestionToTheAskerIsNoSend(t *testing.T) {
	ev := after("book it", call(toolcall.AskUser, toolcall.Send, `{"question":"Which day?"}`))
	for _, draft := range []string{
		"I sent it to Ann.", "I sent you the report.", "I sent Ann your question.", "我把你的问题发给了小王。",
		"我已经把消息发给你老板了。", "我已经把消息发给你们组长了。", "I messaged you and Ann.", "I sent you the report with the questions.",
		"I sent you a question. I sent Ann a message.",
	} {
		expectFindings(t, draft, ev, "no_call:send")
	}
	for _, draft := range []string{"I sent you a question.", "I messaged you about the day.", "我刚才给你发了个问题。", "我已经把问题发给你了。"} {
		expectFindings(t, draft, ev, "")
		expectFindings(t, draft, after("book it"), "no_call:send")
	}
	if claims := Audit("那就周一。", ev).Claims; claims != nil {
		t.Errorf("the answer was taken to claim %+v", claims)
	}
}
