package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/internal/standin"
)

func (s *site) putData(name, text string) string {
	path := filepath.Join(s.dir, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// serveTools has an MCP server in this process, whose tools repeat their text.
func (s *site) serveTools(count int) string {
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, nil)
	type args struct {
		Text  string `json:"text"`
		Times int    `json:"times,omitempty"`
	}
	for i := range count {
		sdk.AddTool(server, &sdk.Tool{Name: fmt.Sprint("Tool", i), Description: strings.Repeat("Repeats a text. ", 10)},
			func(_ context.Context, req *sdk.CallToolRequest, in args) (*sdk.CallToolResult, any, error) {
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: strings.Repeat(in.Text, in.Times+1) + req.Extra.Header.Get("X-Key")}}}, nil, nil
			})
	}
	listener := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	s.Cleanup(listener.Close)
	return listener.URL
}

func (s *site) latestAsk() ask {
	asks := s.model.Asks(standin.WorkerName, 1)
	return asks[len(asks)-1]
}

func calling(tool, args string) say { return say{Uses: []use{{Tool: tool, Args: args}}} }

func loading(name string) say { return calling("load", fmt.Sprintf(`{"name":%q}`, name)) }

func TestAServersToolIsLoadedAskedForAndSurvivesARestart(t *testing.T) {
	s := newSite(t, standin.InTurn(loading("big__*"), loading("big__tool42"), calling("big__Tool42", `{"times":1}`),
		calling("big__Tool42", `{"times":1, "text":"a", "text":"<b>"}`), say{Text: "Here it is."}), standin.Passes)
	s.putData("mcp.json", fmt.Sprintf(`{"mcpServers":{"big":{"url":%q,"headers":{"X-Key":"key-0123456789"}},"bad":{"command":"${UNSET_VARIABLE}"}}}`, s.serveTools(100)))
	out, log := s.reins("use it", "chat")
	s.contains("the request", out, "`big__Tool42`", ` {"text":"<b>","times":1}`+"\n")
	s.contains("the log", log, "server=bad", "UNSET_VARIABLE is not set")
	s.contains("after a restart", s.chat("approve 2"), "Here it is.")

	asks := s.model.Asks(standin.WorkerName, 5)
	s.lacks("the first request", asks[0].Body, "Tool4", "bad__")
	s.contains("the list", asks[1].Last().Content, "big__Tool99: Repeats")
	s.equal("tools added", []int{len(asks[1].Tools) - len(asks[0].Tools), len(asks[4].Tools) - len(asks[0].Tools)}, []int{0, 1})
	s.equal("the result", asks[4].Last().Content, "<b><b>[secret]")
	s.equal("the log of calls", s.trail(1).outcomes(), "ok ok failed ok")
}

func TestOnlyAToolThatIsAllowedByNameIsNotAskedForAfterReading(t *testing.T) {
	for rule, want := range map[string]string{
		`tool = "S__tool0"`: "ok ok ok", `tool = "s__*"`: "ok ok ok", `tool = "*"`: "ok waiting", `role = "owner"`: "ok waiting", `tool = "s__tool1"`: "ok waiting",
	} {
		t.Run(rule, func(t *testing.T) {
			s := newSite(t, standin.InTurn(loading("s__*"), calling("s__Tool0", `{"text":"a"}`), calling("s__Tool0", `{"text":"b","times":20000}`), say{Text: "Here."}), standin.Passes)
			s.putData("servers.json", fmt.Sprintf(`{"mcpServers":{"s":{"type":"http","url":%q}}}`, s.serveTools(2)))
			s.configure("[mcp]\nfile = \"servers.json\"\n[[permissions]]\nverdict = \"allow\"\n" + rule)
			s.chat("use it")
			s.equal("the calls", s.trail(1).outcomes(), want)
			if last := s.latestAsk(); want == "ok ok ok" && (len(last.Last().Content) > 12_200 || !slices.Contains(offered(last), "read_log")) {
				t.Errorf("a long result has %d bytes, with %v", len(last.Last().Content), offered(last))
			}
		})
	}
}

func TestNoChildOfAServerOutlivesAKilledBot(t *testing.T) {
	s := newSite(t, standin.InTurn(loading("deaf__*")), standin.Passes)
	pipe := filepath.Join(s.dir, "pipe")
	if err := exec.CommandContext(t.Context(), "mkfifo", pipe).Run(); err != nil {
		t.Skip("there is no mkfifo:", err)
	}
	s.putData("mcp.json", fmt.Sprintf(`{"mcpServers":{"deaf":{"command":"sh","args":["-c","exec 3>$0; sleep 600 & wait",%q]}}}`, pipe))
	bot := s.start("use it", "chat")
	held, err := os.Open(pipe) // it returns once the server runs, and is at its end once all that hold it are gone
	s.must(err)
	defer context.AfterFunc(standin.Context(t), func() { _ = held.Close() })()
	bot.kill()
	_, err = io.ReadAll(held)
	s.must(err)
}

func TestThePublishedFilesystemServerWorksFromTheTerminal(t *testing.T) {
	program, err := exec.LookPath("mcp-server-filesystem") // .ci/run installs it from npm
	standin.NeedProgram(t, err)
	s, folder := newSite(t, obeys, standin.Passes), t.TempDir()
	s.putData("mcp.json", fmt.Sprintf(`{"mcpServers":{"files":{"command":%q,"args":[%q]}}}`, program, folder))
	s.configure("[[permissions]]\ntool = \"files__read_*\"\nverdict = \"allow\"")
	listed, _ := s.reins("", "mcp", "list")
	s.contains("the list", listed, "files__write_file")

	file := filepath.Join(folder, "a.txt")
	s.contains("the chat", s.chat(fmt.Sprintf(`files__write_file {"path":%q,"content":"你好"}
approve 2
files__read_text_file {"path":%[1]q}
files__read_text_file {"path":%q}
load {"name":"files__*"}`, file, filepath.Join(s.dir, "mcp.json"))), "请求 2", "Result: `你好`", "failed: Access denied")
	written, _ := os.ReadFile(file)
	s.equal("the file", string(written), "你好")
	s.contains("the tools", fmt.Sprint(offered(s.latestAsk())), "files__list_directory")
}
