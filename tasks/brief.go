package tasks

import (
	"database/sql/driver"

	"reins/internal/goal"
	"reins/internal/store"
)

// Brief is what a task carries besides its request. It is fixed when the task is queued.
type Brief struct {
	Schedule int64 `json:"schedule,omitempty"` // whose run this is; "approve always" then holds for that schedule alone
	// Data is text from outside, such as a webhook's payload or a previous result. It is shown as untrusted.
	Data string `json:"data,omitempty"`
	// Given is what people wrote when they set a job. Its links may be fetched even if the request is Tainted.
	Given string `json:"given,omitempty"`
	// MaySkip lets the task end without a word, if the model has nothing to say.
	MaySkip bool `json:"may_skip,omitempty"`

	Criteria []goal.Criterion `json:"criteria,omitempty"`
	Bounds   []goal.Bounds    `json:"bounds,omitempty"` // handed down by the tasks that led to this one
	Parent   int64            `json:"parent,omitempty"` // of a sub-agent or a follow-up
	Depth    int              `json:"depth,omitempty"`
	Tainted  bool             `json:"tainted,omitempty"` // its request was written by a model that had read untrusted text

	Change Change `json:"change,omitzero"`
}

// Value implements driver.Valuer.
func (b Brief) Value() (driver.Value, error) { return store.ToJSON(b) }

// Scan implements sql.Scanner.
func (b *Brief) Scan(src any) error { return store.FromJSON(src, b) }
