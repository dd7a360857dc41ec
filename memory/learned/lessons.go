// Package learned holds lessons, rules and the reflections on each day. A lesson
// is data, and no task that answers a member is shown one. A rule comes into
// force only by the owner's word.
package learned

import (
	"cmp"
	"fmt"
	"strings"

	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
)

const longestLesson = 300

// Source is where a lesson came from.
type Source string

// The sources.
const (
	Verifier   Source = "verifier"
	Judge      Source = "judge"
	Correction Source = "correction"
	Breaker    Source = "breaker"
	Denial     Source = "denial"
	Owner      Source = "owner"
	Gate       Source = "gate" // a rule's check stopped the mistake
)

// Topic is the same for mistakes of one kind. The verifier's kinds are topics as they are.
type Topic string

// Stuck is the topic of a tripped breaker.
const Stuck Topic = "stuck"

const denialOf = "denied "

// DenialOf is the topic of the owner's denials of one tool.
func DenialOf(tool string) Topic { return Topic(denialOf + tool) }

// NewTopic names a topic after the first lesson or rule that has it.
func NewTopic(id int64) Topic { return Topic(fmt.Sprint("like ", id)) }

// DeniedTool is the inverse of DenialOf.
func (t Topic) DeniedTool() (string, bool) { return strings.CutPrefix(string(t), denialOf) }

// Lesson is one mistake, with its evidence.
type Lesson struct {
	ID        int64         `json:"id"`
	Text      string        `json:"text"`
	Chat      chat.ID       `json:"chat"`
	Source    Source        `json:"source"`
	Topic     Topic         `json:"topic,omitempty"`
	Task      int64         `json:"task,omitempty"` // in which it came to light
	About     int64         `json:"about"`          // the task that went wrong, or else the lesson's own id
	Message   int64         `json:"-"`              // with which its text must go
	Language  chat.Language `json:"-"`
	CreatedAt store.Time    `json:"created_at"`
}

const (
	selectLessons = `SELECT id, text, chat, source, topic, task_id, about, message_id, language, created_at FROM lessons WHERE removed_at = 0 `
	inFreeText    = `source IN ('judge', 'correction', 'owner')`
)

func lessonColumns(l *Lesson) []any {
	return []any{&l.ID, &l.Text, &l.Chat, &l.Source, &l.Topic, &l.Task, &l.About, &l.Message, &l.Language, &l.CreatedAt}
}

// AddLessons leaves out a lesson whose message has been hidden.
func AddLessons(tx *store.Tx, lessons ...Lesson) error {
	for _, l := range lessons {
		if _, err := AddLesson(tx, l); err != nil {
			return err
		}
	}
	return nil
}

// AddLesson returns the lesson's number.
func AddLesson(tx *store.Tx, l Lesson) (int64, error) {
	id, err := store.NextNumber(tx)
	if err != nil {
		return 0, err
	}
	return id, tx.Exec(`
		INSERT INTO lessons (id, text, chat, source, topic, task_id, about, message_id, language, created_at)
		SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10 WHERE NOT EXISTS (SELECT 1 FROM messages WHERE id = $8 AND role = 'hidden')`,
		id, clip.Line(l.Text, longestLesson), l.Chat, l.Source, l.Topic, l.Task, cmp.Or(l.About, id), l.Message, l.Language, store.Now())
}

// EachLesson yields every lesson, oldest first. If last is not 0, it yields only that many of the newest.
func EachLesson(tx *store.Tx, last int64, yield func(Lesson) error) error {
	if last > 0 {
		return store.Each(tx, lessonColumns, yield, `SELECT * FROM (`+selectLessons+`AND source <> 'gate' ORDER BY id DESC LIMIT $1) AS newest ORDER BY id`, last)
	}
	return store.Each(tx, lessonColumns, yield, selectLessons+`AND source <> 'gate' ORDER BY id`)
}

// LatestLessons lists the newest first.
func LatestLessons(tx *store.Tx, count int) ([]Lesson, error) {
	return store.All(tx, lessonColumns, selectLessons+`AND source <> 'gate' ORDER BY id DESC LIMIT $1`, count)
}

