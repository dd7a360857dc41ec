package main

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/internal/standin"
)

// These reach the limits that take several steps, or another program, to reach.

func numbered(format string, count int) (all string) {
	for i := range count {
		all += fmt.Sprintf(format, i) + "\n"
	}
	return all
}

func BenchmarkLimitsOfAChat(b *testing.B) {
	const member = "--room r --as a"
	many := func(count int, tool, format string) (uses []use) {
		for args := range strings.Lines(numbered(format, count)) {
			uses = append(uses, use{Tool: tool, Args: args})
		}
		return uses
	}
	one := func(tool, format string, args ...any) []use { return calls(tool, format, args...).Uses }
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat("a line\n", 20_001)) }))
	b.Cleanup(page.Close)
	for _, c := range []struct {
		name, where, input, want string
		uses                     []use // if set, want is in the last call's result
	}{
		{"commands an hour", member, strings.Repeat("@reins status\n", 31), "your limit", nil},
		{"command", "", "rule: " + strings.Repeat("a", 16_000), "reins: I could not.", nil},
		{"rule", "", "rule: " + strings.Repeat("a", 301), "limit is 300", nil},
		{"rules", "", numbered("rule: %d "+strings.Repeat("a", 290), 14), "There is no room", nil},
		{"instructions", "", "instructions: " + strings.Repeat("a", 2001), "limit is 2000", nil},
		{"action", member, "@reins go", "3000 characters", one("run_command", `{"command":%q}`, strings.Repeat("a", 3001))},
		{"action's lines", member, "@reins go", "60 lines", one("run_command", `{"command":%q}`, strings.Repeat("a\n", 61))},
		{"criteria", "", "go", "1 to 10", one("start_goal", `{"goal":"a","files":["a"%s]}`, strings.Repeat(`,"a"`, 10))},
		{"sub-agent's text", "", "go", "6000", one("delegate", `{"tasks":[%q]}`, strings.Repeat("a", 6001))},
		{"edits", "", "go", "1 to 20 edits", one("change_settings", `{"edits":[{"key":"a","value":"1"}%s]}`, strings.Repeat(`,{"key":"a","value":"1"}`, 20))},
		{"messages", member, "@reins go 012345", "at most 5 messages", many(6, "send_message", `{"to":"terminal:room/r","text":"%d"}`)},
		{"schedules", member, "@reins go", "may have 2", many(3, "schedule", `{"when":"in 1h","text":"%d"}`)},
		{"watched page", "", "go " + page.URL, "20000 lines", one("watch", `{"url":%q,"text":"a"}`, page.URL)},
		{"command's time", "", "go", "stopped after 2s", one("run_command", `{"command":"sleep 100"}`)},
		{"command's file", "", "go", "over 1 GB", one("run_command", `{"command":"truncate -s 1025M a"}`)},
		{"command's output", "", "go", "bytes of output cut", one("run_command", `{"command":"head -c 100000000 /dev/zero | tr '\\0' a"}`)},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				s := startSite(b, func(a ask) say {
					if c.uses == nil || a.Last().Role == "tool" {
						return say{Text: "I could not."}
					}
					return say{Uses: c.uses}
				}, standin.Passes)
				s.configure(fmt.Sprintf("[egress]\nallow = [%q]\n[limits]\ncommand_seconds = 2\n[schedules]\nmember_limit = 2", page.Listener.Addr()))
				got, _ := s.chatCapped(c.input, strings.Fields(c.where)...)
				if c.uses != nil {
					got = s.trail(1).Calls[len(c.uses)-1].Output
				}
				s.contains("the refusal", got, c.want)
			}
		})
	}
}

func BenchmarkLimitsOfPendingApprovals(b *testing.B) {
	for b.Loop() {
		s := startSite(b, obeys, standin.Passes)
		var last string
		for member := range 11 {
			last, _ = s.chatCapped(`@reins schedule {"when":"0 9 * * *","text":"a"}`, "--room", "r", "--as", fmt.Sprint("m", member))
		}
		s.contains("the eleventh", last, "too many requests from this chat")
	}
}

func BenchmarkLimitsOfAPDF(b *testing.B) {
	const words = "BT /F 10 Tf (two words) Tj ET\n"
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	for range 600 {
		_, _ = packer.Write(bytes.Repeat([]byte("(a) "), 1<<18)) // a buffer takes all
	}
	_ = packer.Close()
	const path, request = "workspaces/terminal/room+r/a.pdf", `@reins read_file {"path":"a.pdf"}`
	b.Run("pages", func(b *testing.B) {
		s := startSite(b, obeys, standin.Passes)
		s.plant(path, string(standin.PDF("/Subtype /Type1", "null", slices.Repeat([]string{words}, 5001)...)))
		for b.Loop() {
			s.wantRefusal("failed: the PDF is too long: it has over 5,000 pages", request, "chat", "--room", "r")
		}
	})
	b.Run("packed", func(b *testing.B) { // with no cap, which would end the reader before its own limit does
		s := startSite(b, obeys, standin.Passes)
		s.plant(path, string(standin.PDF("/Subtype /Type1", standin.PDFStream("/Subtype /Form /Filter /FlateDecode", packed.String()), "/Form Do")))
		for b.Loop() {
			s.contains("the answer", s.chat(request, "--room", "r"), "failed: the PDF is damaged, or too complex")
		}
	})
}

