package learned

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"reins/internal/chat"
	"reins/internal/rule"
	"reins/internal/store"
)

// Lengths are in characters.
const (
	LongestRule = 300
	// RulesRoom is the part of a chat's resident context that its rules may fill.
	RulesRoom = 4000
)

// Rule is a row of bot_rules.
type Rule struct {
	ID          int64
	Chat        chat.ID // empty for an instinct, which holds in every chat
	Topic       Topic
	Text        string
	Gate        rule.Check
	FirstNumber int64 // tasks from this number on have had it
	BeganAt     store.Time
}

const (
	selectAnyRules = `SELECT id, chat, topic, text, gate, first_number, began_at FROM bot_rules `
	selectRules    = selectAnyRules + `WHERE ended_at = 0 `
)

func ruleColumns(r *Rule) []any {
	return []any{&r.ID, &r.Chat, &r.Topic, &r.Text, &r.Gate, &r.FirstNumber, &r.BeganAt}
}

// Line is the rule as a prompt has it.
func (r Rule) Line() string { return fmt.Sprintf("- %s\n", r.Text) }

// RulesFor lists the rules in force in a chat, instincts first.
func RulesFor(tx *store.Tx, in chat.ID) ([]Rule, error) {
	return store.All(tx, ruleColumns, selectRules+`AND chat = '' UNION ALL `+selectRules+`AND chat = $1 AND $1 <> '' ORDER BY chat, id`, in)
}

// AllRules lists every rule in force, instincts first.
func AllRules(tx *store.Tx) ([]Rule, error) {
	return store.All(tx, ruleColumns, selectRules+`ORDER BY chat, id`)
}

// RuleByID reports false unless the rule is in force.
func RuleByID(tx *store.Tx, id int64) (Rule, bool, error) {
	return store.One(tx, ruleColumns, selectRules+`AND id = $1`, id)
}

// Fits reports whether every chat that a new rule would bind has room for it, once others have ended.
func Fits(tx *store.Tx, r Rule, ending []int64) (bool, error) {
	all, err := RulesFor(tx, r.Chat)
	if r.Chat == "" {
		all, err = AllRules(tx)
	}
	used := map[chat.ID]int{}
	for _, other := range append(all, r) {
		if !slices.Contains(ending, other.ID) {
			used[other.Chat] += utf8.RuneCountInString(other.Line())
		}
	}
	for in, length := range used {
		if in != "" {
			length += used[""]
		}
		if length > RulesRoom {
			return false, err
		}
	}
	return true, err
}

// Enact puts a rule in force.
func Enact(tx *store.Tx, r Rule) error {
	return tx.Exec(`INSERT INTO bot_rules (id, chat, topic, text, gate, first_number, began_at)
		VALUES ($1, $2, $3, $4, $5, (SELECT last + 1 FROM numbers), $6)`, r.ID, r.Chat, r.Topic, r.Text, r.Gate, store.Now())
}

// End takes a rule out of force, on a proposal or, if by is 0, on the owner's own word.
func End(tx *store.Tx, id, by int64) error {
	return tx.Exec(`UPDATE bot_rules SET ended_at = $2, ended_by = $3 WHERE id = $1 AND ended_at = 0`, id, store.Now(), by)
}

// Merge makes one topic of two, so that their lessons count together.
func Merge(tx *store.Tx, from, into Topic) error {
	return cmp.Or(tx.Exec(`UPDATE lessons SET topic = $2 WHERE topic = $1`, from, into), tx.Exec(`UPDATE bot_rules SET topic = $2 WHERE topic = $1`, from, into))
}

// Revive puts back the rules that a proposal ended, as far as there is room, and returns their numbers.
func Revive(tx *store.Tx, proposal int64) (revived []int64, _ error) {
	ended, err := store.All(tx, ruleColumns, selectAnyRules+`WHERE ended_by = $1 ORDER BY id`, proposal)
	for _, r := range ended {
		fits, failed := Fits(tx, r, nil)
		if err = cmp.Or(err, failed); fits && err == nil {
			revived, err = append(revived, r.ID), tx.Exec(`UPDATE bot_rules SET ended_at = 0, ended_by = 0 WHERE id = $1`, r.ID)
		}
	}
	return revived, err
}
