package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"

	"reins/configs"
	"reins/internal/standin"
	"reins/internal/toolcall"
	"reins/tasks/tools"
)

// TestMain lets this binary be a server.
func TestMain(m *testing.M) {
	switch os.Getenv("SERVE") {
	case "":
		m.Run()
	case "nothing":
		time.Sleep(time.Hour)
	case "an error":
		fmt.Fprintln(os.Stderr, "no licence key")
		os.Exit(3)
	default:
		_ = newTestServer().Run(context.Background(), &sdk.StdioTransport{})
	}
}

func newTestServer() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{PageSize: 2})
	add := func(name string, run func(context.Context, string) (string, error)) {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			text, err := run(ctx, string(req.Params.Arguments))
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: name == "fail"}, err
		})
	}
	add("echo", func(_ context.Context, args string) (string, error) { return args, nil })
	add("fail", func(context.Context, string) (string, error) { return "no such row", nil })
	add("refuse", func(context.Context, string) (string, error) { return "", errors.New("not today") })
	add("wait", func(ctx context.Context, _ string) (string, error) { <-ctx.Done(); return "", nil })
	add("pid", func(context.Context, string) (string, error) { return fmt.Sprint(os.Getpid()), nil })
	add("env", func(context.Context, string) (string, error) { return strings.Join(os.Environ(), " "), nil })
	add("die", func(context.Context, string) (string, error) { os.Exit(1); return "", nil })
	return server
}

func open(t *testing.T, settings configs.MCPServer) *Server {
	settings.Name = "s"
	s := New(settings, time.Minute, &http.Client{Transport: http.DefaultTransport}, slog.New(slog.DiscardHandler))
	t.Cleanup(s.Close)
	return s
}

func overStdio(t *testing.T, serves configs.Scalar) *Server {
	return open(t, configs.MCPServer{Command: os.Args[0], Env: map[string]configs.Scalar{"SERVE": serves, "GORACE": "atexit_sleep_ms=0"}})
}

func overHTTP(t *testing.T, kind string, handler http.Handler) (*Server, *httptest.Server) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer t" {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	return open(t, configs.MCPServer{Type: kind, URL: site.URL, Headers: map[string]configs.Scalar{"Authorization": "Bearer t"}}), site
}

func streamable() http.Handler {
	server := newTestServer()
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
}

// outcome is a call's text, or what kind of failure it was.
func outcome(t *testing.T, s *Server, tool string) string {
	text, err := s.call(standin.Context(t), tool, json.RawMessage(`{"n":12345678901234567890}`))
	if failure, ok := errors.AsType[*tools.Failure](err); ok {
		return fmt.Sprintf("failed %s: %v", failure.Reason, err)
	} else if errors.Is(err, tools.ErrUnknownEffect) {
		return "unknown"
	}
	return text
}

func want(t *testing.T, got, beginning string) {
	t.Helper()
	if !strings.HasPrefix(got, beginning) {
		t.Errorf("got %q, want %q", got, beginning)
	}
}

func TestToolsAreListedAndCalledOnEachTransport(t *testing.T) {
	overStreamable, _ := overHTTP(t, "http", streamable())
	overSSE, _ := overHTTP(t, "sse", sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return newTestServer() }, nil))
	for name, s := range map[string]*Server{"stdio": overStdio(t, "tools"), "http": overStreamable, "sse": overSSE} {
		t.Run(name, func(t *testing.T) {
			listed, err := s.Tools(t.Context(), false)
			if err != nil || len(listed) != 7 || listed[1].Name != "s__echo" || listed[1].Effect != toolcall.Other {
				t.Fatalf("listed %v, %v", listed, err)
			}
			want(t, string(listed[1].Schema), `{"properties":{},"type":"object"}`)
			want(t, outcome(t, s, "echo"), `{"n":12345678901234567890}`)
			want(t, outcome(t, s, "fail"), "failed : no such row")
			want(t, outcome(t, s, "refuse"), "failed refused: not today")

			session := s.link
			s.timeout = 20 * time.Millisecond
			want(t, outcome(t, s, "wait"), "unknown")
			s.timeout = time.Minute
			if want(t, outcome(t, s, "echo"), "{"); s.link != session {
				t.Error("one slow call ended a live server's session")
			}
		})
	}
}

func TestAServerGetsOnlyItsOwnEnvironmentAndIsStartedAgainAfterItDies(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-private")
	s := overStdio(t, "tools")
	if env := outcome(t, s, "env"); strings.Contains(env, "sk-private") || !strings.Contains(env, "PATH=") {
		t.Errorf("its environment: %s", env)
	}
	want(t, outcome(t, s, "die"), "unknown")
	want(t, outcome(t, s, "echo"), "{")
}

func TestAServerThatDoesNotStartIsNamedWithItsCause(t *testing.T) {
	silent := overStdio(t, "nothing")
	silent.timeout = 20 * time.Millisecond
	gone, site := overHTTP(t, "http", streamable())
	site.Close()
	unauthorised, _ := overHTTP(t, "http", streamable())
	unauthorised.settings.Headers = nil
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	redirecting, _ := overHTTP(t, "http", http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	for cause, s := range map[string]*Server{
		"exit status 3; it printed: no licence key": overStdio(t, "an error"), "not found": open(t, configs.MCPServer{Command: "no-such-program"}),
		"did not answer in time": silent, "refused": gone, "Unauthorized": unauthorised, "another address": redirecting,
	} {
		if _, err := s.List(t.Context()); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
		if got := outcome(t, s, "echo"); !regexp.MustCompile(`^failed (unreachable|timed_out): the server s [a-z ;']+$`).MatchString(got) {
			t.Errorf("%s: the model is told %q", cause, got)
		}
	}
}

func TestARestartedHTTPServerGetsTheCallOnceInANewSession(t *testing.T) {
	var current atomic.Value
	current.Store(streamable())
	s, site := overHTTP(t, "http", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close") // a call on a connection that has just died may have arrived
		current.Load().(http.Handler).ServeHTTP(w, r)
	}))
	want(t, outcome(t, s, "echo"), "{")
	current.Store(streamable())
	want(t, outcome(t, s, "echo"), "{")
	site.Close()
	want(t, outcome(t, s, "echo"), "failed unreachable")
}

func TestToolNamesSuitProvidersAndStayApart(t *testing.T) {
	allowed := regexp.MustCompile(`^s__[\w-]{0,61}$`)
	standin.Property(t, 200, func(t *rapid.T) {
		stem := rapid.String().Draw(t, "stem") + strings.Repeat("x", rapid.IntRange(0, 80).Draw(t, "length"))
		a, b := toolName("s", stem+"."), toolName("s", stem+"_")
		if a == b || !allowed.MatchString(a) || !allowed.MatchString(b) {
			t.Fatalf("%q and %q", a, b)
		}
	})
}
