package erase

import (
	"cmp"
	"reflect"
	"slices"

	"reins/configs"
	"reins/internal/goal"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/learned"
	"reins/tasks"
)

// column is a place where a task keeps text. Its rows have a key of two numbers.
type column struct {
	read, write string
	holds       content
}

type content int

const (
	prose     content = iota
	arguments         // JSON as the model wrote it
	record            // JSON of our own
)

// cleaned is what stays of a text: nothing if it is to be blank, and otherwise all but the passages.
func (s *sweep) cleaned(text string, kind content, blank bool) string {
	switch {
	case blank && kind == prose:
		return Mark
	case blank:
		return "{}"
	case kind == record:
		return s.passages.redactRecord(text)
	}
	return s.passages.redact(text)
}

func trailColumns() []column {
	return []column{
		{`SELECT seq, 0, body FROM task_steps WHERE task_id = $1`,
			`UPDATE task_steps SET body = $4 WHERE task_id = $1 AND seq = $2`, record},
		{`SELECT step, position, args FROM tool_use_log WHERE task_id = $1`,
			`UPDATE tool_use_log SET args = $4 WHERE task_id = $1 AND step = $2 AND position = $3`, arguments},
		{`SELECT step, position, output FROM tool_use_log WHERE task_id = $1 AND output <> ''`,
			`UPDATE tool_use_log SET output = $4 WHERE task_id = $1 AND step = $2 AND position = $3`, prose},
		{`SELECT step, position, receipt FROM tool_use_log WHERE task_id = $1 AND receipt <> ''`,
			`UPDATE tool_use_log SET receipt = $4 WHERE task_id = $1 AND step = $2 AND position = $3`, prose},
		{`SELECT id, 0, action FROM approvals WHERE task_id = $1`,
			`UPDATE approvals SET action = $4, standing = FALSE WHERE task_id = $1 AND id = $2`, record},
		{`SELECT id, 0, remark FROM approvals WHERE task_id = $1 AND remark <> ''`,
			`UPDATE approvals SET remark = $4 WHERE task_id = $1 AND id = $2`, prose},
		{`SELECT id, 0, text FROM outbox WHERE task_id = $1 UNION SELECT o.id, 0, o.text FROM approvals a
			JOIN approval_notices ON approval_id = a.id JOIN outbox o ON o.id = letter_id WHERE a.task_id = $1`,
			`UPDATE outbox SET text = $4, file = '' WHERE id = $2`, prose},
		{`SELECT number, 0, body FROM coding_attempts WHERE task_id = $1`,
			`UPDATE coding_attempts SET body = $4 WHERE task_id = $1 AND number = $2`, record},
		{`SELECT attempt, 0, log FROM swaps WHERE task_id = $1 AND log <> ''`,
			`UPDATE swaps SET log = $4 WHERE task_id = $1 AND attempt = $2`, prose},
		{`SELECT 0, 0, cause FROM bot_tasks WHERE id = $1 AND cause <> ''`,
			`UPDATE bot_tasks SET cause = $4 WHERE id = $1`, prose},
	}
}

func (s *sweep) cleanTrail(tx *store.Tx, task int64, blank bool) (changed bool, err error) {
	type cell struct {
		major, minor int64
		text         string
	}
	for _, c := range trailColumns() {
		cells, err := store.All(tx, func(c *cell) []any { return []any{&c.major, &c.minor, &c.text} }, c.read, task)
		for _, old := range cells {
			if text := s.cleaned(old.text, c.holds, blank); text != old.text {
				changed, err = true, cmp.Or(err, tx.Exec(c.write, task, old.major, old.minor, text))
			}
		}
		if err != nil {
			return false, err
		}
	}
	return changed, nil
}

