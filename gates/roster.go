package gates

import (
	"strings"

	"reins/internal/chat"
	"reins/internal/store"
)

// Role is how far an account is trusted. The zero value is the least.
type Role int

// The roles.
const (
	Member Role = iota
	Trusted
	Owner
)

func (r Role) String() string { return [...]string{"member", "trusted", "owner"}[r] }

// Subject is whom a flag or a budget is about: an account, a chat or Everyone.
type Subject string

// Everyone is the whole bot.
const Everyone Subject = ""

// OfAccount is an account as a Subject.
func OfAccount(account chat.Account) Subject { return Subject("@" + account) }

// OfChat is a chat as a Subject.
func OfChat(id chat.ID) Subject { return Subject(id) }

func (s Subject) String() string { return strings.TrimPrefix(string(s), "@") }

// Flag is something that the owner has said of a Subject.
type Flag string

// The flags.
const (
	IsTrusted  Flag = "trusted"
	IsMuted    Flag = "muted"
	IsDisabled Flag = "disabled"
	IsPaused   Flag = "paused"
	HasDMs     Flag = "dms"

	isNew    Flag = "new"      // an opt-in group of which the owner has not heard
	isBound  Flag = "owner"    // its detail is the account's DM
	speaksIn Flag = "language" // its detail is the language that the owner last wrote in
)

// SetFlag raises or lowers a flag.
func SetFlag(tx *store.Tx, subject Subject, flag Flag, raised bool) error {
	if raised {
		return raise(tx, subject, flag, "")
	}
	return tx.Exec(`DELETE FROM flags WHERE subject = $1 AND flag = $2`, subject, flag)
}

func raise(tx *store.Tx, subject Subject, flag Flag, detail string) error {
	return tx.Exec(`INSERT INTO flags (subject, flag, detail) VALUES ($1, $2, $3)
		ON CONFLICT (subject, flag) DO UPDATE SET detail = $3 WHERE flags.detail <> $3`, subject, flag, detail)
}

// HasFlag reports whether a flag is raised.
func HasFlag(tx *store.Tx, subject Subject, flag Flag) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM flags WHERE subject = $1 AND flag = $2`, subject, flag)
}

// Flagged lists those who have a flag.
func Flagged(tx *store.Tx, flag Flag) ([]Subject, error) {
	return store.All(tx, store.Value[Subject], `SELECT subject FROM flags WHERE flag = $1 ORDER BY subject`, flag)
}

// OwnerAccount is the owner on one channel.
type OwnerAccount struct {
	Account chat.Account
	DM      chat.ID
}

// Roster knows who the owner is. A channel has at most one owner's account: the
// configured one, or else one that was bound with a code.
type Roster struct {
	Configured map[string]OwnerAccount // by channel
}

// Standing is how things stand for one account in one chat.
type Standing struct {
	Role                    Role
	Muted, Disabled, Paused bool
}

// Standing looks up the sender of a message or a task.
func (r Roster) Standing(tx *store.Tx, in chat.ID, user chat.UserID) (s Standing, err error) {
	account := chat.AccountOf(in, user)
	configured, isConfigured := r.Configured[in.Channel()]
	err = store.Each(tx, store.Value[Flag], func(flag Flag) error {
		switch {
		case flag == IsTrusted:
			s.Role = max(s.Role, Trusted)
		case flag == isBound && !isConfigured:
			s.Role = Owner
		}
		s.Muted, s.Disabled, s.Paused = s.Muted || flag == IsMuted, s.Disabled || flag == IsDisabled, s.Paused || flag == IsPaused
		return nil
	}, `SELECT flag FROM flags WHERE subject = '' UNION ALL SELECT flag FROM flags WHERE subject = $1
		UNION ALL SELECT flag FROM flags WHERE subject = $2`, OfAccount(account), OfChat(in))
	if isConfigured && configured.Account == account {
		s.Role = Owner
	}
	if s.Role == Owner {
		s.Muted = false
	}
	return s, err
}

// OwnerOn returns the owner's account on a channel, if there is one.
func (r Roster) OwnerOn(tx *store.Tx, channel string) (OwnerAccount, bool, error) {
	if owner, ok := r.Configured[channel]; ok {
		return owner, true, nil
	}
	return store.One(tx, func(o *OwnerAccount) []any { return []any{&o.Account, &o.DM} },
		`SELECT substr(subject, 2), detail FROM flags WHERE flag = $1 AND subject LIKE '@' || $2 || ':%'`, isBound, channel)
}

// NoteOwnerLanguage records the language in which the owner last wrote.
func NoteOwnerLanguage(tx *store.Tx, language chat.Language) error {
	return raise(tx, Everyone, speaksIn, string(language))
}

// OwnerLanguage is the language for notices, or fallback if the owner has never written.
func OwnerLanguage(tx *store.Tx, fallback chat.Language) (chat.Language, error) {
	language, found, err := store.One(tx, store.Value[chat.Language], `SELECT detail FROM flags WHERE subject = '' AND flag = $1`, speaksIn)
	if !found {
		return fallback, err
	}
	return language, err
}
