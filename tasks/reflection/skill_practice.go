package reflection

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory/learned"
	"reins/tasks"
	"reins/tasks/proposal"
	"reins/tasks/skills"
)

const (
	markSkills = "skills" // the time until which tasks and lessons were looked through for skills

	practiceTime  = 30 * 24 * time.Hour
	practiceTasks = 200 // of a chat's latest
)

// practice is what one chat's recent work could teach a skill. It holds nothing of any other chat.
type practice struct {
	Tasks   []success         `json:"tasks,omitempty"`
	Lessons []skillLesson     `json:"mistakes,omitempty"`
	Texts   map[string]string `json:"their_skills,omitempty"`
	Skills  []string          `json:"skills"`

	isNew   bool
	waiting map[string]bool // the skills on which the owner has yet to decide
}

type success struct {
	ID      id       `json:"id"`
	Request string   `json:"request"`
	Reply   string   `json:"reply"`
	Tools   []string `json:"tools"`

	endedAt store.Time
}

type skillLesson struct {
	ID    id     `json:"id"`
	Skill string `json:"skill"`
	Text  string `json:"text"`

	about     int64
	createdAt store.Time
}

func skillsSeen(tx *store.Tx) (store.Time, error) {
	seen, err := tasks.Mark(tx, markSkills)
	millis, _ := strconv.ParseInt(seen, 10, 64) // at first there is none
	return store.Time{Time: time.UnixMilli(max(millis, practiceBegins().UnixMilli()))}, err
}

func markSkillsSeen(tx *store.Tx) error {
	return tasks.SetMark(tx, markSkills, strconv.FormatInt(time.Now().UnixMilli(), 10))
}

// chatsWithNews gives, for each chat with a new success or lesson, its latest tasks that succeeded with tools.
func chatsWithNews(tx *store.Tx) (map[chat.ID][]int64, error) {
	seen, err := skillsSeen(tx)
	withNews, failed := store.All(tx, store.Value[chat.ID], `
		SELECT chat FROM bot_tasks WHERE ended_at > $1 AND ended_at > 0 AND achieved UNION SELECT chat FROM lessons WHERE created_at > $1`, seen)
	successes := map[chat.ID][]int64{}
	for _, in := range withNews {
		successes[in] = nil
	}
	if err = cmp.Or(err, failed); err != nil || len(withNews) == 0 {
		return nil, err
	}
	return successes, store.Each(tx, func(t *tasks.Task) []any { return []any{&t.ID, &t.Chat} }, func(t tasks.Task) error {
		if ids, hasNews := successes[t.Chat]; hasNews {
			successes[t.Chat] = append(ids[max(0, len(ids)-practiceTasks+1):], t.ID)
		}
		return nil
	}, `SELECT id, chat FROM bot_tasks t WHERE ended_at >= $1 AND ended_at > 0 AND achieved AND kind = $2
		AND EXISTS (SELECT 1 FROM tool_use_log WHERE task_id = t.id) ORDER BY ended_at`, practiceBegins(), tasks.Answer)
}

func practiceBegins() store.Time { return store.Time{Time: time.Now().Add(-practiceTime)} }

// practiceIn leaves out what an earlier proposal cited, so a no or an undo holds until there is fresh evidence.
func practiceIn(tx *store.Tx, in chat.ID, successes []int64) (practice, error) {
	p, spent := practice{waiting: map[string]bool{}}, map[proposal.Kind][]int64{}
	earlier, err := proposal.OnSkills(tx)
	for _, e := range earlier {
		name := e.Basis.Skill.Name
		p.waiting[name], spent[e.Kind] = p.waiting[name] || e.Status == tasks.Undecided, append(spent[e.Kind], e.Basis.Skill.Tasks...)
	}
	seen, failed := skillsSeen(tx)
	err = cmp.Or(err, failed, p.addSuccesses(tx, successes, spent[proposal.Skill]), p.addLessons(tx, in, spent[proposal.SkillEdit]))
	p.isNew = slices.ContainsFunc(p.Tasks, func(s success) bool { return s.endedAt.After(seen.Time) }) ||
		slices.ContainsFunc(p.Lessons, func(l skillLesson) bool { return l.createdAt.After(seen.Time) })
	return p, err
}

// addSuccesses takes tasks that drew no lesson and used no skill, where enough of them used the same tools.
func (p *practice) addSuccesses(tx *store.Tx, ids, spent []int64) (err error) {
	if len(ids) < successesForSkill {
		return nil
	}
	alike := map[string]int{}
	for _, task := range slices.Backward(ids) {
		s, found, unread := store.One(tx, func(s *success) []any { return []any{&s.ID, &s.endedAt, &s.Request, &s.Reply} },
			`SELECT t.id, t.ended_at, `+requestAndReply+`AND NOT EXISTS (SELECT 1 FROM lessons WHERE about = t.id AND removed_at = 0)`, task)
		used, skill, failed := usedBy(tx, task)
		if err = cmp.Or(err, unread, failed); found && len(used) > 0 && skill == "" && !slices.Contains(spent, task) {
			s.Request, s.Reply, s.Tools = clip.Line(s.Request, textShown), clip.Line(s.Reply, textShown), used
			p.Tasks = append(p.Tasks, s)
			alike[strings.Join(used, " ")]++
		}
	}
	p.Tasks = slices.DeleteFunc(p.Tasks, func(s success) bool { return alike[strings.Join(s.Tools, " ")] < successesForSkill })
	p.Tasks = p.Tasks[:min(len(p.Tasks), tasksShown)]
	return err
}

// addLessons takes the lessons about tasks that used a skill, where enough tasks under that skill have one.
func (p *practice) addLessons(tx *store.Tx, in chat.ID, spent []int64) error {
	all, err := store.All(tx, func(l *skillLesson) []any { return []any{&l.ID, &l.about, &l.createdAt, &l.Text} }, `
		SELECT id, about, created_at, text FROM lessons WHERE chat = $1 AND created_at >= $2 AND removed_at = 0 AND source <> $3 AND text <> ''
		ORDER BY id DESC LIMIT $4`, in, practiceBegins(), learned.Gate, lessonsShown)
	counted, under := map[int64]bool{}, map[string]int{}
	for _, l := range all {
		_, skill, failed := usedBy(tx, l.about)
		if err = cmp.Or(err, failed); skill != "" && !slices.Contains(spent, l.about) {
			l.Skill = skill
			p.Lessons = append(p.Lessons, l)
			if !counted[l.about] {
				counted[l.about], under[skill] = true, under[skill]+1
			}
		}
	}
	p.Lessons = slices.DeleteFunc(p.Lessons, func(l skillLesson) bool { return under[l.Skill] < mistakesForEdit })
	return err
}

// usedBy gives the tools that worked in a task, sorted, and the last skill that it activated.
func usedBy(tx *store.Tx, task int64) (used []string, skill string, _ error) {
	err := store.Each(tx, func(c *toolcall.Record) []any { return []any{&c.Tool, &c.Effect, &c.Outcome, &c.Output} }, func(c toolcall.Record) error {
		if name, ok := skills.Activated(c); ok {
			skill = name
		} else if !c.Effect.Loads() {
			used = append(used, c.Tool)
		}
		return nil
	}, `SELECT tool, effect, outcome, CASE effect WHEN $2 THEN output ELSE '' END FROM tool_use_log WHERE task_id = $1 AND outcome = 'ok' ORDER BY step, position`,
		task, toolcall.Load)
	slices.Sort(used)
	return slices.Compact(used), skill, err
}