// cleanTask blanks the trail of a task that was the target's or that looked the
// target up, since the model may have put it in other words. From any other
// task it takes the passages. Which tools ran, and how they ended, stays.
func (s *sweep) cleanTask(tx *store.Tx, t tasks.Task) error {
	readings, err := familyReadings(tx, t)
	if err != nil {
		return err
	}
	blank := s.owns(t) || slices.ContainsFunc(readings, func(r memory.Reading) bool { return r.HoldsAny(s.erased[r.Chat]) })
	changed, err := s.cleanTrail(tx, t.ID, blank)
	err = cmp.Or(err, memory.DropTexts(tx, t.ID, func(saved memory.Text) bool {
		all := saved.Address + "\n" + saved.Details + "\n" + saved.Body
		return blank || s.passages.redactPlain(all) != all
	}))
	if blank {
		err = cmp.Or(err, s.takeAnswers(tx, t), learned.Unlearn(tx, t.ID))
	}
	if clean := s.cleanOrders(t, blank); !reflect.DeepEqual(clean, t) {
		changed, t = true, clean
		err = cmp.Or(err, tx.Exec(`UPDATE bot_tasks SET request = $2, sender_name = $3, brief = $4 WHERE id = $1`, t.ID, t.Request, t.SenderName, t.Brief))
	}
	if blank && changed {
		s.Tasks++
	}
	switch {
	case err != nil || !t.EndedAt.IsZero():
		return err
	case blank || changed: // it cannot go on from a trail with holes
		return stop(tx, t)
	}
	return tasks.Restart(tx, t)
}

// familyReadings adds what a task may have been told: by those that led to it, and by its sub-agents.
func familyReadings(tx *store.Tx, t tasks.Task) (all []memory.Reading, err error) {
	family, err := tasks.Children(tx, t.ID)
	for found := true; found && err == nil; {
		if family, found = append(family, t), t.Brief.Parent != 0; found {
			t, found, err = tasks.ByID(tx, t.Brief.Parent)
		}
	}
	for _, member := range family {
		readings, failed := memory.Readings(tx, member.ID)
		all, err = append(all, readings...), cmp.Or(err, failed)
	}
	return all, err
}

// cleanOrders returns t with its request and its brief cleaned. What another
// person asked for stays; what a model wrote is treated as its trail is.
func (s *sweep) cleanOrders(t tasks.Task, blank bool) tasks.Task {
	clean := func(text string) string { return s.cleaned(text, prose, blank && text != "") }
	t.Brief.Data, t.Brief.Given = clean(t.Brief.Data), clean(t.Brief.Given)
	if s.owns(t) {
		t.SenderName = Mark
	} else if !t.Brief.Tainted {
		return t
	}
	t.Request, t.Brief.Criteria = clean(t.Request), slices.Clone(t.Brief.Criteria)
	for i, c := range t.Brief.Criteria {
		t.Brief.Criteria[i] = goal.Criterion{Command: clean(c.Command), File: clean(c.File), Statement: clean(c.Statement)}
	}
	return t
}

// takeAnswers adds a task's answers to what goes, so that a later task that looked them up is found too.
func (s *sweep) takeAnswers(tx *store.Tx, t tasks.Task) error {
	answers, err := memory.AnswersOf(tx, t.Message, t.ID)
	for _, a := range answers {
		if at, known := slices.BinarySearch(s.erased[a.Chat], a.ID); !known {
			s.erased[a.Chat], s.refs = slices.Insert(s.erased[a.Chat], at, a.ID), append(s.refs, a)
			s.Messages++
		}
	}
	return cmp.Or(err, memory.Blank(tx, answers...))
}

func stop(tx *store.Tx, t tasks.Task) error {
	ledger, err := tasks.Stop(tx, t, configs.PhrasesIn(t.Language), "the owner erased text that it held")
	if err == nil {
		_, err = tasks.Post(tx, tasks.Letter{Task: t.ID, Lane: tasks.Lane(t.Chat, t.Thread, t.Sender), Chat: t.Chat, Thread: t.Thread, Text: ledger})
	}
	return err
}
