package tasks

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory/learned"
)

const (
	approvalTopic store.Topic = "approvals"

	// undeliveredLife ends a request that never reached the owner.
	undeliveredLife = 7 * 24 * time.Hour
	pendingInChat   = 10
)

// Decision is where an approval stands.
type Decision string

// All but Undecided are final.
const (
	Undecided Decision = "pending"
	Approved  Decision = "approved"
	Denied    Decision = "denied"
	Lapsed    Decision = "expired"
	Withdrawn Decision = "withdrawn" // its task was stopped
)

// Approval is a request for the owner's yes to one exact action. It is decided once.
type Approval struct {
	ID           int64           `json:"id"`
	Task         int64           `json:"-"`
	Step         int             `json:"step"`
	Position     int             `json:"position"`
	Chat         chat.ID         `json:"-"`
	ByOwner      bool            `json:"-"`
	AfterReading bool            `json:"after_reading,omitempty"`
	Action       toolcall.Action `json:"action"`
	Status       Decision        `json:"status"`
	Standing     bool            `json:"standing,omitempty"`
	DecidedBy    chat.Account    `json:"decided_by,omitempty"`
	Remark       string          `json:"remark,omitempty"`
	CreatedAt    store.Time      `json:"created_at"`
	DeliveredAt  store.Time      `json:"delivered_at,omitzero"`
	ExpiresAt    store.Time      `json:"expires_at"`
	DecidedAt    store.Time      `json:"decided_at,omitzero"`
}

const selectApprovals = `SELECT id, task_id, step, position, chat, by_owner, after_reading, action, status, standing,
	decided_by, remark, created_at, delivered_at, expires_at, decided_at FROM approvals `

func approvalColumns(a *Approval) []any {
	return []any{&a.ID, &a.Task, &a.Step, &a.Position, &a.Chat, &a.ByOwner, &a.AfterReading, &a.Action, &a.Status, &a.Standing,
		&a.DecidedBy, &a.Remark, &a.CreatedAt, &a.DeliveredAt, &a.ExpiresAt, &a.DecidedAt}
}

// ApprovalByID reports false if the number is not an approval's.
func ApprovalByID(tx *store.Tx, id int64) (Approval, bool, error) {
	return store.One(tx, approvalColumns, selectApprovals+`WHERE id = $1`, id)
}

// PendingApprovals lists what waits for the owner, oldest first.
func PendingApprovals(tx *store.Tx) ([]Approval, error) {
	return store.All(tx, approvalColumns, selectApprovals+`WHERE status = 'pending' ORDER BY id`)
}

// StandingApprovals lists what was approved for always.
func StandingApprovals(tx *store.Tx) ([]Approval, error) {
	return store.All(tx, approvalColumns, selectApprovals+`WHERE standing ORDER BY chat, id`)
}

// Approved reports whether the owner said yes to exactly this action: for this
// call, for each round's check in this task, or for always in this chat or schedule.
func (l *Lease) Approved(tx *store.Tx, c Call, action toolcall.Action) (bool, error) {
	return store.Exists(tx, `
		SELECT 1 FROM approvals WHERE task_id = $1 AND ($7 OR step = $2 AND position = $3) AND status = 'approved' AND action = $5
		UNION ALL SELECT 1 FROM approvals WHERE standing AND chat = $4 AND action = $5 AND schedule_id IN (0, $6)`,
		l.ID, c.Step, c.Position, l.Chat, action, l.Brief.Schedule, action.IsCheck)
}

// AskOwner stores a request and has the task wait for it, which ends the lease.
// If the owner cannot be asked now it changes nothing, and says why for the model.
func (l *Lease) AskOwner(ctx context.Context, a Approval) (whyNot string, err error) {
	if whyNot = tooLongToReview(a.Action); whyNot != "" {
		return whyNot, nil
	}
	err = l.Write(ctx, func(tx *store.Tx) (err error) {
		if whyNot, err = l.tooManyPending(tx, a); whyNot != "" || err != nil {
			return err
		}
		return l.Office.ask(tx, l.Task, a)
	})
	return whyNot, err
}

func (l *Lease) tooManyPending(tx *store.Tx, a Approval) (string, error) {
	if a.ByOwner {
		return "", nil
	}
	const lead = "this needs the owner's OK, and the owner was not asked: "
	earlier, found, err := store.One(tx, store.Value[int64], `SELECT id FROM approvals WHERE status = 'pending' AND account = $1`, l.Payer().Account)
	if found || err != nil {
		return fmt.Sprintf(lead+"this member's request %d is still waiting. They can ask again once it is decided, or say \"cancel %[1]d\"", earlier), err
	}
	waiting, _, err := store.One(tx, store.Value[int], `SELECT count(*) FROM approvals WHERE status = 'pending' AND chat = $1`, l.Chat)
	if waiting >= pendingInChat {
		return lead + "too many requests from this chat are waiting", err
	}
	return "", err
}

