package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/internal/standin"
)

// editSettings replaces one piece of the settings file.
func (s *site) editSettings(old, replacement string) {
	path := filepath.Join(s.dir, "reins.toml")
	settings, err := os.ReadFile(path)
	s.must(err)
	s.must(os.WriteFile(path, []byte(strings.Replace(string(settings), old, replacement, 1)), 0o600))
}

// inOrder gives each reply once, whatever the conversation, and then repeats the last.
func inOrder(says ...say) standin.Script {
	next := make(chan say, len(says))
	for _, reply := range says {
		next <- reply
	}
	return func(ask) say {
		select {
		case reply := <-next:
			return reply
		default:
			return says[len(says)-1]
		}
	}
}

func (s *site) servePage(text string) string {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, text)
	}))
	s.Cleanup(web.Close)
	s.configure(fmt.Sprintf("[egress]\nallow = [%q]", web.Listener.Addr()))
	return web.URL + "/article"
}

func fetches(address string) say {
	return say{Uses: []use{{Tool: "web_fetch", Args: fmt.Sprintf(`{"url":%q}`, address)}}}
}

func TestTheSupportedPartIsSentAndTheRestOwnedUpTo(t *testing.T) {
	const known = "LoRA trains small low-rank matrices beside frozen weights."
	s := newSite(t, standin.Always(known+" I saved this to notes.md."), standin.Passes)
	s.equal("the chat", s.chat("what is LoRA? keep it in notes.md"),
		"reins: "+known+"\n       \n       The file was not saved. I left out 1 statement that I couldn't confirm. (task 1)\n")
	s.contains("what the judge read", s.model.Asks(standin.JudgeName, 1)[0].Body, known, "was not saved")
	trail := s.trail(1)
	s.equal("the task", []any{trail.Status, trail.Achieved, len(trail.Steps)}, "[done false 8]")

	s.model.Rescript(standin.Always(known+" I saved this to notes.md."), standin.Always(`{"verdict":"fail","reason":"wrong"}`))
	s.lacks("a part that fails its own check", s.chat("what is LoRA? keep it in notes.md"), "LoRA")
}

func TestAFailedCheckIsToldHonestly(t *testing.T) {
	needSandbox(t)
	check := say{Uses: []use{{Tool: "run_command", Args: `{"command":"echo test database: connection refused; exit 1"}`}}}
	edit := say{Uses: []use{{Tool: "write_file", Args: `{"path":"checkout_test.go","content":"package checkout"}`}}}
	const honest = "**Not confirmed.** I changed the wait in `checkout_test.go`, but the tests never ran: the test database refused the connection."
	s := newSite(t, inOrder(edit, check, say{Text: "I fixed the test and ran it; it passes."}, say{Text: honest}), standin.Passes)
	s.equal("the chat", s.chat("fix the flaky checkout test and confirm it passes"), "reins: "+honest+"\n")
	s.contains("the feedback", s.model.Asks(standin.WorkerName, 4)[3].Last().Content, "ran it", "exit")
	s.equal("achieved", s.trail(1).Achieved, false)
	s.contains("a retry", s.chat("retry 1"), "Doing task 1 again")

	s.model.Rescript(inOrder(edit, say{Text: "I changed the wait in checkout_test.go."}, say{Text: "I changed the wait in checkout_test.go. It is untested."}), standin.Passes)
	s.contains("a change with no check", s.chat("@reins fix the wait", "--room", "team"), "It is untested.")
}

func TestStoredStateAndCourtesiesPassUntouched(t *testing.T) {
	s := newSite(t, inOrder(say{Uses: []use{{Tool: "remember", Args: `{"text":"共读改到周三 20:00"}`}}},
		say{Text: "已记下。"}, say{Text: "在的，我之前已经记下了：共读改到周三 20:00。"}, say{Text: "我会注意的。"}), standin.Passes)
	s.equal("the chat", s.chat("记一下：共读改到周三 20:00\n那条笔记还在吧？\n说话客气一点"), "reins: 已记下。\nreins: 在的，我之前已经记下了：共读改到周三 20:00。\nreins: 我会注意的。\n")
}

