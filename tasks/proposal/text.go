package proposal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/rule"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/learned"
	"reins/tasks"
)

const (
	daysShown  = 3
	rulesShown = 5
)

// quoted shows a text that a model may have worded as text, and whole.
func quoted(text string) string { return literal.Span(text) }

// Scope says where a rule holds.
func Scope(tx *store.Tx, words *configs.Phrases, in chat.ID) (string, error) {
	if in == "" {
		return words.Everywhere, nil
	}
	label, err := tasks.ChatLabel(tx, in)
	return fmt.Sprintf(words.Only, label), err
}

// GateText is empty for a rule that code does not enforce.
func GateText(words *configs.Phrases, c rule.Check) string {
	var parts []string
	when := ""
	if c.When != "" {
		when = fmt.Sprintf(words.When, quoted(c.When))
	}
	add := func(has bool, text string) {
		if has {
			parts = append(parts, text)
		}
	}
	add(c.Needs != "", fmt.Sprintf(words.Needs, fmt.Sprintf(words.Jobs[c.Needs], ""))+when)
	add(c.Cite, words.Cites+when)
	add(c.NeverTool != "", fmt.Sprintf(words.NeverTool, quoted(c.NeverTool)))
	add(c.NeverPhrase != "", fmt.Sprintf(words.NeverPhrase, quoted(c.NeverPhrase)))
	add(c.MaxChars > 0, fmt.Sprintf(words.MaxChars, c.MaxChars))
	return strings.Join(parts, words.Comma)
}

// Listing words at most limit proposals in full, and counts the rest.
func Listing(tx *store.Tx, words *configs.Phrases, zone *time.Location, all []Proposal, limit int) (string, error) {
	var texts []string
	for _, p := range all[:min(len(all), limit)] {
		text, err := p.Words(tx, words, zone)
		if err != nil {
			return "", err
		}
		texts = append(texts, text)
	}
	if len(all) > limit {
		texts = append(texts, fmt.Sprintf(words.MoreProposals, len(all)-limit))
	}
	return strings.Join(texts, "\n\n"), nil
}

// Words puts a proposal to the owner.
func (p Proposal) Words(tx *store.Tx, words *configs.Phrases, zone *time.Location) (string, error) {
	howTo := words.HowToAnswer
	if p.Kind.Enacts() {
		howTo = words.HowToRule
	}
	text, err := p.Case(tx, words, zone)
	return text + "\n" + fmt.Sprintf(howTo, p.ID), err
}

// Case is what is proposed and why, without how to answer.
func (p Proposal) Case(tx *store.Tx, words *configs.Phrases, zone *time.Location) (string, error) {
	switch t := p.Basis.Target; {
	case p.Kind == Erase && t.OwnWish:
		return fmt.Sprintf(words.AsksErasure, p.ID, literal.Span(t.Member)), nil
	case p.Kind == Erase && t.Chat != "":
		where, err := tasks.ChatLabel(tx, t.Chat)
		return fmt.Sprintf(words.ConfirmErasure, p.ID, fmt.Sprintf(words.OfChat, where)), err
	case p.Kind == Erase:
		return fmt.Sprintf(words.ConfirmErasure, p.ID, t.name(words)), nil
	case p.Topic == SkillTopic:
		return p.skillWords(words), nil
	case p.Kind == Note:
		asked, _, err := memory.ProposalByID(tx, p.ID)
		where, failed := tasks.ChatLabel(tx, p.Chat)
		n := asked.Note
		return fmt.Sprintf(words.NoteProposal, p.ID, literal.Span(clip.Line(n.AuthorName, 40)), where, quoted(n.Text)), cmp.Or(err, failed)
	}
	reasons, err := p.reasons(tx, words, zone)
	scope, failed := Scope(tx, words, p.Chat)
	lines := []string{fmt.Sprintf(words.Proposes[string(p.Kind)], p.ID, scope, quoted(p.Text)), strings.Join(reasons, words.Space)}
	if gate := GateText(words, p.Gate); gate != "" {
		lines = append(lines, fmt.Sprintf(words.Gate, gate)+words.Space+p.Basis.Backtest.words(words))
	}
	return strings.Join(lines, "\n"), cmp.Or(err, failed)
}

func (p Proposal) reasons(tx *store.Tx, words *configs.Phrases, zone *time.Location) (lines []string, err error) {
	b := p.Basis
	other := func(format string, id int64) {
		r, inForce, failed := learned.RuleByID(tx, id)
		if err = cmp.Or(err, failed); inForce {
			lines = append(lines, fmt.Sprintf(format, id, quoted(clip.Line(r.Text, 60))))
		}
	}
	switch {
	case p.Kind == Instinct:
		lines = append(lines, fmt.Sprintf(words.InChats, len(b.Shared), words.Numbers(b.Shared, rulesShown)))
		if len(b.Ends) > 0 {
			lines = append(lines, fmt.Sprintf(words.Replaces, words.Numbers(b.Ends, rulesShown)))
		}
	case p.Kind == Rule:
		lines = append(lines, fmt.Sprintf(words.Evidence, words.Sources[string(b.Source)], byDay(words, b.Seen, zone)))
		for _, id := range b.Ends {
			other(words.Conflicts, id)
		}
	case b.Keeps != 0:
		other(words.Duplicates, b.Keeps)
	default:
		lines = append(lines, fmt.Sprintf(words.Recurs, b.Ends[0], b.Effect.Before, b.Effect.After))
	}
	fits, failed := learned.Fits(tx, p.rule(), b.Ends)
	if !fits && p.Kind.Enacts() {
		lines = append(lines, words.NoRoom)
	}
	return lines, cmp.Or(err, failed)
}

// byDay counts the mistakes of the latest days, as in "Oct 6 ×1, Oct 9 ×2".
func byDay(words *configs.Phrases, seen []store.Time, zone *time.Location) string {
	var days []string
	count := map[string]int{}
	for _, at := range seen {
		day := at.In(zone).Format(words.Date)
		if count[day]++; count[day] == 1 {
			days = append(days, day)
		}
	}
	days, rest := slices.Clone(days[max(0, len(days)-daysShown):]), len(seen)
	for i, day := range days {
		days[i], rest = fmt.Sprintf(words.OnDay, day, count[day]), rest-count[day]
	}
	if rest > 0 {
		days = append(days, fmt.Sprintf(words.Earlier, rest))
	}
	return strings.Join(days, words.Comma)
}

func (b Backtest) words(words *configs.Phrases) string {
	text := fmt.Sprintf(words.Backtest, b.Stopped, b.Tried)
	if b.Stopped > 0 && b.Mistakes == b.Stopped {
		text += words.AllMistakes
	} else if b.Stopped > 0 {
		text += fmt.Sprintf(words.SomeMistakes, b.Mistakes)
	}
	return text + words.Period
}