func (o *Office) ask(tx *store.Tx, t Task, a Approval) (err error) {
	if a.ID, err = store.NextNumber(tx); err != nil {
		return err
	}
	now := store.Now()
	err = tx.Exec(`
		INSERT INTO approvals (id, task_id, step, position, chat, account, by_owner, after_reading, action, status, life, created_at, expires_at, schedule_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 'pending', $10, $11, $12, $13)`,
		a.ID, t.ID, a.Step, a.Position, t.Chat, t.Payer().Account, a.ByOwner, a.AfterReading, a.Action,
		o.Approvals.Life.Milliseconds(), now, store.Time{Time: now.Add(undeliveredLife)}, t.Brief.Schedule)
	if err != nil {
		return err
	}
	tx.Wake(approvalTopic)
	if err := leaveLane(tx, t, Waiting, ForApproval, ""); err != nil {
		return err
	}
	if a.Task = t.ID; a.ByOwner && t.Direct { // the request itself is the reply
		return o.announce(tx, Letter{Task: t.ID, Lane: t.lane(), Chat: t.Chat, Thread: t.Thread}, []Approval{a})
	}
	if t.Kind == Job { // nobody there is waiting for it
		return nil
	}
	p := configs.PhrasesIn(t.Language)
	if morning := quietUntil(o.Approvals, now.In(o.Budget.Zone)); !morning.IsZero() && !a.ByOwner {
		return Say(tx, t, fmt.Sprintf(p.AskedLater, morning.Format("15:04"), a.ID))
	}
	return Say(tx, t, fmt.Sprintf(p.Asked, a.ID))
}

// Ruling is the owner's word on an approval.
type Ruling struct {
	Decision Decision // Approved or Denied
	Always   bool
	Remark   string
	By       chat.Account
	In       chat.ID
}

// Decide settles a pending approval, and resumes or ends its task. It returns
// how the approval stood before, so anything but Undecided means that the ruling had no effect.
func Decide(tx *store.Tx, a Approval, ruling Ruling) (Decision, error) {
	if a.Status != Undecided {
		return a.Status, nil
	}
	before := Undecided
	if !time.Now().Before(a.ExpiresAt.Time) {
		before, ruling = Lapsed, Ruling{Decision: Lapsed}
	}
	tx.Wake(approvalTopic)
	err := tx.Exec(`UPDATE approvals SET status = $2, standing = $3, decided_by = $4, remark = $5, decided_at = $6 WHERE id = $1`,
		a.ID, ruling.Decision, ruling.Always, ruling.By, ruling.Remark, store.Now())
	if err != nil {
		return before, err
	}
	t, _, err := ByID(tx, a.Task)
	if err != nil {
		return before, err
	}
	if ruling.Decision == Approved {
		return before, resume(tx, t, ruling.In)
	}
	if ruling.Decision == Denied {
		err = learned.AddLessons(tx, learned.Lesson{
			Chat: t.Chat, Task: t.ID, About: t.ID, Message: t.Message, Source: learned.Denial, Topic: learned.DenialOf(a.Action.Tool), Language: t.Language,
			Text: strings.TrimSpace(fmt.Sprintf(configs.PhrasesIn(t.Language).DenialLesson, a.Action.Tool, clip.Line(shown(a.Action), 100), ruling.Remark)),
		})
	}
	return before, errors.Join(err, endUnapproved(tx, t, a, ruling.Decision))
}

// endUnapproved ends the task in code, so the model gets no chance to try another way.
func endUnapproved(tx *store.Tx, t Task, a Approval, decision Decision) error {
	cause := fmt.Sprintf("request %d was %s", a.ID, decision)
	if err := SaveCall(tx, t.ID, Call{Step: a.Step, Position: a.Position, Record: toolcall.Record{Outcome: toolcall.Denied, Output: cause}}); err != nil {
		return err
	}
	calls, err := cancel(tx, t, cause)
	if err != nil {
		return err
	}
	p := configs.PhrasesIn(t.Language)
	line := p.Declined
	if decision == Lapsed {
		line = p.Lapsed
	}
	if len(calls) == 1 || t.Kind == Coding { // the line has said it all
		calls = nil
	}
	return reply(tx, t, fmt.Sprintf(line, a.ID)+Account(p, calls, []string{t.Request}))
}

// Undo ends an approval that was for always, and reports whether there was one.
func Undo(tx *store.Tx, id int64) (bool, error) {
	_, found, err := store.One(tx, store.Value[int64], `UPDATE approvals SET standing = FALSE WHERE id = $1 AND standing RETURNING id`, id)
	return found, err
}

func withdrawApproval(tx *store.Tx, task int64) error {
	return tx.Exec(`UPDATE approvals SET status = 'withdrawn', decided_at = $2 WHERE task_id = $1 AND status = 'pending'`, task, store.Now())
}
