package proposal

import (
	"fmt"
	"strings"

	"reins/configs"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/memory/learned"
	"reins/tasks"
)

// A skill's proposal is also its only record: it is in force for as long as its status is approved.
const (
	Skill     Kind = "skill"      // its text is a whole SKILL.md
	SkillEdit Kind = "skill_edit" // its text is added to a skill's instructions

	// SkillTopic is the topic of both kinds.
	SkillTopic learned.Topic = "skill"
)

// ForSkill is the basis of a proposal of those kinds.
type ForSkill struct {
	Name  string  `json:"name"`
	Tasks []int64 `json:"tasks"` // that succeeded, or for an edit went wrong
}

// OnSkills lists the proposals on skills, however they were decided, oldest first.
func OnSkills(tx *store.Tx) ([]Proposal, error) {
	return store.All(tx, columns, selectProposals+`WHERE topic = $1 ORDER BY id`, SkillTopic)
}

func (p Proposal) skillWords(words *configs.Phrases) string {
	b := p.Basis.Skill
	cited := words.Numbers(b.Tasks, len(b.Tasks))
	return strings.Join([]string{
		fmt.Sprintf(words.ProposesSkill[string(p.Kind)], p.ID, literal.Span(b.Name), literal.Span(p.Chat), cited),
		literal.Block(p.Text), words.SkillIsShared,
	}, "\n")
}

// UndoSkill takes back a skill or an edit, and reports whether the number was one in force.
func UndoSkill(tx *store.Tx, id int64) (bool, error) {
	p, _, err := ByID(tx, id)
	if p.Topic != SkillTopic || p.Status != tasks.Approved {
		return false, err
	}
	return true, settle(tx, p, tasks.Withdrawn)
}
