package gates

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/internal/chat"
	"reins/internal/lazy"
	"reins/internal/store"
)

const (
	// CodeLife is how long a pairing code works.
	CodeLife = 10 * time.Minute

	codeLength = 12 // 60 bits
)

var printedCode = lazy.Regexp(`\w{4}-\w{4}-\w{4}`)

// NewCode makes the one code with which an account can become the owner's.
func NewCode(tx *store.Tx) (string, error) {
	if err := tx.Exec(`DELETE FROM pairing_codes`); err != nil {
		return "", err
	}
	code := rand.Text()[:codeLength]
	err := tx.Exec(`INSERT INTO pairing_codes (digest, expires_at) VALUES ($1, $2)`, digestOf(code), store.Time{Time: time.Now().Add(CodeLife)})
	return code[:4] + "-" + code[4:8] + "-" + code[8:], err
}

// LooksLikeCode reports whether typed has the shape of a code.
func LooksLikeCode(typed string) bool {
	code := plainCode(typed)
	isWord := strings.Trim(typed, "abcdefghijklmnopqrstuvwxyz") == ""
	return len(code) == codeLength && strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == "" && !strings.ContainsAny(typed[:4], " -") && !isWord
}

// SpendCode uses a code up, and reports whether it was good.
func SpendCode(tx *store.Tx, typed string) (bool, error) {
	expiry, found, err := store.One(tx, store.Value[store.Time], `DELETE FROM pairing_codes WHERE digest = $1 RETURNING expires_at`, digestOf(plainCode(typed)))
	return found && time.Now().Before(expiry.Time), err
}

// VoidShown spends the code if a text has it as it was printed, since whoever reads the text could use it.
func VoidShown(tx *store.Tx, text string) error {
	if strings.Count(text, "-") < 2 {
		return nil
	}
	shown := printedCode().FindAllString(text, -1)
	if shown == nil {
		return nil
	}
	digest, found, err := store.One(tx, store.Value[string], `SELECT digest FROM pairing_codes`)
	if !found || !slices.ContainsFunc(shown, func(code string) bool { return digestOf(plainCode(code)) == digest }) {
		return err
	}
	return tx.Exec(`DELETE FROM pairing_codes`)
}

// SameCode reports whether two texts spell one code.
func SameCode(a, b string) bool { return plainCode(a) == plainCode(b) }

// plainCode forgives case, spacing, and the digits that look like a code's letters.
func plainCode(typed string) string {
	return strings.NewReplacer("-", "", " ", "", "0", "O", "1", "I", "8", "B").Replace(strings.ToUpper(typed))
}

func digestOf(code string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(code))) }

// Bind makes an account the owner's on its channel, in place of any bound before.
func Bind(tx *store.Tx, owner OwnerAccount) error {
	if _, err := Unbind(tx, owner.Account.Channel()); err != nil {
		return err
	}
	return raise(tx, OfAccount(owner.Account), isBound, string(owner.DM))
}

// Revoke takes ownership and trust from accounts. One that was trusted may still DM.
func Revoke(tx *store.Tx, accounts ...chat.Account) (err error) {
	for _, account := range accounts {
		trusted, failed := HasFlag(tx, OfAccount(account), IsTrusted)
		if trusted {
			failed = SetFlag(tx, OfAccount(account), HasDMs, true)
		}
		err = cmp.Or(err, failed, SetFlag(tx, OfAccount(account), isBound, false), SetFlag(tx, OfAccount(account), IsTrusted, false))
	}
	return err
}

// Unbind reports whether a channel had a bound account, which it now has not.
func Unbind(tx *store.Tx, channel string) (bool, error) {
	owner, found, err := Roster{}.OwnerOn(tx, channel)
	if !found {
		return false, err
	}
	return true, SetFlag(tx, OfAccount(owner.Account), isBound, false)
}
