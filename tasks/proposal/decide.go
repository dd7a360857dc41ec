package proposal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/rule"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/learned"
	"reins/tasks"
)

// Ruling is the owner's word on a pending proposal.
type Ruling struct {
	Yes      bool
	In       chat.Message // in which they gave it
	Language chat.Language
}

// Decide carries a ruling out, and returns the answer for the owner. A rule for
// which there is no room goes on waiting.
func Decide(tx *store.Tx, p Proposal, r Ruling) (answer string, err error) {
	words, status := configs.PhrasesIn(r.Language), tasks.Approved
	switch {
	case !r.Yes:
		if answer, status = fmt.Sprintf(words.Denied, p.ID), tasks.Denied; p.Kind == Note {
			_, _, err = memory.Decline(tx, p.ID)
		}
	case p.Kind == Note:
		var before memory.Proposal
		answer = fmt.Sprintf(words.NoteAdmitted, p.ID)
		if before, _, err = memory.Admit(tx, p.ID); before.Consent != memory.Asked {
			answer, status = fmt.Sprintf(words.NoteOutdated, p.ID), tasks.Withdrawn
		}
	case p.Topic == SkillTopic:
		answer = fmt.Sprintf(words.SkillInForce, p.ID)
	case p.Kind == Erase:
		answer, err = fmt.Sprintf(words.Erasing, p.ID), beginErasing(tx, p, r)
	default:
		answer, status, err = changeRules(tx, p, words, r.In)
	}
	if err != nil || status == tasks.Undecided {
		return answer, err
	}
	return answer, settle(tx, p, status)
}

func settle(tx *store.Tx, p Proposal, status tasks.Decision) error {
	return tx.Exec(`UPDATE proposals SET status = $2, text = $3, gate = $4, decided_at = $5 WHERE id = $1`, p.ID, status, p.Text, p.Gate, store.Now())
}

func (p Proposal) rule() learned.Rule {
	return learned.Rule{ID: p.ID, Chat: p.Chat, Topic: p.Topic, Text: p.Text, Gate: p.Gate}
}

func changeRules(tx *store.Tx, p Proposal, words *configs.Phrases, in chat.Message) (string, tasks.Decision, error) {
	if p.Kind == Retire {
		return fmt.Sprintf(words.Retired, p.ID), tasks.Approved, p.endRules(tx)
	}
	if fits, err := learned.Fits(tx, p.rule(), p.Basis.Ends); !fits {
		return fmt.Sprintf(words.RoomFull, learned.RulesRoom), tasks.Undecided, err
	}
	answer := fmt.Sprintf(words.Approved, p.ID)
	scope, err := Scope(tx, words, p.Chat)
	if in.Direct || in.Chat == p.Chat { // no group hears another's rule
		rule := quoted(p.Text)
		if gate := GateText(words, p.Gate); gate != "" {
			rule += "\n" + strings.TrimSpace(fmt.Sprintf(words.Enforced, gate))
		}
		answer = fmt.Sprintf(words.InForce, p.ID, scope, rule)
	}
	return answer, tasks.Approved, cmp.Or(err, p.endRules(tx), learned.Enact(tx, p.rule()))
}

func (p Proposal) endRules(tx *store.Tx) error {
	for _, id := range p.Basis.Shared {
		old, found, err := learned.RuleByID(tx, id)
		if found && old.Topic != p.Topic {
			err = learned.Merge(tx, old.Topic, p.Topic)
		}
		if err != nil {
			return err
		}
	}
	for _, id := range p.Basis.Ends {
		if err := learned.End(tx, id, p.ID); err != nil {
			return err
		}
	}
	return p.withdrawNeedless(tx)
}

// withdrawNeedless ends the other proposals that a yes to this one has settled:
// to tighten or retire a rule that has gone, or to give one chat what all now have.
func (p Proposal) withdrawNeedless(tx *store.Tx) error {
	gone := func(id int64) bool { return slices.Contains(p.Basis.Ends, id) }
	pending, err := Pending(tx)
	for _, other := range pending {
		moot := (other.Kind == Tighten || other.Kind == Retire) && (gone(other.Basis.Ends[0]) || gone(other.Basis.Keeps))
		covered := p.Kind == Instinct && other.Kind == Rule && other.Topic == p.Topic
		if other.ID != p.ID && (moot || covered) {
			err = cmp.Or(err, settle(tx, other, tasks.Withdrawn))
		}
	}
	return err
}

// WithdrawOutdatedNotes ends the proposals whose notes have changed, cooled or gone.
func WithdrawOutdatedNotes(tx *store.Tx) error {
	pending, err := Pending(tx)
	for _, p := range pending {
		if p.Kind != Note {
			continue
		}
		asked, _, failed := memory.ProposalByID(tx, p.ID)
		if err = cmp.Or(err, failed); err == nil && asked.Consent != memory.Asked {
			err = settle(tx, p, tasks.Withdrawn)
		}
	}
	return err
}

// Reworded keeps a gate only as far as the new words still have its phrase or number.
func (p Proposal) Reworded(text string, tools []string) Proposal {
	if p.Text = text; !strings.Contains(strings.ToLower(text), strings.ToLower(p.Gate.NeverPhrase)) {
		p.Gate.NeverPhrase = ""
	}
	numbers := strings.FieldsFunc(width.Fold.String(text), func(r rune) bool { return !unicode.IsDigit(r) })
	if !slices.Contains(numbers, fmt.Sprint(p.Gate.MaxChars)) {
		p.Gate.MaxChars = 0
	}
	if !strings.Contains(text, p.Gate.NeverTool) {
		p.Gate.NeverTool = ""
	}
	p.Gate = cmp.Or(rule.Read(text).Sound(tools), p.Gate)
	return p
}

// Ordain puts the owner's own rule in force, and returns the answer for them.
func Ordain(tx *store.Tx, in chat.ID, text string, tools []string, r Ruling) (string, error) {
	words := configs.PhrasesIn(r.Language)
	rules, err := learned.RulesFor(tx, in)
	for _, other := range rules {
		if strings.EqualFold(other.Text, text) {
			return fmt.Sprintf(words.AlreadyARule, other.ID), err
		}
	}
	p := Proposal{Kind: Rule, Chat: in}.Reworded(text, tools)
	if fits, failed := learned.Fits(tx, p.rule(), nil); !fits || err != nil {
		return fmt.Sprintf(words.RoomFull, learned.RulesRoom), cmp.Or(err, failed)
	}
	if p.ID, err = store.NextNumber(tx); err != nil {
		return "", err
	}
	p.Topic = learned.NewTopic(p.ID)
	if p, err = Make(tx, p); err != nil {
		return "", err
	}
	return Decide(tx, p, r)
}

// Undo takes a rule out of force, and puts back those that it, or a retirement
// of that number, had ended. It reports false if there was nothing to undo.
func Undo(tx *store.Tx, id int64) (revived []int64, undone bool, err error) {
	r, inForce, err := learned.RuleByID(tx, id)
	if inForce { // on record as a retirement, so that the same evidence does not bring it back
		var p Proposal
		p, err = Make(tx, Proposal{Kind: Retire, Chat: r.Chat, Topic: r.Topic, Text: r.Text, Basis: Basis{Ends: []int64{id}}})
		err = cmp.Or(err, learned.End(tx, id, 0), settle(tx, p, tasks.Approved), p.withdrawNeedless(tx))
	} else if p, _, failed := ByID(tx, id); p.Kind != Retire {
		return nil, false, cmp.Or(err, failed)
	}
	if err == nil {
		revived, err = learned.Revive(tx, id)
	}
	return revived, inForce || len(revived) > 0, err
}
