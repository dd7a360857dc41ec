package tasks

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"reins/configs"
	"reins/gates"
	"reins/internal/store"
)

// Desk ends the approvals that have expired, and tells the owner of the rest on
// each of the office's channels.
type Desk struct {
	Process *Process
	Office  *Office
	// Attended means that the owner has just sat down here. They are shown all
	// that waits, even at night and even if they have seen it.
	Attended bool
}

// Open returns once what is waiting has been posted. The desk then works until shut is called.
func (d Desk) Open(ctx context.Context) (shut func(), err error) {
	db := d.Process.db
	if d.Attended {
		if err := db.Write(ctx, func(tx *store.Tx) error { return forgetWhatWasShown(tx, d.Office.Channels...) }); err != nil {
			return nil, err
		}
	}
	return db.Follow(ctx, approvalTopic, d.tend)
}

func forgetWhatWasShown(tx *store.Tx, channels ...string) (err error) {
	for _, channel := range channels {
		err = cmp.Or(err, tx.Exec(`
			DELETE FROM approval_notices WHERE channel = $1 AND approval_id IN (SELECT id FROM approvals WHERE status = 'pending')
			AND NOT EXISTS (SELECT 1 FROM outbox WHERE id = letter_id AND ended_at = 0)`, channel))
	}
	return err
}

func (d Desk) tend(tx *store.Tx) error {
	pending, err := PendingApprovals(tx)
	if err != nil || len(pending) == 0 {
		return err
	}
	now := time.Now()
	morning := quietUntil(d.Office.Approvals, now.In(d.Office.Budget.Zone))
	var due []Approval
	for _, a := range pending {
		tx.WakeAt(approvalTopic, a.ExpiresAt.Time)
		switch {
		case !now.Before(a.ExpiresAt.Time):
			_, err = Decide(tx, a, Ruling{Decision: Lapsed})
		case morning.IsZero() || a.ByOwner || d.Attended:
			due = append(due, a)
		default:
			tx.WakeAt(approvalTopic, morning)
		}
		if err != nil {
			return err
		}
	}
	for _, channel := range d.Office.Channels {
		err = cmp.Or(err, d.tellOn(tx, channel, due))
	}
	return err
}

func (d Desk) tellOn(tx *store.Tx, channel string, due []Approval) error {
	owner, found, err := d.Office.OwnerOn(tx, channel)
	if !found {
		return err
	}
	told, err := store.All(tx, store.Value[int64],
		`SELECT id FROM approvals JOIN approval_notices ON approval_id = id WHERE status = 'pending' AND channel = $1`, channel)
	news := slices.DeleteFunc(slices.Clone(due), func(a Approval) bool { return slices.Contains(told, a.ID) })
	if err != nil || len(news) == 0 {
		return err
	}
	return d.Office.announce(tx, Letter{Chat: owner.DM}, news)
}

// announce posts one letter for a batch of requests.
func (o *Office) announce(tx *store.Tx, letter Letter, batch []Approval) error {
	texts := make([]string, len(batch))
	for i, a := range batch {
		t, _, err := ByID(tx, a.Task)
		if err != nil {
			return err
		}
		language, err := gates.OwnerLanguage(tx, t.Language)
		if err != nil {
			return err
		}
		if texts[i], err = o.requestText(tx, configs.PhrasesIn(language), a, t); err != nil {
			return err
		}
	}
	letter.Text, letter.Asks = strings.Join(texts, "\n\n"), true
	id, err := Post(tx, letter)
	for _, a := range batch {
		err = cmp.Or(err, tx.Exec(`INSERT INTO approval_notices (approval_id, channel, letter_id) VALUES ($1, $2, $3)`, a.ID, letter.Chat.Channel(), id))
	}
	return err
}

// startClocks runs when a letter that asks for approvals has, or may have, arrived.
func startClocks(tx *store.Tx, letter int64) error {
	tx.Wake(approvalTopic)
	return tx.Exec(`UPDATE approvals SET delivered_at = $2, expires_at = $2 + life WHERE status = 'pending' AND delivered_at = 0
		AND EXISTS (SELECT 1 FROM approval_notices WHERE approval_id = id AND letter_id = $1)`, letter, store.Now())
}

// quietUntil is when the quiet hours end, or zero outside them.
func quietUntil(a configs.Approvals, now time.Time) time.Time {
	const day = 24 * time.Hour
	hour, minute, _ := now.Clock()
	clock := time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute
	if (clock-a.QuietFrom+day)%day >= (a.QuietUntil-a.QuietFrom+day)%day {
		return time.Time{}
	}
	year, month, date := now.Date()
	if clock >= a.QuietUntil {
		date++
	}
	end := time.Date(year, month, date, 0, int(a.QuietUntil/time.Minute), 0, 0, now.Location())
	if !end.After(now) { // an hour that a change of clocks repeats
		return time.Time{}
	}
	return end
}

// Bind makes an account the owner's, who is then shown all that waits.
func Bind(tx *store.Tx, owner gates.OwnerAccount) error {
	tx.Wake(approvalTopic)
	tx.Wake(healthTopic)
	old, found, err := gates.Roster{}.OwnerOn(tx, owner.Account.Channel())
	if found && old.DM != owner.DM {
		err = forward(tx, old.DM, owner.DM)
	}
	if err := cmp.Or(err, gates.Bind(tx, owner)); err != nil {
		return err
	}
	return forgetWhatWasShown(tx, owner.Account.Channel())
}
