package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/search"
)

// Exported is one line of an export, which Lines reads back.
type Exported struct {
	ID      string    `json:"id"`
	Chat    chat.ID   `json:"chat"`
	Sender  string    `json:"sender"`
	Time    time.Time `json:"time"`
	Text    string    `json:"text"`
	Details Details   `json:"reins"`
}

// Details is what an exported line holds beyond what any source has.
type Details struct {
	Role    memory.Role  `json:"role"` // talk, request, answer or note
	Account chat.UserID  `json:"account,omitempty"`
	Thread  string       `json:"thread,omitempty"`
	ReplyTo string       `json:"reply_to,omitempty"` // the id of the request that an answer or a note came of
	Note    *NoteDetails `json:"note,omitempty"`
}

// NoteDetails makes a line one version of a note.
type NoteDetails struct {
	Number   json.Number `json:"number"` // an import gives it a new one
	Replaces string      `json:"replaces,omitempty"`
	HeldFrom Text        `json:"held_from"`
	Retired  bool        `json:"retired,omitempty"`
	ByOwner  bool        `json:"by_owner,omitempty"`
	Direct   bool        `json:"direct,omitempty"`
}

// ownKey stands in for the platform's key of an answer or a note, which has none.
const ownKey = "reins-%d-%d"

type stored struct {
	memory.Entry
	replyTo int64
}

const selectStored = `SELECT ` + search.HitFields + `, reply_to FROM messages WHERE chat = $1 `

func storedColumns(s *stored) []any { return append(search.HitColumns(&s.Entry), &s.replyTo) }

func (s stored) key() string {
	return cmp.Or(s.Key, fmt.Sprintf(ownKey, s.ID, s.SentAt.UnixMilli()))
}

func keyOf(tx *store.Tx, in chat.ID, id int64) (string, error) {
	if id == 0 {
		return "", nil
	}
	s, found, err := store.One(tx, storedColumns, selectStored+`AND id = $2 AND role <> 'hidden'`, in, id)
	if !found {
		return "", err
	}
	return s.key(), err
}

// Export yields a chat's messages and each version of its notes, in the order
// in which they were stored. What is hidden is left out.
func Export(tx *store.Tx, in chat.ID, zone *time.Location, yield func(Exported) error) error {
	return store.InPages(tx, storedColumns, func(s stored) (err error) {
		line := Exported{
			ID: s.key(), Chat: in, Sender: cmp.Or(s.SenderName, string(s.Sender), "reins"), Time: s.SentAt.In(zone), Text: s.Text,
			Details: Details{Role: memory.Role(s.Role), Account: s.Sender, Thread: s.Thread},
		}
		if line.Details.Role == memory.OpenNote || line.Details.Role == memory.OldNote {
			line.Details.Role = memory.OpenNote
			if line.Details.Note, s.replyTo, err = noteDetails(tx, in, s.ID, zone); line.Details.Note == nil {
				return err
			}
		}
		if line.Details.ReplyTo, err = keyOf(tx, in, s.replyTo); err != nil {
			return err
		}
		return yield(line)
	}, selectStored+`AND role NOT IN ('hidden', 'command') AND id > $2 ORDER BY id`, stored{}, func(last stored) []any { return []any{in, last.ID} })
}

// noteDetails is nil for a note whose last version is hidden: an import would revive an earlier one.
func noteDetails(tx *store.Tx, in chat.ID, id int64, zone *time.Location) (_ *NoteDetails, source int64, _ error) {
	n, found, err := memory.NoteAt(tx, in, id)
	if !found {
		return nil, 0, err
	}
	versions, err := memory.History(tx, in, n.Number)
	if err != nil || !versions[len(versions)-1].ClosedAt.IsZero() {
		return nil, 0, err
	}
	details := &NoteDetails{
		Number: json.Number(strconv.FormatInt(n.Number, 10)), HeldFrom: Text(n.HeldFrom.In(zone).Format(time.RFC3339Nano)),
		Retired: n.Retired, ByOwner: n.ByOwner, Direct: n.Direct,
	}
	if i := slices.IndexFunc(versions, func(v memory.Note) bool { return v.ID == id }); i > 0 {
		if details.Replaces, err = keyOf(tx, in, versions[i-1].ID); err != nil {
			return nil, 0, err
		}
	}
	return details, n.Source, nil
}
