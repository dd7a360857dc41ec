package reflection

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/rule"
	"reins/internal/store"
	"reins/memory/learned"
	"reins/tasks/proposal"
)

// template words the rule for a topic that code gave. Its text is empty for any other.
func template(topic learned.Topic, language chat.Language) (string, rule.Check) {
	words := configs.PhrasesIn(language)
	if tool, ok := topic.DeniedTool(); ok {
		return fmt.Sprintf(words.NeverUse, tool), rule.Check{NeverTool: tool}
	}
	return words.Templates[string(topic)], rule.Check{}
}

func (n *night) proposeFromTemplates(tx *store.Tx) error {
	patterns, err := learned.Patterns(tx)
	for _, pattern := range patterns {
		err = cmp.Or(err, proposeRule(tx, proposal.Proposal{Chat: pattern.Chat, Topic: pattern.Topic}))
	}
	return err
}

// proposeRule needs mistakes in two separate tasks, and no rule for them yet. Without a text it takes the template's.
func proposeRule(tx *store.Tx, p proposal.Proposal) error {
	rules, err := learned.RulesFor(tx, p.Chat)
	if err != nil || slices.ContainsFunc(rules, func(r learned.Rule) bool { return r.Topic == p.Topic || strings.EqualFold(r.Text, p.Text) }) {
		return err
	}
	lessons, err := learned.OnTopic(tx, p.Topic, p.Chat)
	counted := map[int64]bool{}
	var evidence []int64
	var latest learned.Lesson
	for _, l := range lessons {
		if l.Source != learned.Gate && !counted[l.About] {
			counted[l.About], latest, evidence, p.Basis.Seen = true, l, append(evidence, l.ID), append(p.Basis.Seen, l.CreatedAt)
		}
	}
	if p.Kind, p.Basis.Source = proposal.Rule, latest.Source; p.Text == "" {
		p.Text, p.Gate = template(p.Topic, latest.Language)
	}
	if err == nil && len(evidence) >= 2 && p.Text != "" {
		_, err = proposal.Offer(tx, p, evidence)
	}
	return err
}

// reviewRules proposes, for each rule that has not worked, a stricter wording if there is one, or else its end.
func (n *night) reviewRules(tx *store.Tx) error {
	rules, err := learned.AllRules(tx)
	for _, r := range rules {
		language, _ := chat.LanguageOf(r.Text)
		words, stricter := configs.PhrasesIn(language), ""
		if r.Topic != learned.Stuck && words.Templates[string(r.Topic)] != "" && !strings.Contains(r.Text, words.Strictly) {
			stricter = r.Text + words.Space + words.Strictly
		}
		err = cmp.Or(err, proposeToMend(tx, r, stricter, r.Gate))
	}
	return err
}

// proposeToMend does nothing unless a rule fails. With no text, it proposes to retire it.
func proposeToMend(tx *store.Tx, r learned.Rule, text string, gate rule.Check) error {
	effect, err := learned.EffectOf(tx, r)
	if err != nil || !effect.Fails() {
		return err
	}
	p := proposal.Proposal{Kind: proposal.Tighten, Chat: r.Chat, Topic: r.Topic, Text: text, Gate: gate, Basis: proposal.Basis{Effect: effect, Ends: []int64{r.ID}}}
	if text == "" {
		p.Kind, p.Text, p.Gate = proposal.Retire, r.Text, rule.Check{}
	}
	var evidence []int64
	for _, l := range effect.Lately {
		evidence = append(evidence, l.ID)
	}
	_, err = proposal.Offer(tx, p, evidence)
	return err
}
