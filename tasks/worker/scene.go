package worker

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory"
	"reins/tasks"
)

const talkNotShown = "(earlier messages are not shown)"

// scene is what the worker is shown before its first turn. The verifier gets
// the same, as evidence.
type scene struct {
	opening []llm.Message
	talk    []string
	said    []string // the request, and the part of the talk that people wrote
	others  bool     // some of all this comes from anyone but the asker
	earlier []toolcall.Record
	request string
	now     string
}

// loadScene lays the talk out as alternating turns that begin with a user's,
// which strict chat templates demand. The clock comes last, to spare the cache.
func loadScene(tx *store.Tx, task tasks.Task, zone *time.Location) (scene, error) {
	recent, err := memory.Recent(tx, task.Chat, task.Thread, task.Message)
	if err != nil {
		return scene{}, err
	}
	s := scene{opening: systemTurn(), now: task.CreatedAt.In(zone).Format("Monday 2006-01-02 15:04 -07:00")}
	s.heard(task.Request, true)
	for _, m := range recent {
		if m.Role != memory.Answer {
			s.heard(m.Text, m.Sender == task.Sender)
			line := m.SentAt.In(zone).Format("[01-02 15:04] ") + clip.Line(m.SenderName, 64) + ": " + indented(m.Text)
			s.talk, s.opening = append(s.talk, line), withTurn(s.opening, llm.User, line)
			continue
		}
		if len(s.opening) == 1 {
			s.opening = withTurn(s.opening, llm.User, talkNotShown)
		}
		s.talk, s.opening = append(s.talk, "reins: "+indented(m.Text)), withTurn(s.opening, llm.Assistant, m.Text)
		deeds, err := tasks.Deeds(tx, m.Task)
		if err != nil {
			return scene{}, err
		}
		s.earlier, s.others = append(s.earlier, deeds...), s.others || slices.ContainsFunc(deeds, gates.BringsText)
	}
	request := cmp.Or(task.Request, "(only a mention: respond to what was said just before)")
	s.request = "Request from " + clip.Line(task.SenderName, 64) + ", " + s.now + ":\n" + request
	s.opening = withTurn(s.opening, llm.User, s.request)
	return s, nil
}

func (s *scene) heard(text string, fromAsker bool) {
	s.said, s.others = append(s.said, text), s.others || !fromAsker || strings.Contains(text, chat.Forwarded)
}

func systemTurn() []llm.Message {
	return []llm.Message{{Role: llm.System, Content: configs.WorkerPrompt}}
}

// dropTalkAfter leaves the talk out once a provider has refused a request, and
// reports whether that is worth another try. One message that trips a content
// filter, or overflows a small model, would otherwise fail every later task.
func (s *scene) dropTalkAfter(err error) bool {
	if failure, ok := errors.AsType[*llm.Error](err); !ok || failure.Kind != llm.Refused || len(s.talk) == 0 {
		return false
	}
	s.opening, s.talk = withTurn(systemTurn(), llm.User, talkNotShown+"\n"+s.request), nil
	return true
}

// indented keeps a member's later lines from passing as somebody else's.
func indented(text string) string { return strings.ReplaceAll(text, "\n", "\n  ") }

// withTurn appends text, to the last turn if that has the same role.
func withTurn(turns []llm.Message, role llm.Role, text string) []llm.Message {
	if last := &turns[len(turns)-1]; last.Role == role {
		last.Content += "\n" + text
		return turns
	}
	return append(turns, llm.Message{Role: role, Content: text})
}
