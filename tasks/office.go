package tasks

import (
	"cmp"
	"time"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
)

// calm is how long a trouble must stay away before its return is news. Without
// it, a flapping provider would flood the owner.
const calm = 10 * time.Minute

// Office is the owner's side of the bot: who they are, what they allow to be
// spent, and where they are told of things.
type Office struct {
	gates.Roster
	Budget    gates.Budget
	Approvals configs.Approvals
	// Ended, if set, hears of a task's end within its transaction. A stop is no such end.
	Ended    func(tx *store.Tx, t Task, result Result) error
	Channels []string      // on which this process can reach the owner, best first
	Fallback chat.ID       // where notices wait if the owner has an account on none
	Webhook  chat.ID       // if set, where alerts go when no channel can reach the owner
	Language chat.Language // of alerts, until the owner has written
}

// OwnerDM is where notices go: the first DM that is open, or else the first.
func (o *Office) OwnerDM(tx *store.Tx) (chat.ID, error) {
	dm, _, err := o.bestDM(tx)
	return dm, err
}

func (o *Office) bestDM(tx *store.Tx) (best chat.ID, open bool, _ error) {
	for _, channel := range o.Channels {
		owner, found, err := o.OwnerOn(tx, channel)
		if err != nil {
			return "", false, err
		}
		if !found {
			continue
		}
		shut, err := store.Exists(tx, `SELECT 1 FROM channel_health WHERE channel = $1 AND state <> 'up'
			UNION ALL SELECT 1 `+selectHeld+`AND chat = $2`, channel, owner.DM)
		if err != nil || !shut {
			return owner.DM, err == nil, err
		}
		best = cmp.Or(best, owner.DM)
	}
	return cmp.Or(best, o.Fallback), false, nil
}

// openRoute reports false if nothing can reach the owner now, and then gives where a letter would wait.
func (o *Office) openRoute(tx *store.Tx) (to chat.ID, open bool, err error) {
	if to, open, err = o.bestDM(tx); err == nil && !open && o.Webhook != "" {
		return o.Webhook, true, nil
	}
	return to, open, err
}

// Notice words something for the owner.
type Notice func(*configs.Phrases) string

// Tell posts a notice in the owner's language, or if that is not known, in fallback.
func (o *Office) Tell(tx *store.Tx, fallback chat.Language, notice Notice) error {
	dm, err := o.OwnerDM(tx)
	if err != nil {
		return err
	}
	return o.tellIn(tx, Letter{Chat: dm}, fallback, notice)
}

// Alert is Tell for a channel's trouble, so it may go by the webhook. If untilUp
// names a channel, it is not sent once that has recovered.
func (o *Office) Alert(tx *store.Tx, untilUp string, notice Notice) error {
	to, _, err := o.openRoute(tx)
	if err != nil {
		return err
	}
	return o.tellIn(tx, Letter{Chat: to, UntilUp: untilUp}, o.Language, notice)
}

// Confide is Alert for what others must not read. The webhook hears only that it waits.
func (o *Office) Confide(tx *store.Tx, notice Notice) error {
	to, _, err := o.openRoute(tx)
	if err == nil && to == o.Webhook {
		err = o.tellIn(tx, Letter{Chat: to}, o.Language, func(p *configs.Phrases) string { return p.WaitsInPrivate })
	}
	return cmp.Or(err, o.Tell(tx, o.Language, notice))
}

func (o *Office) tellIn(tx *store.Tx, letter Letter, fallback chat.Language, notice Notice) error {
	language, err := gates.OwnerLanguage(tx, fallback)
	if err == nil {
		letter.Text = notice(configs.PhrasesIn(language))
		_, err = Post(tx, letter)
	}
	return err
}

// Trouble is a failure that only the owner can mend. The zero value is none.
type Trouble struct {
	Name   string // troubles of one name are told once
	Notice Notice
}

func (o *Office) trackTrouble(tx *store.Tx, t Task, result Result) error {
	if result.Status == Done {
		return tx.Exec(`DELETE FROM troubles WHERE seen_at < $1`, store.Time{Time: time.Now().Add(-calm)})
	}
	trouble := result.Trouble
	dm, err := o.OwnerDM(tx)
	if err != nil || trouble.Name == "" || t.Chat == dm { // an owner at the terminal has the log in front of them
		return err
	}
	told, err := store.Exists(tx, `SELECT 1 FROM troubles WHERE owner_chat = $1 AND name = $2`, dm, trouble.Name)
	if err != nil {
		return err
	}
	err = tx.Exec(`INSERT INTO troubles (owner_chat, name, seen_at) VALUES ($1, $2, $3)
		ON CONFLICT (owner_chat, name) DO UPDATE SET seen_at = $3`, dm, trouble.Name, store.Now())
	if err != nil || told {
		return err
	}
	return o.Tell(tx, t.Language, trouble.Notice)
}
