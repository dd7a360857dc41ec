package memory

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory/search"
)

// LongestNote is in characters.
const LongestNote = 1000

// The reasons why a note cannot be written.
var (
	ErrNoNote    = errors.New("this chat has no such note")
	ErrNotYours  = errors.New("only its author or the owner may change a note")
	ErrForgotten = errors.New(`this member asked not to be recorded; they can undo that by saying "remember me"`)
	ErrBadNote   = errors.New("the note was not saved")
)

// Note is one version of a note: from HeldFrom on, Text is so. A later version
// overrules it from its own HeldFrom on.
type Note struct {
	Number     int64 // the same in every version
	ID         int64 // of the message that holds Text
	Chat       chat.ID
	Text       string
	Retired    bool // the note holds no longer, and Text is empty
	Author     chat.UserID
	AuthorName string
	ByOwner    bool
	Direct     bool  // it was made in a DM
	Source     int64 // the message that asked for it
	Replaces   int64 // the ID of the version before
	HeldFrom   store.Time
	LearnedAt  store.Time
	ClosedAt   store.Time // when we learned the next version

	role     Role
	heat     float64
	warmedAt store.Time
	place    place
	consent  Consent
}

const selectNotes = `SELECT n.number, m.id, n.chat, m.text, n.retired, m.sender, m.sender_name, n.by_owner, n.direct, n.source, n.replaces,
	n.held_from, n.learned_at, n.closed_at, m.role, n.heat, n.warmed_at, n.place, n.consent
	FROM notes n CROSS JOIN messages m WHERE m.id = n.message_id ` // CROSS makes SQLite start from the few notes

func noteColumns(n *Note) []any {
	return []any{&n.Number, &n.ID, &n.Chat, &n.Text, &n.Retired, &n.Author, &n.AuthorName, &n.ByOwner, &n.Direct, &n.Source, &n.Replaces,
		&n.HeldFrom, &n.LearnedAt, &n.ClosedAt, &n.role, &n.heat, &n.warmedAt, &n.place, &n.consent}
}

// Author is who writes a version of a note, where, and when.
type Author struct {
	Chat    chat.ID
	Direct  bool
	User    chat.UserID
	Name    string
	IsOwner bool
	Source  int64 // the message in which they asked
	Now     time.Time
}

func (a Author) version(text string, since time.Time) Note {
	now := store.Time{Time: a.Now.Truncate(time.Millisecond)}
	n := Note{
		Chat: a.Chat, Text: strings.TrimSpace(text), Author: a.User, AuthorName: a.Name, ByOwner: a.IsOwner, Direct: a.Direct,
		Source: a.Source, HeldFrom: store.Time{Time: since}, LearnedAt: now,
	}
	if since.IsZero() {
		n.HeldFrom = now
	}
	return n
}

// Remember makes a note that holds since a time, or if that is zero, from now
// on. If its author already has a note with that text, it returns that one.
func Remember(tx *store.Tx, by Author, text string, since time.Time) (Note, error) {
	n := by.version(text, since)
	if err := check(tx, n); err != nil {
		return Note{}, err
	}
	same, found, err := store.One(tx, noteColumns,
		selectNotes+`AND n.chat = $1 AND m.role = 'note' AND m.sender = $2 AND m.text = $3 AND ($4 OR n.held_from = $5)`,
		n.Chat, n.Author, n.Text, since.IsZero(), n.HeldFrom)
	if found || err != nil {
		return same, err
	}
	if n.Number, err = store.NextNumber(tx); err != nil {
		return Note{}, err
	}
	return open(tx, n, nil)
}

// Correct gives a note a new text, which holds since a time or from now on.
func Correct(tx *store.Tx, by Author, number int64, text string, since time.Time) (Note, error) {
	return revise(tx, number, by.version(text, since))
}

// Retire records that a note has not held since a time, or holds no longer.
func Retire(tx *store.Tx, by Author, number int64, since time.Time) (Note, error) {
	if since.After(by.Now) {
		return Note{}, fmt.Errorf("%w: it cannot be retired ahead of time; correct its text to say when it ends", ErrBadNote)
	}
	n := by.version("", since)
	n.Retired = true
	return revise(tx, number, n)
}

func revise(tx *store.Tx, number int64, next Note) (Note, error) {
	last, found, err := lastVersion(tx, next.Chat, number)
	switch {
	case err != nil:
		return Note{}, err
	case !found || last.role == Hidden:
		return Note{}, ErrNoNote
	case !next.ByOwner && next.Author != last.Author:
		return Note{}, ErrNotYours
	}
	if err := check(tx, next); err != nil {
		return Note{}, err
	}
	next.Number, next.heat, next.warmedAt = number, last.heat, last.warmedAt
	if next.ByOwner && !next.Retired && !next.HeldFrom.After(next.LearnedAt.Time) { // a member's new text needs a new yes
		next.place = last.place
	}
	return follow(tx, last, next, nil)
}

