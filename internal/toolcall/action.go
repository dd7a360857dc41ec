package toolcall

import (
	"database/sql/driver"

	"reins/internal/chat"
	"reins/internal/store"
)

// Action is what a call would do, as code works it out from the checked
// arguments. The gates decide on it, and an approval is bound to all of it.
type Action struct {
	Tool    string     `json:"tool"`
	Effect  Effect     `json:"effect"`
	Args    string     `json:"args"`              // JSON, in one spelling
	Subject string     `json:"subject,omitempty"` // the main argument
	Title   chat.Words `json:"title,omitzero"`    // code's own words for what the owner is asked; Subject is shown under it
	To      chat.ID    `json:"to,omitempty"`      // where Speech goes
	Speech  string     `json:"speech,omitempty"`  // text of the model's that would reach a chat
	Repeats chat.Words `json:"repeats,omitzero"`  // the times of a schedule that recurs, as code words them
	Watches string     `json:"watches,omitempty"` // an address that it would go on fetching
	Grants  Grants     `json:"grants,omitzero"`
	Relays  bool       `json:"relays,omitempty"`   // it queues a task that no person asked for
	IsCheck bool       `json:"is_check,omitempty"` // it is an acceptance check, which code runs after each round
}

// Grants is what a command gets beyond its chat's workspace.
type Grants struct {
	Reads     []string `json:"reads,omitempty"`
	Writes    []string `json:"writes,omitempty"`
	Variables []string `json:"variables,omitempty"` // names only
	Network   bool     `json:"network,omitempty"`
}

// Recurs reports whether the action sets a schedule that repeats.
func (a Action) Recurs() bool { return a.Repeats != chat.Words{} }

// Leaves reports whether the action could carry data out of a chat, or act outside it.
func (a Action) Leaves(in chat.ID) bool {
	switch a.Effect {
	case Search, Fetch, Read, Write, Remember, Load: // a fetch has a gate of its own
		return false
	case Schedule:
		return a.Grants.Network
	case Send:
		return a.To != in
	case Exec:
		return a.Grants.Network || len(a.Grants.Writes) > 0 || len(a.Grants.Variables) > 0
	}
	return true
}

// Value implements driver.Valuer. Equal actions have equal values.
func (a Action) Value() (driver.Value, error) { return store.ToJSON(a) }

// Scan implements sql.Scanner.
func (a *Action) Scan(src any) error { return store.FromJSON(src, a) }
