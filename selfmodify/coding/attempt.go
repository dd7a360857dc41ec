package coding

import (
	"database/sql/driver"
	"slices"

	"reins/internal/store"
	"reins/selfmodify/repo"
)

// Stage is where an attempt stands.
type Stage string

// An attempt goes through these in order, or ends in one of the last five.
const (
	Making   Stage = "making"
	Checking Stage = "checking"
	Asking   Stage = "asking"
	Approved Stage = "approved"
	Applying Stage = "applying"
	Applied  Stage = "applied"
	Landed   Stage = "landed"

	Failed     Stage = "failed"
	RolledBack Stage = "rolled_back"
	Conflicted Stage = "conflicted" // with what landed meanwhile, so it is redone
	Merged     Stage = "merged"     // with what landed meanwhile, into the next attempt
	Abandoned  Stage = "abandoned"  // with the node that made it, so the task begins again
)

// Attempt is the record of one commit that a task made, and of what became of it.
type Attempt struct {
	Task      int64      `json:"task"`
	Number    int        `json:"number"`
	Repo      string     `json:"repo"`
	Stage     Stage      `json:"stage"`
	Base      string     `json:"base"`
	Commit    string     `json:"commit,omitempty"` // its first parent is Base
	HasTurn   bool       `json:"-"`
	CreatedAt store.Time `json:"created_at"`
	Record
}

// Record is the part of an attempt that is stored as JSON.
type Record struct {
	Node     string      `json:"node,omitempty"`    // in whose data folder its worktree and commits are
	Target   string      `json:"target"`            // the branch to land on
	Branch   string      `json:"branch,omitempty"`  // that holds Commit in the main checkout
	Address  string      `json:"address,omitempty"` // of its pull request
	Files    []repo.File `json:"files,omitempty"`
	Diff     string      `json:"diff,omitempty"`
	Report   string      `json:"report,omitempty"` // the maker's own words
	Results  []Result    `json:"results,omitempty"`
	Warnings []Warning   `json:"warnings,omitempty"`

	Start    string     `json:"start,omitempty"`    // the commit that the maker began from
	Feedback string     `json:"feedback,omitempty"` // what it was told of the attempt before
	Child    int64      `json:"child,omitempty"`    // the task of our own maker
	Litter   []string   `json:"litter,omitempty"`   // files that the set-up changed
	Checkout repo.State `json:"checkout,omitzero"`  // the main one, before the maker began
	AskedAt  int        `json:"asked_at,omitempty"` // the step that the owner's yes is bound to
	Built    string     `json:"built,omitempty"`    // the digest of a file that a Gate made for Apply
}

// Result is how a required step ended.
type Result struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Log    string `json:"log,omitempty"`
}

// Warning is something that the reviewer and the owner should look at.
type Warning struct {
	Kind string `json:"kind"` // a key of Phrases.Coding.Warnings
	Path string `json:"path"`
}

// Paths lists the changed files. A renamed one is there under both names.
func (r Record) Paths() []string { return repo.Paths(r.Files) }

// Failure is the first step that did not pass.
func (r Record) Failure() (Result, bool) {
	if i := slices.IndexFunc(r.Results, func(r Result) bool { return !r.Passed }); i >= 0 {
		return r.Results[i], true
	}
	return Result{}, false
}

// Value implements driver.Valuer.
func (r Record) Value() (driver.Value, error) { return store.ToJSON(r) }

// Scan implements sql.Scanner.
func (r *Record) Scan(src any) error { return store.FromJSON(src, r) }

// Attempts lists a task's attempts, in order.
func Attempts(tx *store.Tx, task int64) ([]Attempt, error) {
	return store.All(tx, func(a *Attempt) []any {
		return []any{&a.Task, &a.Number, &a.Repo, &a.Stage, &a.Base, &a.Commit, &a.HasTurn, &a.CreatedAt, &a.Record}
	}, `SELECT task_id, number, repo, stage, base_id, commit_id, has_turn, created_at, body FROM coding_attempts WHERE task_id = $1 ORDER BY number`, task)
}

// lastWork is the last attempt that changed a file, or nil. A round may be halted before it has.
func lastWork(attempts []Attempt) *Attempt {
	for i, a := range slices.Backward(attempts) {
		if len(a.Files) > 0 {
			return &attempts[i]
		}
	}
	return nil
}

// lastOf is the zero Attempt if there is none.
func lastOf(attempts []Attempt) *Attempt {
	if len(attempts) == 0 {
		return &Attempt{}
	}
	return &attempts[len(attempts)-1]
}

func (a *Attempt) save(tx *store.Tx) error {
	return tx.Exec(`
		INSERT INTO coding_attempts (task_id, number, repo, stage, base_id, commit_id, has_turn, created_at, body) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (task_id, number) DO UPDATE SET stage = $4, commit_id = $6, has_turn = $7, body = $9`,
		a.Task, a.Number, a.Repo, a.Stage, a.Base, a.Commit, a.HasTurn, a.CreatedAt, a.Record)
}
