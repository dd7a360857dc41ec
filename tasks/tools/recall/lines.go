package recall

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/memory"
)

const botName = "reins (the bot)"

// speakers gives each account a label of its own, whatever name it has taken.
type speakers struct {
	labels map[speaker]string
	taken  map[string]chat.UserID
	// linkedIn is the chat whose messages are each shown with a link, if any.
	linkedIn chat.ID
}

type speaker struct {
	id   chat.UserID
	name string
}

func newSpeakers() speakers {
	return speakers{labels: map[speaker]string{}, taken: map[string]chat.UserID{botName: ""}}
}

func (s speakers) label(e memory.Entry) string {
	if memory.Role(e.Role) == memory.Answer {
		return botName
	}
	who := speaker{e.Sender, e.SenderName}
	if label, known := s.labels[who]; known {
		return label
	}
	name := strings.ReplaceAll(clip.Line(e.SenderName, 40), ":", "")
	label := name
	for n := 2; ; n++ {
		if holder, taken := s.taken[label]; !taken || holder == e.Sender {
			break
		}
		label = fmt.Sprintf("%s (%d)", name, n)
	}
	s.labels[who], s.taken[label] = label, e.Sender
	return label
}

// indented keeps a message's later lines from passing as somebody else's.
func indented(text string) string {
	return strings.Join(slices.DeleteFunc(literal.Lines(text), func(line string) bool { return line == "" }), "\n    ")
}

func (m *Memory) local(t time.Time) string { return t.In(m.Zone).Format(minuteLayout) }

func (m *Memory) messageLine(who speakers, e memory.Entry, length int) string {
	return fmt.Sprintf("[message %d] %s %s: %s", e.ID, m.local(e.SentAt.Time), who.label(e), indented(clip.Middle(e.Text, length)))
}

// source ends a message's line with a link that the reply may cite.
func (m *Memory) source(in chat.ID, e memory.Entry) string {
	if m.Link == nil || in == "" {
		return ""
	}
	return strings.TrimRight(" "+m.Link(in, e.Thread, e.Key), " ")
}

func (m *Memory) noteLine(n memory.Note) string {
	line := fmt.Sprintf("[note %d] %s by %s", n.Number, m.local(n.LearnedAt.Time), n.Byline())
	if !n.HeldFrom.Equal(n.LearnedAt.Time) {
		line += ", with effect from " + m.local(n.HeldFrom.Time)
	}
	if n.Retired {
		return line + ", retired"
	}
	return line + ": " + indented(n.Text)
}

func speakersOf(talk []memory.Entry) speakers {
	who := newSpeakers()
	for _, e := range talk {
		who.label(e)
	}
	return who
}

// script writes a run out, one message to a line, under its dates. Where
// threads interleave, a reply is marked with a number that its thread shares.
func (m *Memory) script(who speakers, run []memory.Entry) string {
	threads, replied := map[string]int{}, map[string]bool{}
	for _, e := range run {
		replied[e.Thread] = replied[e.Thread] || e.Thread != "" && e.Thread != e.Key
	}
	var text strings.Builder
	day := ""
	for _, e := range run {
		at := e.SentAt.In(m.Zone)
		if date := at.Format(time.DateOnly + " Mon"); date != day {
			day = date
			text.WriteString(date + "\n")
		}
		text.WriteString(at.Format("15:04 "))
		if replied[e.Thread] && len(replied) > 1 {
			if threads[e.Thread] == 0 {
				threads[e.Thread] = len(threads) + 1
			}
			fmt.Fprintf(&text, "(thread %d) ", threads[e.Thread])
		}
		text.WriteString(who.label(e) + ": " + indented(shortened(e)) + m.source(who.linkedIn, e) + "\n")
	}
	return text.String()
}
