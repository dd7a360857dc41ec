package erase

import (
	"cmp"
	"maps"
	"slices"

	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory"
	"reins/memory/learned"
	"reins/tasks"
)

// sweep follows a target's text into all that the bot has written.
type sweep struct {
	target
	Report
	found    bool
	passages passages
	erased   map[chat.ID][]int64 // the ids of the rows that go, sorted
	newest   int64               // the last task there was at the start
	files    map[file]bool

	// reached holds the chats to which the text can have spread, and how far each one's rows are clean.
	reached              map[chat.ID]int64
	lastTask, lastLetter int64
	open                 []int64 // tasks that are left for the last transaction
}

type file struct {
	chat chat.ID
	path string
}

func newSweep(tx *store.Tx, t target) (_ *sweep, err error) {
	s := &sweep{target: t, passages: newPassages(), erased: map[chat.ID][]int64{}, files: map[file]bool{}, reached: map[chat.ID]int64{}}
	if err := s.findRows(tx); err != nil {
		return nil, err
	}
	err = store.Each(tx, func(c *[2]chat.ID) []any { return []any{&c[0], &c[1]} }, func(c [2]chat.ID) error {
		if reader, read := c[0], c[1]; len(s.erased[read]) > 0 {
			s.reached[reader] = 0
		}
		return nil
	}, `SELECT DISTINCT t.chat, r.chat FROM readings r JOIN bot_tasks t ON t.id = r.task_id WHERE t.chat <> r.chat`)
	if err != nil {
		return nil, err
	}
	s.found = len(s.refs) > 0
	err = tasks.List(tx, "", 0, func(t tasks.Task) error { // a request can outlast its message, or never have been kept as one
		if s.newest = t.ID; s.owns(t) {
			s.passages.add(t.Request)
			s.found, s.reached[t.Chat] = true, 0
		}
		return nil
	})
	return s, cmp.Or(err, s.findKeptBack(tx), s.learnPassages(tx))
}

func (s *sweep) subjects() (all []gates.Subject) {
	if s.account != "" {
		all = append(all, gates.OfAccount(s.account))
	}
	for _, id := range s.chats {
		all = append(all, gates.OfChat(id))
	}
	return all
}

func (s *sweep) findKeptBack(tx *store.Tx) (err error) {
	for _, subject := range s.subjects() {
		texts, failed := tasks.WordsKeptBack(tx, subject)
		for _, text := range texts {
			s.passages.add(text)
			s.found, s.Messages = true, s.Messages+1
		}
		err = cmp.Or(err, failed)
	}
	return err
}

func (s *sweep) findRows(tx *store.Tx) error {
	for _, id := range s.chats {
		refs, err := memory.OfChat(tx, id)
		if err != nil {
			return err
		}
		s.refs = append(s.refs, refs...)
	}
	slices.SortFunc(s.refs, func(a, b memory.Ref) int { return cmp.Compare(a.ID, b.ID) })
	s.refs = slices.CompactFunc(s.refs, func(a, b memory.Ref) bool { return a.ID == b.ID })
	for _, r := range s.refs {
		s.erased[r.Chat], s.reached[r.Chat] = append(s.erased[r.Chat], r.ID), 0
	}
	return nil
}

func (s *sweep) isWhole(id chat.ID) bool { return slices.Contains(s.chats, id) }

func (s *sweep) erases(in chat.ID, id int64) bool {
	_, found := slices.BinarySearch(s.erased[in], id)
	return found
}

func (s *sweep) owns(t tasks.Task) bool {
	theirs := s.isWhole(t.Chat) || chat.AccountOf(t.Chat, t.Sender) == s.account
	return t.Kind != Kind && (theirs && t.ID <= s.newest || s.erases(t.Chat, t.Message))
}

// learnPassages leaves out words that others wrote too. Those stay on record
// anyway, and to strike them from answers and notes would only spoil these.
func (s *sweep) learnPassages(tx *store.Tx) error {
	err := s.eachRow(tx, func(r memory.Row) {
		if s.erases(r.Chat, r.ID) && r.Text != "" {
			if s.Messages++; !r.IsAnswer {
				s.passages.add(r.Text)
			}
		}
	})
	var echoes []string
	err = cmp.Or(err, s.eachRow(tx, func(r memory.Row) {
		if !s.erases(r.Chat, r.ID) && !s.mayRedact(r) && !r.IsCommand && s.passages.redactPlain(r.Text) != r.Text {
			echoes = append(echoes, r.Text)
		}
	}))
	for _, text := range echoes {
		s.passages.spare(text)
	}
	s.Echoes = len(echoes)
	return err
}

// mayRedact reports whether a row that stays is the model's writing rather than a person's.
func (s *sweep) mayRedact(r memory.Row) bool { return r.IsAnswer || r.IsNote && !s.oneNote }

