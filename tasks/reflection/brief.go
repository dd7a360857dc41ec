package reflection

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"reins/gates/verify"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/rule"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/learned"
)

// How much the model is shown of one chat. Lengths are in characters.
const (
	lessonsShown = 40
	notesShown   = 40
	textShown    = 160
)

// requestAndReply ends a query on the task $1. It goes by way of the messages, so that what is hidden stays hidden.
const requestAndReply = `m.text, COALESCE((SELECT text FROM messages WHERE reply_to <> 0 AND reply_to = m.id AND task_id = t.id AND role || '' = 'answer'), '')
	FROM bot_tasks t JOIN messages m ON m.id = t.message_id WHERE t.id = $1 AND m.role || '' = 'request' `

// brief is one chat's day, and holds nothing of any other chat.
type brief struct {
	Day     string        `json:"day"`
	Tasks   []shownTask   `json:"tasks,omitempty"`
	Lessons []shownLesson `json:"lessons,omitempty"`
	Rules   []shownRule   `json:"rules,omitempty"`
	Notes   []shownNote   `json:"notes,omitempty"`
	Tools   []string      `json:"tools,omitempty"`

	lessons map[id]learned.Lesson
	rules   map[id]learned.Rule
	notes   map[id]memory.Note
}

type shownTask struct {
	ID      id     `json:"id"`
	Request string `json:"request"`
	Reply   string `json:"reply"`

	message  int64
	language chat.Language
}

type shownLesson struct {
	ID     id             `json:"id"`
	Source learned.Source `json:"source"`
	Text   string         `json:"text"`
	Group  learned.Topic  `json:"group,omitempty"`
}

type shownRule struct {
	ID    id            `json:"id"`
	Text  string        `json:"text"`
	Gate  rule.Check    `json:"gate,omitzero"`
	Group learned.Topic `json:"group,omitempty"`
}

type shownNote struct {
	ID      id     `json:"id"`
	Written string `json:"written"`
	Text    string `json:"text"`
}

func (n *night) briefOf(tx *store.Tx, a activity, day time.Time) (brief, error) {
	b := brief{Day: day.Format(time.DateOnly), lessons: map[id]learned.Lesson{}, rules: map[id]learned.Rule{}, notes: map[id]memory.Note{}}
	for _, task := range a.latest {
		t, found, err := store.One(tx, func(t *shownTask) []any { return []any{&t.ID, &t.message, &t.language, &t.Request, &t.Reply} },
			`SELECT t.id, m.id, t.language, `+requestAndReply, task)
		if err != nil {
			return b, err
		}
		if t.Request, t.Reply = clip.Line(t.Request, textShown), clip.Line(t.Reply, textShown); found {
			b.Tasks = append(b.Tasks, t)
		}
	}
	lessons, err := learned.InFreeText(tx, a.chat, lessonsShown)
	for _, l := range lessons {
		b.lessons[id(l.ID)], b.Lessons = l, append(b.Lessons, shownLesson{id(l.ID), l.Source, l.Text, l.Topic})
		b.Tools = n.Tools
	}
	rules, rulesErr := learned.RulesFor(tx, a.chat)
	for _, r := range rules {
		b.rules[id(r.ID)], b.Rules = r, append(b.Rules, shownRule{id(r.ID), r.Text, r.Gate, r.Topic})
	}
	notes, notesErr := memory.NotesAsOf(tx, a.chat, time.Now(), time.Now())
	for _, note := range notesToShow(notes, day) {
		b.notes[id(note.Number)], b.Notes = note, append(b.Notes, shownNote{id(note.Number), note.LearnedAt.In(n.zone()).Format(time.DateOnly), clip.Line(note.Text, textShown)})
	}
	return b, cmp.Or(err, rulesErr, notesErr)
}

// notesToShow takes the newest, and a share of the rest that moves on each day.
func notesToShow(notes []memory.Note, day time.Time) []memory.Note {
	if len(notes) <= notesShown {
		return notes
	}
	older := len(notes) - notesShown/2
	start := day.YearDay() * notesShown / 2 % older
	return slices.Concat(notes[start:min(older, start+notesShown/2)], notes[older:])
}

// briefText is JSON, so that no text in it can pose as another part.
func briefText(brief any) string {
	return literal.JSON(brief) + "\n"
}

// readAnswer takes whatever has the right shape from the first object in a reply.
func readAnswer(reply string, answer any) {
	reply = verify.Clean(reply)
	if start := strings.IndexByte(reply, '{'); start >= 0 {
		_ = json.NewDecoder(strings.NewReader(reply[start:])).Decode(answer) // what does not fit stays empty
	}
}

// id is a number that the model cites. What is no number becomes -1, which names nothing.
type id int64

func (i *id) UnmarshalJSON(text []byte) error {
	n, err := strconv.ParseInt(strings.Trim(string(text), `"#`), 10, 64)
	if *i = id(n); err != nil && string(text) != "null" {
		*i = -1
	}
	return nil
}
