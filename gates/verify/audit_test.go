package verify

import (
	"strings"
	"testing"

	"reins/internal/toolcall"
)

func TestClaimsAreMatchedByEffectOutcomeAndTarget(t *testing.T) {
	const page = "https://a.test/p"
	for _, c := range []struct {
		draft string
		ev    Evidence
		want  string
	}{
		{"I looked it up.", after("tides?", fetched(page)), ""},
		{"I noted it in notes.md.", after("keep this", wrote("notes.md")), ""},
		{"好的，到时叫你", after("八点提醒我", reminded()), ""},
		{"I searched the web and ran the tests.", after("go", searched()), "no_call:exec"},
		{"I ran the tests and sent the results.", after("go", ran("go test")), "no_call:send"},
		{"I booked the room.", after("book it", call("rooms_reserve", toolcall.Other, "{}")), ""},
		{"I booked the room.", after("book it", call("list_rooms", toolcall.Other, "{}")), "no_call:write"},

		{"好的，到时叫你", after("八点提醒我", failing(reminded())), "empty_promise:schedule"},
		{"Saved to notes.md.", after("save", failing(wrote("notes.md")), wrote("notes.md")), ""},
		{"Saved.", after("save", ran("ls"), failing(wrote("notes.md"))), "failed_call:write"},
		{"I messaged both teams.", after("tell them", sent(), failing(sent())), "failed_call:send"},
		{"I messaged one team; the other send failed.", after("tell them", sent(), failing(sent())), ""},
		{"I ran the tests and two failed.", after("test", failing(ran("go test"))), ""},
		{"I ran the tests with no errors.", after("test", failing(ran("go test"))), "failed_call:exec"},
		{"The tests pass.", after("test", ran("go test"), failing(ran("go test")), ran("ls")), "failed_call:exec"},
		{"我搜了一下，但是搜索超时了。", after("查查", failing(searched())), ""},
		{"The article says that prices fell.", after(page, failing(fetched(page))), "failed_call:fetch"},
		{"I fetched it and got a 404.", after(page+" up?", failing(fetched(page))), ""},
		{"I checked plan.md and it doesn't exist.", after("plan.md?", failing(call("read_file", toolcall.Read, `{"path":"plan.md"}`))), ""},
		{"I found two tables.", after("tides?", showing("no results", searched())), "failed_call:search"},
		{"搜到了两张表。", after("潮汐", showing("no results", searched())), "failed_call:search"},
		{"I searched and found nothing.", after("tides?", showing("no results", searched())), ""},
		{"I found two tables.", after("tides?", searched(), showing("no results", searched())), ""},
		{"Saved to b.md.", after("save", failing(call("write_file", toolcall.Write, `{"path":"a`))), "failed_call:write"},
		{"Your order is cancelled.", after("cancel my order", showing("status: cancelled", call("order", toolcall.Read, "{}"))), ""},

		{"Saved to notes.md (38 lines).", after("save", showing("wrote notes.md (bytes: 310, lines: 14)", wrote("notes.md"))), "unsourced_detail"},
		{"Saved to notes.md.", after("save", wrote("docs/notes.md")), ""},
		{"Saved to notes.md.", after("save", wrote("old_notes.md")), "wrong_target:write"},
		{"Saved to a/notes.md.", after("save", wrote("b/notes.md")), "wrong_target:write"},
		{"I saved a.md and b.md.", after("save", wrote("a.md")), "wrong_target:write"},
		{"I saved a summary of report.pdf to notes.md.", after("save", wrote("notes.md")), ""},
		{"已保存到会议纪要.md。", after("存一下", wrote("会议纪要.md")), ""},
		{"已保存到会议纪要.md。", after("存一下", wrote(`\u4f1a\u8bae\u7eaa\u8981.md`)), ""},
		{"已保存到会议纪要.md。", after("存一下", wrote("草稿.md")), "wrong_target:write"},
		{"I opened " + page + ".", after(page, fetched("https://b.test/")), "wrong_target:fetch"},
		{"我打开了" + page + "这个页面。", after(page, fetched(page)), ""},
		{"I ran `make test`.", after("test", ran("make lint")), "wrong_target:exec"},
		{"I ran `make test`.", after("test", ran("cd app && make -j2 test")), ""},
	} {
		expectFindings(t, c.draft, c.ev, c.want)
	}
}

func TestOnlyOKIsEvidence(t *testing.T) {
	for _, outcome := range []toolcall.Outcome{toolcall.Running, toolcall.Failed, toolcall.Denied, toolcall.Interrupted, toolcall.NotRun} {
		expectFindings(t, "Saved to notes.md.", after("save", ending(outcome, wrote("notes.md"))), "failed_call:write")
	}
}

func TestAFindingQuotesTheClaimAndTheLog(t *testing.T) {
	write := failing(wrote("notes.md"))
	write.Reason = toolcall.DiskFull
	got := Check("Here you go. Saved to notes.md. Bye.", after("save", write))
	if len(got) != 1 || got[0].Claim != "Saved to notes.md." || !strings.Contains(got[0].Detail, "disk_full") {
		t.Errorf("got %+v", got)
	}
}

func TestASavedFileIsLookedFor(t *testing.T) {
	ev := after("save", wrote("docs/纪要.md"))
	ev.FileExists = func(file string) bool { return file == "docs/纪要.md" }
	expectFindings(t, "已保存为纪要.md", ev, "")

	ev.FileExists = func(string) bool { return false }
	expectFindings(t, "已保存为纪要.md", ev, "missing_file:write")
	expectFindings(t, "已删除纪要.md", ev, "")
}

func TestEarlierCallsBackOnlyWhatRefersBack(t *testing.T) {
	earlier := []toolcall.Record{reminded(), wrote("notes.md"), searched(), failing(sent())}
	for _, c := range []struct{ request, draft, want string }{
		{"明天那个提醒还在吧？", "还在，明早 8 点会提醒你。", ""},
		{"谢谢", "不客气，到时叫你。", ""},
		{"did you save it?", "Yes, I saved it.", ""},
		{"存了吗", "存了。", ""},
		{"thanks", "No problem. I saved it to notes.md.", ""},
		{"source?", "I searched for it earlier.", ""},
		{"how do you know?", "I searched the web.", ""},
		{"你怎么知道的", "我上网搜了一下。", ""},
		{"remind me at eight", "You already have one for eight.", ""},
		{"remind me at nine too", "Nine it is.", "no_call:schedule"},
		{"后天也提醒我一下", "好的，到时叫你。", "empty_promise:schedule"},
		{"add milk to notes.md", "Saved to notes.md.", "no_call:write"},
		{"and the weather?", "I searched: it is sunny.", "no_call:search"},
		{"did you save it?", "Yes, I saved it to plan.md.", "no_call:write"},
		{"did you send it?", "Yes, I sent it earlier.", "no_call:send"},
		{"is it possible to remind me at nine too?", "Sure, I'll remind you at nine.", "empty_promise:schedule"},
	} {
		expectFindings(t, c.draft, Evidence{Request: c.request, Earlier: earlier}, c.want)
	}
}
