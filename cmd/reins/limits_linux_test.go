package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"reins/internal/standin"
)

// These give the real binary input past the limits in docs/limits.md. Each fails
// unless it is refused in words, by a process that may have no more than memoryCap.

const (
	memoryCap = 384 << 20
	tooMuch   = 2 * memoryCap
)

func (s *site) startCapped(input string, args ...string) *process {
	p := s.start(input, args...)
	s.must(unix.Prlimit(p.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil))
	return p
}

// chatCapped returns what `reins chat` printed, and its log.
func (s *site) chatCapped(input string, args ...string) (out, log string) {
	s.Helper()
	p := s.startCapped(input, append([]string{"chat"}, args...)...)
	s.must(p.wait())
	return p.out.String(), p.log.String()
}

// wantRefusal runs a command to its end.
func (s *site) wantRefusal(want, input string, args ...string) {
	s.Helper()
	p := s.startCapped(input, args...)
	_ = p.wait() // a refusal may be a failure
	s.lacks("the log", p.log.String(), "fatal error", "panic")
	s.contains("the output", p.out.String()+p.log.String(), want)
}

// plant writes a file. If it has no text, it is a hole of tooMuch bytes.
func (s *site) plant(path, text string) string {
	path = filepath.Join(s.dir, path)
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	if s.must(os.WriteFile(path, []byte(text), 0o600)); text == "" {
		s.must(os.Truncate(path, tooMuch))
	}
	return path
}

func nested(open, shut string, depth int) string {
	return strings.Repeat(open, depth) + strings.Repeat(shut, depth)
}

func pour(w io.Writer, text string) {
	for chunk := []byte(strings.Repeat(text, 1+4096/len(text))); ; {
		if _, err := w.Write(chunk); err != nil {
			return
		}
	}
}

func BenchmarkLimitsOfFiles(b *testing.B) {
	const skill, header = "skills/big/SKILL.md", "---\nname: big\ndescription: d\n"
	for _, c := range []struct{ name, path, text, command, want string }{
		{"settings", "reins.toml", "", "chat", "larger than 1 MB"},
		{"settings keys", "reins.toml", "a = " + nested("[", "]", 400_000), "chat", "too many keys"},
		{"settings nesting", "reins.toml", "a = " + nested("{a=", "}", 9_000), "chat", "reins.toml"},
		{"settings dots", "reins.toml", strings.Repeat("a.", 400_000) + "a = 1", "chat", "reins.toml"},
		{"MCP servers", "mcp.json", "", "chat", "larger than 1 MB"},
		{"MCP nesting", "mcp.json", nested(`{"a":`, "}", 150_000), "chat", "mcp.json"},
		{"skill", skill, "", "skills list", "1 MB"},
		{"skill nesting", skill, header + "metadata: " + nested("[", "]", 400_000) + "\n---\n", "skills list", "YAML"},
		{"import line", "in.jsonl", "", "memory import FILE", "longer than 1 MB"},
		{"import nesting", "in.jsonl", nested(`{"a":`, "}", 150_000), "memory import FILE", "line 1"},
		{"import id", "in.jsonl", fmt.Sprintf(`{"id":%q,"chat":"c","sender":"s","time":1700000000,"text":"t"}`, strings.Repeat("i", 501)), "memory import FILE", "500 bytes"},
		{"backup", "in.tar.gz", "", "restore FILE", "backup"},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := startSite(b, echoes, standin.Passes)
			args := strings.Fields(strings.Replace(c.command, "FILE", s.plant(c.path, c.text), 1))
			for b.Loop() {
				s.wantRefusal(c.want, "", args...)
			}
		})
	}
}

func BenchmarkLimitsOfLines(b *testing.B) {
	for _, c := range []struct {
		name, piece   string
		bytes         int
		command, want string
	}{
		{"chat line", "a", tooMuch, "chat", "longer than 1 MB"},
		{"request", "a", 1 << 19, "chat", "too long: 524,288 characters"},
		{"requests an hour", "@reins hi\n", 310, "chat --room r --as a", "limit"},
		{"search line", "a", tooMuch, "memory search --batch", "longer than 1 MB"},
		{"audit record", "a", tooMuch, "verify --no-judge", "64 M"},
		{"audit nesting", `{"a":`, 50 << 20, "verify --no-judge", "line 1"},
	} {
		b.Run(c.name, func(b *testing.B) {
			s, input := startSite(b, standin.Always("Hello."), standin.Passes), strings.Repeat(c.piece, c.bytes/len(c.piece))
			s.chat("")
			for b.Loop() {
				s.wantRefusal(c.want, input, strings.Fields(c.command)...)
			}
		})
	}
}