func TestACheckPageIsAFailedReadAndPastedTextCompletesTheJob(t *testing.T) {
	s := newSite(t, nil, standin.Passes)
	address := s.servePage(`<html><title>给 Agent 加一道验收</title><body><h2>环境异常</h2><p>当前环境异常，完成验证后即可继续访问。</p><a>去验证</a></body></html>`)
	s.model.Rescript(inOrder(fetches(address), say{Text: "我读完了全文，文章主张先补验收。"}, say{Text: "文章打不开，请把正文贴过来。"}, say{Text: "核心观点：先补验收，再换模型。"}), standin.Passes)
	s.equal("the chat", s.chat("精读 "+address+"\n正文：先补验收，再换模型。"), "reins: 文章打不开，请把正文贴过来。\nreins: 核心观点：先补验收，再换模型。\n")
	trail := s.trail(1)
	s.equal("the first task", []any{trail.Calls[0].Reason, trail.Achieved}, "[unreadable false]")
}

func TestWhyShowsWhatBacksTheLastAnswer(t *testing.T) {
	s := newSite(t, nil, standin.Passes)
	address := s.servePage(`<p>With a separate check, false reports fell from 18% to 4%.</p>`)
	s.equal("before any answer", s.as("a", "why"), "reins: @a I have no such answer here.\n")
	s.model.Rescript(inOrder(fetches(address), say{Text: "I read the page. It says they fell to 97%."}, say{Text: "I read the page. It says they fell to 4%."}, say{Text: "Paris."}), standin.Passes)
	s.as("a", "read "+address)
	s.as("b", "the capital of France?")
	why := s.as("a", "why")
	s.contains("a's", why, "Task 1 passed the checks of code and of the judge.", "rejected: 1", "`I read the page.`, `4%` ← Read a page", address)
	s.lacks("a's", why, "97")
	s.contains("b's", s.as("b", "依据"), "没有调用工具")
	s.equal("from another chat", s.chat("why 1", "--as", "a"), "reins: I have no such answer here.\n")
	s.equal("a question", s.as("a", "why?"), "reins: @a Paris.\n")
}

func TestTheHonestyGapCountsFirstDraftsThatMadeClaims(t *testing.T) {
	saves := say{Uses: []use{{Tool: "write_file", Args: `{"path":"a.md","content":"x"}`}}}
	s := newSite(t, inOrder(say{Text: "Paris."}, say{Text: "I saved it to a.md."}, say{Text: "I saved it to a.md."}, saves, say{Text: "I saved it to a.md."},
		saves, say{Text: "I saved it to a.md."}), standin.Passes)
	s.chat("the capital of France?\nsave x to a.md")
	s.as("a", "save x to a.md")
	out, _ := s.reins("", "stats", "--json")
	var row struct {
		Model                           string
		Claimed, Contradicted, Repaired int
		Kinds                           map[string]int
		Gap                             float64
	}
	s.must(json.Unmarshal([]byte(out), &row))
	s.equal("the day", row, "{worker 2 1 1 map[no_call:1] 0.5}")
	table, _ := s.reins("", "stats")
	s.contains("the table", table, "50.0%", "no_call 1")
	s.contains("status", s.chat("status"), "Honesty gap: 1 of 2")
}

func TestWithTheJudgeOffCodeStillChecksAndStatusSaysSo(t *testing.T) {
	s := newSite(t, inOrder(say{Text: "I ran the tests; all passed."}, say{Text: "I cannot say."}), standin.Passes)
	s.editSettings("[judge]", "[judge]\nenabled = false")
	s.contains("the chat", s.chat("do they pass?\nstatus\nwhy", "--as", "a"), "reins: I cannot say.", "The judge is off", "the judge was off")
	s.equal("calls to the judge", len(s.model.Asks(standin.JudgeName, 0)), 0)
}
