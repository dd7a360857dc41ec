// Package proposal holds what waits for the owner's word, other than a tool
// call: rules, resident notes and erasures. A proposal is a stored row that is
// decided once, in code, and nothing changes before that.
package proposal

import (
	"database/sql/driver"

	"reins/internal/chat"
	"reins/internal/rule"
	"reins/internal/store"
	"reins/memory/learned"
	"reins/tasks"
)

// Kind is what a yes would do.
type Kind string

// The kinds.
const (
	Rule     Kind = "rule"
	Instinct Kind = "instinct"
	Tighten  Kind = "tighten"
	Retire   Kind = "retire"
	Note     Kind = "note"
	Erase    Kind = "erase"
)

// Enacts reports whether a yes puts a text in force.
func (k Kind) Enacts() bool { return k == Rule || k == Instinct || k == Tighten }

// Proposal is a row of proposals.
type Proposal struct {
	ID        int64
	Kind      Kind
	Chat      chat.ID // empty if it is for every chat
	Topic     learned.Topic
	Text      string
	Gate      rule.Check
	Basis     Basis
	Status    tasks.Decision
	CreatedAt store.Time
}

// Basis is why something is proposed, and to what. It holds nobody's words.
type Basis struct {
	Source   learned.Source `json:"source,omitempty"`
	Seen     []store.Time   `json:"seen,omitempty"` // when each mistake came to light
	Effect   learned.Effect `json:"effect,omitzero"`
	Ends     []int64        `json:"ends,omitempty"`   // the rules that a yes ends
	Shared   []int64        `json:"shared,omitempty"` // the chats' rules from which an instinct comes
	Keeps    int64          `json:"keeps,omitempty"`  // the rule that makes them needless
	Backtest Backtest       `json:"backtest,omitzero"`
	Target   Target         `json:"target,omitzero"`
	Skill    ForSkill       `json:"skill,omitzero"`
}

// Value implements driver.Valuer.
func (b Basis) Value() (driver.Value, error) { return store.ToJSON(b) }

// Scan implements sql.Scanner.
func (b *Basis) Scan(src any) error { return store.FromJSON(src, b) }

const selectProposals = `SELECT id, kind, chat, topic, text, gate, basis, status, created_at FROM proposals `

func columns(p *Proposal) []any {
	return []any{&p.ID, &p.Kind, &p.Chat, &p.Topic, &p.Text, &p.Gate, &p.Basis, &p.Status, &p.CreatedAt}
}

// Make stores a proposal, under the next number unless it has one.
func Make(tx *store.Tx, p Proposal) (_ Proposal, err error) {
	if p.ID == 0 {
		if p.ID, err = store.NextNumber(tx); err != nil {
			return p, err
		}
	}
	if p.Status = tasks.Undecided; p.Kind.Enacts() && p.Gate != (rule.Check{}) {
		if p.Basis.Backtest, err = backtest(tx, p.Chat, p.Gate); err != nil {
			return p, err
		}
	}
	return p, tx.Exec(`INSERT INTO proposals (id, kind, chat, topic, text, gate, basis, status, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		p.ID, p.Kind, p.Chat, p.Topic, p.Text, p.Gate, p.Basis, p.Status, store.Now())
}

// ByID reports false if the number is not a proposal's.
func ByID(tx *store.Tx, id int64) (Proposal, bool, error) {
	return store.One(tx, columns, selectProposals+`WHERE id = $1`, id)
}

// Pending lists what waits, oldest first.
func Pending(tx *store.Tx) ([]Proposal, error) {
	return store.All(tx, columns, selectProposals+`WHERE status = 'pending' ORDER BY id`)
}

// Latest is the last proposal on a topic in a chat.
func Latest(tx *store.Tx, in chat.ID, topic learned.Topic) (Proposal, bool, error) {
	return store.One(tx, columns, selectProposals+`WHERE topic = $1 AND chat = $2 ORDER BY id DESC LIMIT 1`, topic, in)
}

// Offer makes a proposal unless the owner has had the matter before them, and
// the evidence, given by its numbers, has nothing new since. It reports whether it did.
func Offer(tx *store.Tx, p Proposal, evidence []int64) (bool, error) {
	last, found, err := Latest(tx, p.Chat, p.Topic)
	if err != nil || last.Status == tasks.Undecided {
		return false, err
	}
	needed, fresh := 1, 0
	if last.Kind == Retire && last.Status == tasks.Approved { // a rule that was ended has to earn its place afresh
		needed = 2
	}
	for _, id := range evidence {
		if id > last.ID {
			fresh++
		}
	}
	if found && fresh < needed {
		return false, nil
	}
	_, err = Make(tx, p)
	return err == nil, err
}
