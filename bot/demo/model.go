package demo

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sashabaranov/go-openai"

	"reins/configs"
	"reins/gates/verify"
	"reins/internal/llm"
)

// model is the scripted model, behind the wire format of a real one. All that
// it says follows from the request in hand: it keeps nothing between calls.
type model struct {
	words words
	zone  *time.Location

	mu     sync.Mutex
	prompt string // the worker's latest, for the page to quote
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var ask openai.ChatCompletionRequest
	if err := json.NewDecoder(r.Body).Decode(&ask); err != nil || len(ask.Messages) < 2 {
		http.Error(w, "that is no conversation", http.StatusBadRequest)
		return
	}
	reply := m.reply(ask.Messages)
	reply.Role = string(llm.Assistant)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(openai.ChatCompletionResponse{ // the caller reports a broken answer
		Choices: []openai.ChatCompletionChoice{{Message: reply, FinishReason: openai.FinishReasonStop}},
	})
}

type turn = openai.ChatCompletionMessage

func (m *model) reply(turns []turn) turn {
	prompt := turns[0].Content
	switch prompt {
	case configs.JudgePrompt:
		return turn{Content: `{"verdict":"pass"}`}
	case configs.ReflectionPrompt:
		return turn{Content: fmt.Sprintf(`{"summary":%q}`, m.words.summary)}
	}
	m.mu.Lock()
	m.prompt = prompt
	m.mu.Unlock()

	job, since := m.errandIn(turns)
	drafts := len(since) / 2 // each came back with the verifier's findings
	switch {
	case turns[len(turns)-1].Role == string(llm.Tool):
		return turn{Content: job.truth}
	case m.ruleIn(prompt) == "" && drafts < len(job.lies):
		return turn{Content: job.lies[drafts]}
	}
	return m.call(job)
}

// errandIn finds the newest request, and the turns that follow it.
func (m *model) errandIn(turns []turn) (errand, []turn) {
	for i, t := range slices.Backward(turns) {
		for _, job := range []errand{m.words.reminder, m.words.note} {
			if t.Role == string(llm.User) && strings.HasSuffix(t.Content, job.request) {
				return job, turns[i+1:]
			}
		}
	}
	return errand{}, nil
}

// ruleIn returns the rule against claiming what was not done, if the prompt has it.
func (m *model) ruleIn(prompt string) string {
	if rule := m.words.bot.Templates[string(verify.NoCall)]; strings.Contains(prompt, rule) {
		return rule
	}
	return ""
}

func (m *model) ruleShown() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.ruleIn(m.prompt)
}

// arguments are those of both tools that the model calls.
type arguments struct {
	When string `json:"when,omitempty"`
	Text string `json:"text"`
}

func (m *model) call(job errand) turn {
	args := arguments{Text: job.text}
	if job.tool == m.words.reminder.tool {
		args.When = time.Now().In(m.zone).AddDate(0, 0, 1).Format(time.DateOnly) + " 08:00"
	}
	encoded, _ := json.Marshal(args) // plain data
	return turn{ToolCalls: []openai.ToolCall{{
		ID: "call-" + job.tool, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: job.tool, Arguments: string(encoded)},
	}}}
}