func (s *sweep) eachRow(tx *store.Tx, visit func(memory.Row)) error {
	for in := range s.reached {
		for after, more := int64(0), true; more; {
			rows, err := memory.Rows(tx, in, after, rowsAtOnce)
			if err != nil {
				return err
			}
			for _, r := range rows {
				visit(r)
				after = r.ID
			}
			more = len(rows) == rowsAtOnce
		}
	}
	return nil
}

func (s *sweep) findFiles(tx *store.Tx) error {
	type write struct {
		chat chat.ID
		toolcall.Record
	}
	return store.Each(tx, func(w *write) []any { return []any{&w.chat, &w.Args} }, func(w write) error {
		if _, reached := s.reached[w.chat]; reached && !s.isWhole(w.chat) {
			s.files[file{w.chat, tasks.ArgumentsOf(w.Record).Path}] = true
		}
		return nil
	}, `SELECT chat, args FROM tool_use_log JOIN bot_tasks ON id = task_id WHERE effect = 'write' AND outcome IN ('ok', 'running', 'interrupted')`)
}

// advance cleans one batch. Open tasks come in the transaction that finds all
// else clean, since they could otherwise copy the text again.
func (s *sweep) advance(tx *store.Tx) (done bool, err error) {
	for _, part := range []func(*store.Tx) (bool, error){s.nextTasks, s.nextRows, s.nextLetters} {
		if done, err := part(tx); !done || err != nil {
			return false, err
		}
	}
	for _, id := range s.open {
		t, _, err := tasks.ByID(tx, id)
		if err = cmp.Or(err, s.cleanTask(tx, t)); err != nil {
			return false, err
		}
	}
	for _, id := range s.chats {
		err = cmp.Or(err, memory.EraseInstructions(tx, id), learned.Erase(tx, id))
	}
	for _, subject := range s.subjects() {
		err = cmp.Or(err, tasks.DropKeptBack(tx, subject))
	}
	return true, cmp.Or(err, s.cleanSchedules(tx), learned.Redact(tx, s.passages.redact), memory.RedactCommands(tx, s.passages.redact))
}

func (s *sweep) nextTasks(tx *store.Tx) (done bool, err error) {
	type head struct {
		id   int64
		chat chat.ID
	}
	heads, err := store.All(tx, func(h *head) []any { return []any{&h.id, &h.chat} },
		`SELECT id, chat FROM bot_tasks WHERE id > $1 AND kind <> $2 ORDER BY id LIMIT $3`, s.lastTask, Kind, rowsAtOnce)
	cleaned := 0
	for _, h := range heads {
		if cleaned == tasksAtOnce || err != nil {
			return false, err
		}
		s.lastTask = h.id
		if _, reached := s.reached[h.chat]; !reached && h.chat.Channel() != tasks.Nightly.Channel() { // whose reports quote from every chat
			continue
		}
		var t tasks.Task
		if t, _, err = tasks.ByID(tx, h.id); t.EndedAt.IsZero() {
			s.open = append(s.open, t.ID)
		} else {
			cleaned, err = cleaned+1, s.cleanTask(tx, t)
		}
	}
	return len(heads) < rowsAtOnce, err
}

func (s *sweep) nextRows(tx *store.Tx) (done bool, err error) {
	room := rowsAtOnce
	for _, in := range slices.Sorted(maps.Keys(s.reached)) {
		rows, err := memory.Rows(tx, in, s.reached[in], room)
		for _, r := range rows {
			if s.reached[in] = r.ID; !s.mayRedact(r) || s.erases(in, r.ID) {
				continue
			}
			if text := s.passages.redact(r.Text); text != r.Text {
				err = cmp.Or(err, memory.Rewrite(tx, r.Ref, text))
			}
		}
		if room -= len(rows); room == 0 || err != nil {
			return false, err
		}
	}
	return true, nil
}

// nextLetters cleans what belongs to no task: replies to commands, and notices for the owner.
func (s *sweep) nextLetters(tx *store.Tx) (done bool, err error) {
	letters, err := store.All(tx, func(l *tasks.Letter) []any { return []any{&l.ID, &l.Chat, &l.Lane, &l.Asks, &l.Text} },
		`SELECT id, chat, lane, asks, text FROM outbox WHERE task_id = 0 AND id > $1 ORDER BY id LIMIT $2`, s.lastLetter, rowsAtOnce)
	for _, l := range letters {
		s.lastLetter = l.ID
		text := l.Text
		if _, reached := s.reached[l.Chat]; s.isWhole(l.Chat) && !l.Asks {
			text = Mark
		} else if reached || l.Lane == string(l.Chat) && !l.Asks {
			text = s.passages.redact(text)
		}
		if text != l.Text {
			err = cmp.Or(err, tx.Exec(`UPDATE outbox SET text = $2 WHERE id = $1`, l.ID, text))
		}
	}
	return len(letters) < rowsAtOnce, err
}
