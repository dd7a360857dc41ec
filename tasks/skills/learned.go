package skills

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Approved is a skill, or an addition to one, that reflection wrote and the owner agreed to.
type Approved struct {
	Proposal int64
	Name     string
	Text     string
	IsEdit   bool
}

// Compose writes a SKILL.md. Whatever the parts hold, it has no harness.
func Compose(name, description, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n%s", strconv.Quote(name), strconv.Quote(oneLine(description)), strings.TrimSpace(body))
}

// withApproved lets no learned skill replace another, whose harness it would lift.
func (l *Library) withApproved(byName map[string]Skill) {
	if l.Approved == nil {
		return
	}
	all, err := l.Approved()
	if err != nil {
		l.log.Warn("the learned skills could not be read", "err", err)
	}
	for _, a := range all {
		key := strings.ToLower(a.Name)
		skill, exists := byName[key]
		switch {
		case a.IsEdit && exists:
			skill.Edits, skill.added = append(slices.Clip(skill.Edits), a.Proposal), skill.added+"\n\n"+a.Text
		case !a.IsEdit && !exists:
			if skill, err = Parse(a.Name, a.Text); err != nil {
				skill.Broken = err.Error()
			}
			skill.Proposal, skill.text = a.Proposal, a.Text
		default:
			continue
		}
		byName[key] = skill
	}
}