func lastVersion(tx *store.Tx, in chat.ID, number int64) (Note, bool, error) {
	return store.One(tx, noteColumns, selectNotes+`AND n.chat = $1 AND n.number = $2 AND n.closed_at = 0`, in, number)
}

func check(tx *store.Tx, n Note) error {
	switch length := utf8.RuneCountInString(n.Text); {
	case length == 0 && !n.Retired:
		return fmt.Errorf("%w: it has no text", ErrBadNote)
	case length > LongestNote:
		return fmt.Errorf("%w: it has %d characters, and the limit is %d; shorten or split it", ErrBadNote, length, LongestNote)
	}
	forgotten, err := IsForgotten(tx, chat.AccountOf(n.Chat, n.Author))
	if forgotten {
		return ErrForgotten
	}
	return err
}

// follow closes a note's last version and opens the next.
func follow(tx *store.Tx, last, next Note, key *string) (Note, error) {
	if err := search.Drop(tx, last.ID); err != nil {
		return Note{}, err
	}
	err := errors.Join(
		tx.Exec(`UPDATE messages SET role = 'old_note' WHERE id = $1 AND role = 'note'`, last.ID),
		tx.Exec(`UPDATE notes SET closed_at = $2, place = '' WHERE message_id = $1`, last.ID, next.LearnedAt))
	if err != nil {
		return Note{}, err
	}
	next.Replaces = last.ID
	return open(tx, next, key)
}

// open stores a version. Only an imported one has a key.
func open(tx *store.Tx, n Note, key *string) (_ Note, err error) {
	if n.role = OpenNote; n.Retired {
		n.role = OldNote
	}
	n.ID, _, err = store.One(tx, store.Value[int64], `
		INSERT INTO messages (chat, platform_key, thread, role, sender, sender_name, text, sent_at) VALUES ($1, $2, '', $3, $4, $5, $6, $7) RETURNING id`,
		n.Chat, key, n.role, n.Author, n.AuthorName, n.Text, n.LearnedAt)
	if err != nil {
		return Note{}, err
	}
	return n, tx.Exec(`
		INSERT INTO notes (message_id, number, chat, by_owner, direct, source, replaces, retired, held_from, learned_at, heat, warmed_at, place)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		n.ID, n.Number, n.Chat, n.ByOwner, n.Direct, n.Source, n.Replaces, n.Retired, n.HeldFrom, n.LearnedAt, n.heat, n.warmedAt, n.place)
}

// RestoreNote stores an imported version under its key: the first of a new
// note, or the one after the version that n.Replaces names.
func RestoreNote(tx *store.Tx, n Note, key string) error {
	if err := check(tx, n); err != nil {
		return err
	}
	last, found, err := NoteAt(tx, n.Chat, n.Replaces)
	switch {
	case err != nil:
	case found && last.ClosedAt.IsZero():
		n.Number = last.Number
		_, err = follow(tx, last, n, &key)
	case n.Replaces != 0:
		err = fmt.Errorf("%w: the version that it replaces has been changed or erased since", ErrBadNote)
	default:
		if n.Number, err = store.NextNumber(tx); err == nil {
			_, err = open(tx, n, &key)
		}
	}
	return err
}

// NoteAt returns the version whose text is in the message with this id.
func NoteAt(tx *store.Tx, in chat.ID, id int64) (Note, bool, error) {
	return store.One(tx, noteColumns, selectNotes+`AND n.message_id = $2 AND n.chat = $1 AND m.role <> 'hidden'`, in, id)
}

// History lists a note's versions in the order in which we learned them.
func History(tx *store.Tx, in chat.ID, number int64) ([]Note, error) {
	return store.All(tx, noteColumns, selectNotes+`AND n.chat = $1 AND n.number = $2 AND m.role <> 'hidden' ORDER BY n.message_id`, in, number)
}

// NotesAsOf lists the notes that held at one time, as we believed at another.
func NotesAsOf(tx *store.Tx, in chat.ID, held, believed time.Time) ([]Note, error) {
	notes, err := store.All(tx, noteColumns, selectNotes+`AND n.message_id IN (
		SELECT max(message_id) FROM notes WHERE chat = $1 AND held_from <= $2 AND learned_at <= $3 GROUP BY number) ORDER BY n.number`,
		in, store.Time{Time: held}, store.Time{Time: believed})
	return slices.DeleteFunc(notes, func(n Note) bool { return n.Retired || n.role == Hidden }), err
}

// LatestNotes lists the last version of a chat's newest notes, retired ones too.
func LatestNotes(tx *store.Tx, in chat.ID, count int) ([]Note, error) {
	return store.All(tx, noteColumns, selectNotes+`AND n.chat = $1 AND n.closed_at = 0 AND m.role <> 'hidden' ORDER BY n.number DESC LIMIT $2`, in, count)
}