// InFreeText lists a chat's newest lessons that only a model can group.
func InFreeText(tx *store.Tx, in chat.ID, count int) ([]Lesson, error) {
	return store.All(tx, lessonColumns, selectLessons+`AND chat = $1 AND `+inFreeText+` ORDER BY id DESC LIMIT $2`, in, count)
}

// Unreflected lists the chats that have such lessons that no reflection has seen.
func Unreflected(tx *store.Tx) ([]chat.ID, error) {
	return store.All(tx, store.Value[chat.ID], `SELECT DISTINCT chat FROM lessons WHERE NOT reflected AND removed_at = 0 AND `+inFreeText)
}

// MarkReflected records that a reflection has seen a chat's lessons, up to a number.
func MarkReflected(tx *store.Tx, in chat.ID, through int64) error {
	return tx.Exec(`UPDATE lessons SET reflected = TRUE WHERE chat = $1 AND id <= $2 AND NOT reflected`, in, through)
}

// Group gives a lesson a topic, unless it has one.
func Group(tx *store.Tx, id int64, topic Topic) error {
	return tx.Exec(`UPDATE lessons SET topic = $2 WHERE id = $1 AND topic = ''`, id, topic)
}

// OnTopic lists the mistakes of one kind in a chat, or in all if in is empty, oldest first.
func OnTopic(tx *store.Tx, topic Topic, in chat.ID) ([]Lesson, error) {
	return store.All(tx, lessonColumns, selectLessons+`AND topic = $1 AND chat = $2 UNION ALL `+selectLessons+`AND topic = $1 AND $2 = '' ORDER BY 1`, topic, in)
}

// LatestOnTopic is the end of OnTopic, newest first.
func LatestOnTopic(tx *store.Tx, topic Topic, in chat.ID, count int) ([]Lesson, error) {
	if in == "" {
		return store.All(tx, lessonColumns, selectLessons+`AND topic = $1 AND topic <> '' ORDER BY about DESC LIMIT $2`, topic, count)
	}
	return store.All(tx, lessonColumns, selectLessons+`AND topic = $1 AND chat = $3 ORDER BY id DESC LIMIT $2`, topic, count, in)
}

// Pattern is a topic on which one chat has had several mistakes.
type Pattern struct {
	Chat  chat.ID
	Topic Topic
}

// Patterns lists the topics that code has given to lessons from separate tasks.
func Patterns(tx *store.Tx) ([]Pattern, error) {
	return store.All(tx, func(p *Pattern) []any { return []any{&p.Chat, &p.Topic} }, `
		SELECT chat, topic FROM lessons WHERE removed_at = 0 AND source IN ('verifier', 'breaker', 'denial')
		GROUP BY topic, chat HAVING count(DISTINCT about) > 1 ORDER BY count(*) DESC, chat, topic`)
}

// WasMistake reports whether any lesson is about a task.
func WasMistake(tx *store.Tx, task int64) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM lessons WHERE about = $1 AND removed_at = 0 AND source <> 'gate'`, task)
}

// WasCorrection reports whether a message has already been taken for a correction.
func WasCorrection(tx *store.Tx, message int64) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM lessons WHERE message_id = $1 AND source = 'correction'`, message)
}

// RemoveLesson reports whether there was such a lesson.
func RemoveLesson(tx *store.Tx, id int64) (bool, error) {
	_, found, err := store.One(tx, store.Value[int64], `UPDATE lessons SET removed_at = $2 WHERE id = $1 AND removed_at = 0 RETURNING id`, id, store.Now())
	return found, err
}

// Unlearn drops the lessons from a task whose trail has been erased.
func Unlearn(tx *store.Tx, task int64) error {
	return tx.Exec(`DELETE FROM lessons WHERE about = $1 AND source <> 'owner'`, task)
}

// Unsay drops what was learned from a message that is now hidden or gone.
func Unsay(tx *store.Tx, in chat.ID, message int64, sent store.Time) error {
	return cmp.Or(tx.Exec(`DELETE FROM lessons WHERE message_id = $1`, message),
		tx.Exec(`UPDATE reflections SET thoughts = '' WHERE chat = $1 AND thoughts <> '' AND $2 BETWEEN since AND through`, in, sent))
}