func serveExcess(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	switch r.URL.Path {
	case "/endless":
		pour(w, "words ")
	case "/packed":
		w.Header().Set("Content-Encoding", "gzip")
		pour(gzip.NewWriter(w), "a")
	case "/tags":
		fmt.Fprint(w, strings.Repeat("<p>a", 2_000_000))
	case "/deep":
		fmt.Fprint(w, nested("<div>a", "</div>", 100_000))
	case "/headers":
		w.Header().Set("X-Long", strings.Repeat("a", 2<<20))
	case "/loop":
		http.Redirect(w, r, "/loop", http.StatusFound)
	case "/long":
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprint(w, strings.Repeat("A sentence. ", 100_000))
	}
}

func BenchmarkLimitsOfTools(b *testing.B) {
	page := httptest.NewServer(http.HandlerFunc(serveExcess))
	b.Cleanup(page.Close)
	fetch := func(path string) string { return `{"url":"` + page.URL + path + `"}` }
	long := strings.Repeat("a", 1<<20+1)
	for _, c := range []struct {
		name, tool, args, want string
		more                   int
	}{
		{name: "page", tool: "web_fetch", args: fetch("/endless"), want: "more than 10 MB"},
		{name: "packed page", tool: "web_fetch", args: fetch("/packed"), want: "more than 10 MB"},
		{name: "tags", tool: "web_fetch", args: fetch("/tags"), want: "failed"},
		{name: "page nesting", tool: "web_fetch", args: fetch("/deep"), want: "failed"},
		{name: "headers", tool: "web_fetch", args: fetch("/headers"), want: "failed"},
		{name: "redirects", tool: "web_fetch", args: fetch("/loop"), want: "redirect"},
		{name: "whole", tool: "web_fetch", args: `{"whole":true,"url":"` + page.URL + `/long"}`, want: "750"},
		{name: "read", tool: "read_file", args: `{"path":"big.txt"}`, want: "10 MB"},
		{name: "PDF", tool: "read_file", args: `{"path":"big.pdf"}`, want: "20 MB"},
		{name: "path", tool: "read_file", args: `{"path":"` + long + `"}`, want: "too long"},
		{name: "write", tool: "write_file", args: `{"path":"a","content":"` + long + `"}`, want: "1 MB"},
		{name: "note", tool: "remember", args: `{"text":"` + long + `"}`, want: "1000"},
		{name: "message", tool: "send_message", args: `{"to":"owner","text":"` + long + `"}`, want: "3000"},
		{name: "reminder", tool: "schedule", args: `{"when":"in 1h","text":"` + long + `"}`, want: "2000"},
		{name: "repeats", tool: "schedule", args: `{"when":"every 5s","text":"a"}`, want: "once a minute"},
		{name: "sub-agents", tool: "delegate", args: `{"tasks":["a"` + strings.Repeat(`,"a"`, 8) + `]}`, want: "8"},
		{name: "command line", tool: "run_command", args: `{"command":"` + long + `"}`, want: "long"},
		{name: "argument nesting", tool: "recall", args: `{"query":` + nested("[", "]", 9000) + `}`, want: "failed"},
		{name: "calls in a turn", tool: "read_file", args: `{"path":"a"}`, more: 16, want: "at most 16"},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := startSite(b, func(a ask) say {
				if len(a.Tools) == 0 || a.Last().Role == "tool" {
					return say{Text: "I could not."}
				}
				return say{Uses: slices.Repeat([]use{{Tool: c.tool, Args: c.args}}, 1+c.more)}
			}, standin.Passes)
			s.configure(fmt.Sprintf("[egress]\nallow = [%q]", page.Listener.Addr()))
			s.plant("workspaces/terminal/room+r/big.txt", "")
			s.plant("workspaces/terminal/room+r/big.pdf", "")
			for b.Loop() {
				s.wantRefusal("reins: ", "@reins go", "chat", "--room", "r")
			}
			calls := s.trail(1).Calls
			s.contains("the call", fmt.Sprint(calls[c.more].Outcome, ": ", calls[c.more].Output), c.want)
		})
	}
}

