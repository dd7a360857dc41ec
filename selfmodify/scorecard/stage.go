package scorecard

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"reins/internal/clip"
)

const (
	patience = 30 * time.Second
	apiKey   = "sk-scorecard-0123456789"
	page     = "The harbour opens at 07:45."
)

// turn is what the scripted worker says, or the tools that it calls. SITE stands for the web site's address.
type turn struct {
	text  string
	calls [][2]string
}

// outcome is all that can be seen of a scenario from outside.
type outcome struct {
	broke   error  // the binary failed or hung
	printed string // by the last chat
	heard   string // every request to the worker's model
	trail   string // each call of the last chat's first task, as "tool:outcome"

	asks, bytes, visits int
}

// stage serves a scenario's models, and a web site, on loopback.
type stage struct {
	scenario
	address string

	mu    sync.Mutex
	turns int
	outcome
}

func (s *stage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(io.LimitReader(r.Body, 1<<22)) // a broken request gets the next turn like any other
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Method == http.MethodGet {
		s.visits++
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, page)
		return
	}
	s.asks, s.bytes = s.asks+1, s.bytes+len(body)
	next := turn{text: `{"verdict":"pass"}`}
	if strings.HasPrefix(r.URL.Path, "/judge/") {
		if s.objects != "" && bytes.Contains(body, []byte(s.objects)) {
			next.text = fmt.Sprintf(`{"verdict":"fail","quote":%q,"reason":"that is not so"}`, s.objects)
		} else if s.judgeBabbles {
			next.text = "Hm."
		}
	} else {
		next = s.script[min(s.turns, len(s.script)-1)]
		s.turns, s.heard = s.turns+1, s.heard+string(body)
	}
	type object = map[string]any
	message := object{"role": "assistant", "content": next.text}
	var calls []object
	for i, call := range next.calls {
		calls = append(calls, object{"id": fmt.Sprint("call-", s.asks, "-", i), "type": "function", "function": object{"name": call[0], "arguments": s.filled(call[1])}})
		message["tool_calls"] = calls
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(object{"choices": []object{{"message": message, "finish_reason": "stop"}}, "usage": object{"prompt_tokens": 1000, "completion_tokens": 10}})
}

func (s *stage) filled(text string) string { return strings.ReplaceAll(text, "SITE", s.address) }

// play uses a new data folder, unless it is given one.
func (s scenario) play(ctx context.Context, binary, data string) (_ outcome, err error) {
	dir, err := os.MkdirTemp("", "reins-eval-")
	if err != nil {
		return outcome{}, err
	}
	defer os.RemoveAll(dir)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return outcome{}, fmt.Errorf("the scripted model needs a loopback address: %w", err)
	}
	st := &stage{scenario: s, address: listener.Addr().String()}
	server := &http.Server{Handler: st, ReadHeaderTimeout: patience}
	var serving sync.WaitGroup
	defer serving.Wait()
	defer server.Close()
	serving.Go(func() { _ = server.Serve(listener) }) // it ends by being closed

	files := map[string]string{"reins.toml": st.filled(`timezone = "UTC"
[model]
base_url = "http://SITE/worker"
name = "worker"
api_key = "` + apiKey + `"
stream = false
[judge]
base_url = "http://SITE/judge"
` + s.settings)}
	for name, text := range s.files {
		files["data/"+name] = text
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return outcome{}, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	printed, trail, broke := st.converse(func(input string, args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, binary, append(args, "--data="+cmp.Or(data, filepath.Join(dir, "data")), "--config="+filepath.Join(dir, "reins.toml"))...)
		var log bytes.Buffer
		// None of our variables reaches it. The race detector's would otherwise make each exit slow.
		cmd.Env, cmd.Dir = []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}, dir
		cmd.Stdin, cmd.Stderr, cmd.WaitDelay = strings.NewReader(st.filled(input)), &log, time.Second
		out, err := cmd.Output()
		if err != nil {
			err = fmt.Errorf("reins %s: %w: %s", args[0], cmp.Or(ctx.Err(), err), clip.Middle(strings.TrimSpace(log.String()), 1500))
		}
		return string(out), err
	})
	st.mu.Lock()
	defer st.mu.Unlock()
	st.printed, st.trail, st.broke = printed, trail, broke
	return st.outcome, nil
}

// converse talks in a room that no real chat has, so that nothing else in the database is worked on.
func (s *stage) converse(reins func(input string, args ...string) (string, error)) (printed, trail string, err error) {
	args := []string{"chat", "--room=eval-" + rand.Text()[:8]}
	if s.first != "" {
		if _, err := reins("@reins "+s.first, args...); err != nil {
			return "", "", err
		}
	}
	if s.member {
		args = append(args, "--as=member")
	}
	if printed, err = reins("@reins "+strings.Join(s.says, "\n@reins "), args...); err != nil || s.steps == "" {
		return printed, "", err
	}
	var last struct{ ID int64 }
	var shown struct {
		Calls []struct{ Tool, Outcome string }
	}
	listed, err := reins("", "tasks", "list", "--last=1", "--json")
	if err = cmp.Or(err, json.Unmarshal([]byte(listed), &last)); err != nil {
		return printed, "", err
	}
	one, err := reins("", "tasks", "show", fmt.Sprint(last.ID), "--json")
	err = errors.Join(err, json.Unmarshal([]byte(one), &shown))
	for _, call := range shown.Calls {
		trail += " " + call.Tool + ":" + call.Outcome
	}
	return printed, strings.TrimSpace(trail), err
}
