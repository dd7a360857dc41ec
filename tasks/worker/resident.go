package worker

import (
	"slices"
	"strings"
	"unicode/utf8"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/learned"
)

const (
	// residentLimit is in characters, and covers the boundaries, the rules, the instructions and the notes.
	residentLimit = 8000

	rulesHeading = "The owner's rules for this chat:\n"
	between      = "\n\n"
)

// resident is what every task in a chat is shown.
type resident struct {
	rules     []learned.Rule
	standing  memory.Standing
	catalogue string
}

func loadResident(tx *store.Tx, in chat.ID) (r resident, err error) {
	if r.rules, err = learned.RulesFor(tx, in); err != nil {
		return r, err
	}
	if r.standing, err = memory.Resident(tx, in, roomBeside(r.rulesText())); err != nil {
		return r, err
	}
	r.catalogue, err = memory.Catalogue(tx, in)
	return r, err
}

// roomBeside is what rules leave for instructions and notes, which can never displace them.
func roomBeside(rules string) int {
	return residentLimit - utf8.RuneCountInString(configs.WorkerPrompt+between+rules+between)
}

// ResidentRoom is what a chat with no rules has for instructions and notes.
func ResidentRoom() int { return roomBeside("") }

func (r resident) rulesText() string {
	if len(r.rules) == 0 {
		return ""
	}
	var text strings.Builder
	for _, rule := range r.rules {
		text.WriteString(rule.Line())
	}
	return rulesHeading + text.String()
}

func (r resident) residentText() string {
	return joined(configs.WorkerPrompt, r.rulesText(), r.standing.Text)
}

func (r resident) system() string { return joined(r.residentText(), r.catalogue) }

func joined(parts ...string) string {
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), between)
}

// holdsNotes reports whether the model is shown text that a model wrote, perhaps at a page's bidding.
func (r resident) holdsNotes() bool { return len(r.standing.Notes) > 0 }

func (r resident) holdsPrivateText() bool { return len(r.rules) > 0 || r.standing.Text != "" }

// toObey is what the judge holds a draft to.
func (r resident) toObey() (rules []string) {
	for _, rule := range r.rules {
		rules = append(rules, rule.Text)
	}
	if r.standing.Instructions != "" {
		rules = append(rules, r.standing.Instructions)
	}
	return rules
}

func (r resident) forbidden() (tools []string) {
	for _, rule := range r.rules {
		if rule.Gate.NeverTool != "" {
			tools = append(tools, rule.Gate.NeverTool)
		}
	}
	return tools
}
