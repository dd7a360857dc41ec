package schedule

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
)

const (
	mostDeliveries = 100 // that wait in one webhook's lane
	deliveryKept   = 7 * day

	// nobody is the maker of a webhook on a channel where no account is the owner's. It has a member's rights.
	nobody chat.UserID = "webhook"
)

// ErrNotNow means that a delivery was not taken, and may be sent again later.
var ErrNotNow = errors.New("not taken")

// ErrTooOften means that all nodes together have taken a minute's deliveries.
var ErrTooOften = errors.New("too many deliveries")

// Hook is a configured webhook. Its chat is the owner's DM if In is empty.
type Hook struct {
	configs.Webhook
	In chat.ID
}

// Configure gives each webhook a row, so that it has a number, and removes the rows of those that are gone.
func (k *Keeper) Configure(ctx context.Context, hooks []Hook) error {
	return k.DB.Write(ctx, func(tx *store.Tx) error {
		rows, err := webhookRows(tx)
		for _, s := range rows {
			if !slices.ContainsFunc(hooks, func(h Hook) bool { return h.Name == s.Source }) {
				err = cmp.Or(err, Remove(tx, s))
			}
		}
		for _, hook := range hooks {
			_, failed := k.rowOf(tx, hook)
			err = cmp.Or(err, failed)
		}
		return err
	})
}

func webhookRows(tx *store.Tx) ([]Schedule, error) {
	return store.All(tx, columns, selectSchedules+`WHERE kind = 'webhook'`)
}

// rowOf begins a new row if the webhook's chat or maker has changed, so that no result passes from one to another.
func (k *Keeper) rowOf(tx *store.Tx, hook Hook) (Schedule, error) {
	dm, err := k.Office.OwnerDM(tx)
	s := Schedule{Kind: Webhook, State: Active, Chat: cmp.Or(hook.In, dm), Sender: nobody, SenderName: "webhook " + hook.Name,
		Zone: named(k.Zone).String(), Source: hook.Name, Text: hook.Text}
	s.Language, _ = chat.LanguageOf(hook.Text)
	owner, found, failed := k.Office.OwnerOn(tx, s.Chat.Channel())
	if found {
		s.Sender, s.Direct = chat.UserID(chat.ID(owner.Account).Address()), s.Chat == owner.DM
	}
	rows, lost := webhookRows(tx)
	if err = cmp.Or(err, failed, lost); err != nil {
		return s, err
	}
	if i := slices.IndexFunc(rows, func(old Schedule) bool { return old.Source == hook.Name }); i >= 0 {
		if old := rows[i]; old.Chat == s.Chat && old.Sender == s.Sender && old.Text == k.Mask(s.Text) {
			return old, nil
		}
		s.State, err = rows[i].State, Remove(tx, rows[i])
	}
	err = cmp.Or(err, insert(tx, &s))
	return s, err
}

// Deliver returns once a webhook's job is on disk, with its number. A delivery whose id has come before gets the first one's.
func (k *Keeper) Deliver(ctx context.Context, hook Hook, id, payload string) (task int64, _ error) {
	digest, refusal := fmt.Sprintf("%x", sha256.Sum256([]byte(hook.Name+"\n"+id))), ""
	err := k.DB.Write(ctx, func(tx *store.Tx) (err error) {
		if err := tx.Exec(`DELETE FROM webhook_deliveries WHERE created_at < $1`, store.Time{Time: time.Now().Add(-deliveryKept)}); err != nil {
			return err
		}
		if task, _, err = store.One(tx, store.Value[int64], `SELECT task_id FROM webhook_deliveries WHERE digest = $1`, digest); task != 0 || err != nil {
			return err
		}
		if err := k.keepPace(tx, hook); err != nil {
			return err
		}
		s, err := k.rowOf(tx, hook)
		if err == nil {
			refusal, err = k.refusalFor(tx, &s)
		}
		if err != nil || refusal != "" {
			return err
		}
		err = k.start(tx, &s, "The webhook's payload:\n"+cmp.Or(strings.ToValidUTF8(payload, "\ufffd"), "(empty)"))
		if task = s.Runs.Task; err == nil && id != "" {
			err = tx.Exec(`INSERT INTO webhook_deliveries (digest, task_id, created_at) VALUES ($1, $2, $3)`, digest, task, store.Now())
		}
		return cmp.Or(err, save(tx, s))
	})
	if err == nil && refusal != "" {
		err = fmt.Errorf("%w: %s", ErrNotNow, refusal)
	}
	return task, err
}

// keepPace holds a webhook to its rate across nodes. Each node also keeps to it by itself, without a write.
func (k *Keeper) keepPace(tx *store.Tx, hook Hook) error {
	if !k.DB.Shared() || hook.PerMinute == 0 {
		return nil
	}
	tally, err := gates.Count(tx, "webhook "+hook.Name, time.Now().Add(time.Minute))
	if err == nil && tally.Count > hook.PerMinute {
		return ErrTooOften
	}
	return err
}

func (k *Keeper) refusalFor(tx *store.Tx, s *Schedule) (string, error) {
	paused := fmt.Sprintf(`this webhook is paused; the owner can say "resume %d"`, s.ID)
	switch o, err := k.obstacleTo(tx, *s); {
	case err != nil || s.State != Active:
		return paused, err
	case o.barred:
		return "its chat is disabled", nil
	case o.busy:
		return fmt.Sprintf("%d earlier deliveries are still waiting", mostDeliveries), nil
	case o.spent != nil:
		return o.spent.Cause, k.tellOfBudget(tx, *s, o.spent)
	}
	if goesOn, err := k.reviewLast(tx, s); !goesOn {
		return paused, err
	}
	return "", nil
}