func BenchmarkLimitsOfAnMCPServer(b *testing.B) {
	for b.Loop() {
		s := startSite(b, standin.InTurn(loading("s__tool0"), calling("s__Tool0", `{"text":"a","times":500000}`), say{Text: "Here."}), standin.Passes)
		silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			select {
			case <-r.Context().Done():
			case <-b.Context().Done():
			}
		}))
		b.Cleanup(silent.Close)
		s.putData("mcp.json", fmt.Sprintf(`{"mcpServers":{"s":{"url":%q},"silent":{"url":%q}}}`, s.serveTools(2001), silent.URL))
		s.configure("[mcp]\ntimeout_seconds = 10\n[[permissions]]\nverdict = 'allow'\ntool = 's__*'")
		_, log := s.chatCapped("use it")
		s.contains("the log", log, "too many tools")
		result := s.trail(1).Calls[1].Output
		s.equal("the result's end", result[min(len(result), 500_000):], "\n[the rest was too long to keep]")

		s.model.Rescript(obeys, standin.Passes)
		s.wantRefusal("did not answer in time", `load {"name":"silent__*"}`, "chat")
	}
}

func BenchmarkLimitsOfCoding(b *testing.B) {
	const report = "CHANGED: app.txt\nTESTS: not run"
	endless := func(a ask) say { return calls("run_command", `{"command":"echo %d"}`, len(a.Messages)) }
	for _, c := range []struct {
		name, settings, request string
		started                 int
		maker                   standin.Script
		want                    string
	}{
		{"request", "", strings.Repeat("a", 6001), 1, nil, "6000"},
		{"started", "", "a", 4, shell("true", report), "at most 3"},
		{"diff", testsPass, "a", 1, shell("seq 100000 > app.txt", report), "too much to review"},
		{"steps", testsPass + "maker_steps = 2", "a", 1, endless, "the limit `maker_steps`"},
		{"round's time", testsPass + "maker_seconds = 1", "a", 1, ask.Hang, "the limit `maker_seconds`"},
		{"check's time", "test = 'sleep 100'\ncheck_seconds = 1", "a", 1, shell("echo a > app.txt", report), "stopped after 1s"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				s := shop{site: startSite(b, func(a ask) say {
					if isMaker(a) {
						return c.maker(a)
					} else if a.Last().Role == "tool" {
						return obeys(a)
					}
					return say{Uses: slices.Repeat(calls("start_coding", `{"repo":"api","request":%q}`, c.request).Uses, c.started)}
				}, standin.Passes), Checkout: standin.NewCheckout(b, "app.txt", lines)}
				s.register(c.settings)
				s.wantRefusal(c.want, "go", "chat")
			}
		})
	}
}

func BenchmarkLimitsOfSlack(b *testing.B) {
	b.Run("inbox", func(b *testing.B) {
		for b.Loop() {
			s := startSite(b, func(a ask) say {
				if path := regexp.MustCompile(`inbox/\S+`).FindString(request(a)); path != "" && a.Last().Role != "tool" {
					return calls("read_file", `{"path":%q}`, path) // which waits for the download
				}
				return say{Text: "I cannot read it."}
			}, standin.Passes)
			bot := s.startCapped("", "run")
			share := func(file map[string]any) {
				s.slack.Acked(s.slack.Say(said{Channel: "DA", User: "UA", Text: "read it", Extra: map[string]any{"subtype": "file_share", "files": []any{file}}}))
				s.settled()
			}
			share(s.slack.Upload("big.zip", "application/zip", strings.Repeat("a", 20<<20+1)))
			s.contains("the request", s.trail(1).Request, "it is over 20 MB")
			largest := s.slack.Upload("a.zip", "application/zip", strings.Repeat("a", 20<<20))
			for range 11 {
				share(largest)
			}
			kept := 0
			s.must(filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, err error) error {
				kept += strings.Count(path, "-a.zip")
				return err
			}))
			s.equal("the files kept", kept, 10)
			bot.kill()
		}
	})
	b.Run("pace", func(b *testing.B) {
		for b.Loop() {
			s := startSite(b, echoes, standin.Passes)
			bot := s.startCapped("", "run")
			s.await(`SELECT 1 FROM channel_state WHERE name = 'heard'`)
			began := time.Now()
			for i := range 10 {
				s.mention(fmt.Sprint(i))
			}
			if s.slack.Posts(10); time.Since(began) < 5*time.Second {
				b.Errorf("ten posts in one channel took only %v", time.Since(began))
			}
			bot.kill()
		}
	})
}

func BenchmarkLimitsOfConnections(b *testing.B) {
	s := startSite(b, echoes, standin.Passes)
	bot := s.startCapped("", "run")
	bot.log.Await("msg=listening")
	address := regexp.MustCompile(`listening url=http://([^/\s]+)`).FindStringSubmatch(bot.log.String())[1]
	for b.Loop() {
		began := time.Now()
		for range 256 {
			silent, err := new(net.Dialer).DialContext(b.Context(), "tcp", address)
			s.must(err)
			b.Cleanup(func() { _ = silent.Close() }) // the bot has closed it
		}
		s.equal("one more, once the silent ones are cut off", s.probe(bot, "/healthz"), "200 ok")
		if time.Since(began) < time.Second {
			b.Error("it did not wait")
		}
	}
}