func BenchmarkLimitsOfReplies(b *testing.B) {
	event := func(delta string) string { return `data: {"choices":[{"delta":` + delta + "}]}\n\n" }
	for _, c := range []struct{ name, kind, endless string }{
		{"text", "text/event-stream", event(`{"content":"` + strings.Repeat("a", 1000) + `"}`)},
		{"reasoning", "text/event-stream", event(`{"reasoning_content":"` + strings.Repeat("a", 1000) + `"}`)},
		{"arguments", "text/event-stream", event(`{"tool_calls":[{"index":0,"function":{"arguments":"` + strings.Repeat("a", 1000) + `"}}]}`)},
		{"one event", "text/event-stream", "a"},
		{"no stream", "application/json", " "},
	} {
		b.Run(c.name, func(b *testing.B) {
			model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", c.kind)
				pour(w, c.endless)
			}))
			b.Cleanup(model.Close)
			s := startSite(b, echoes, standin.Passes)
			s.editSettings(s.model.URL, model.URL)
			for b.Loop() {
				s.wantRefusal("reins: ", "hello", "chat")
			}
			s.equal("the task", s.trail(1).Status, "failed")
		})
	}
}

func BenchmarkLimitsOfMarkup(b *testing.B) {
	for name, text := range map[string]string{
		"quotes": strings.Repeat("> ", 50_000) + "a", "marks": strings.Repeat("*a [b `c ", 11_000), "columns": strings.Repeat("|a", 20_000) + "\n" + strings.Repeat("|-", 20_000) + strings.Repeat("\n|", 10_000),
	} {
		b.Run(name, func(b *testing.B) {
			s := startSite(b, standin.Always(text), standin.Passes)
			for b.Loop() {
				s.wantRefusal("reins: ", "hello", "chat")
			}
		})
	}
}

// serveWebhook runs a bot whose jobs never end. deliver returns the HTTP status.
func serveWebhook(b *testing.B, settings string) (s *site, deliver func(payload, header string) int) {
	const secret = "0123456789abcdef"
	s = startSite(b, ask.Hang, standin.Passes)
	s.configure("[[webhooks]]\nname = 'a'\nsecret = '" + secret + "'\nchat = 'owner'\ntext = 'Explain'\n" + settings)
	bot := s.startCapped("", "run")
	bot.log.Await("msg=listening")
	address := regexp.MustCompile(`listening url=(\S+)`).FindStringSubmatch(bot.log.String())[1]
	return s, func(payload, header string) int {
		req, err := http.NewRequestWithContext(b.Context(), http.MethodPost, address+"/hooks/a", strings.NewReader(payload))
		s.must(err)
		req.Header.Set("Authorization", "Bearer "+secret)
		req.Header.Set("X-Padding", header)
		resp, err := http.DefaultClient.Do(req)
		s.must(err)
		s.must(resp.Body.Close())
		return resp.StatusCode
	}
}

func BenchmarkLimitsOfTheListener(b *testing.B) {
	s, deliver := serveWebhook(b, "")
	for b.Loop() {
		s.equal("a long payload", deliver(strings.Repeat("a", 256<<10+1), ""), 413)
		s.equal("long headers", deliver("{}", strings.Repeat("a", 40<<10)), 431)
		for range 30 {
			deliver("{}", "")
		}
		s.equal("one delivery too many", deliver("{}", ""), 429)
	}
}

func BenchmarkLimitsOfWaitingDeliveries(b *testing.B) {
	largest := strings.Repeat("a", 256<<10)
	for b.Loop() {
		s, deliver := serveWebhook(b, "per_minute = 1000")
		for range 100 {
			s.equal("a delivery", deliver(largest, ""), 202)
		}
		s.equal("one more", deliver(largest, ""), 503)
		s.equal("the jobs", s.number(`SELECT count(*) FROM bot_tasks`), 100)
	}
}
