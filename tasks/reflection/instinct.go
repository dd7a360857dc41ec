package reflection

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/lazy"
	"reins/internal/llm"
	"reins/internal/rule"
	"reins/internal/store"
	"reins/memory/learned"
	"reins/tasks"
	"reins/tasks/proposal"
)

const rulesCompared = 200

type sameRules struct {
	Groups []struct {
		Rules []id   `json:"rules"`
		Text  string `json:"text"`
	} `json:"groups"`
}

// proposeInstincts has code find the rules that chats share by topic or by
// wording, and the model the rest, when those have changed.
func (n *night) proposeInstincts(ctx context.Context) error {
	var worded []learned.Rule
	var compared string
	err := n.lease.Write(ctx, func(tx *store.Tx) (err error) {
		if worded, err = proposeShared(tx); err == nil {
			compared, err = tasks.Mark(tx, markRules)
		}
		return err
	})
	worded = worded[max(0, len(worded)-rulesCompared):]
	var shown []shownRule
	byID, newest := map[id]learned.Rule{}, int64(0)
	for _, r := range worded {
		shown, byID[id(r.ID)], newest = append(shown, shownRule{ID: id(r.ID), Text: r.Text}), r, max(newest, r.ID)
	}
	if now := fmt.Sprintf("%020d", newest); err != nil || chatsOf(worded) < 2 || compared >= now {
		return err
	}
	var answer sameRules
	usage, replied, err := n.think(ctx, configs.InstinctPrompt, shown, &answer)
	if !replied {
		return err
	}
	return n.lease.Write(ctx, func(tx *store.Tx) error { return n.takeInstincts(tx, usage, answer, byID, newest) })
}

func (n *night) takeInstincts(tx *store.Tx, usage llm.Usage, answer sameRules, shown map[id]learned.Rule, newest int64) error {
	err := cmp.Or(n.charge(tx, usage), tasks.SetMark(tx, markRules, fmt.Sprintf("%020d", newest)))
	for _, g := range answer.Groups[:min(len(answer.Groups), mostGroups)] {
		var same []learned.Rule
		for _, cited := range slices.Compact(slices.Sorted(slices.Values(g.Rules))) {
			same = append(same, shown[cited])
		}
		text := ruleText(g.Text)
		if text == "" || slices.ContainsFunc(same, func(r learned.Rule) bool { return r.ID == 0 }) {
			continue
		}
		private, failed := carriesPrivateText(tx, text, same)
		if err = cmp.Or(err, failed); !private {
			err = cmp.Or(err, proposeInstinct(tx, same, text))
		}
	}
	return err
}

// proposeShared returns the chats' rules that code found no match for, oldest first.
func proposeShared(tx *store.Tx) (unmatched []learned.Rule, _ error) {
	rules, err := learned.AllRules(tx)
	alike := map[string][]learned.Rule{}
	for _, r := range rules {
		key := strings.ToLower(r.Text)
		if text, _ := template(r.Topic, chat.English); text != "" {
			key = "\x00" + string(r.Topic)
		}
		if r.Chat != "" {
			alike[key] = append(alike[key], r)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(alike)) {
		same := alike[key]
		fallback, _ := chat.LanguageOf(same[0].Text)
		language, failed := gates.OwnerLanguage(tx, fallback)
		text, _ := template(same[0].Topic, language) // never a chat's own rewording of it
		switch err = cmp.Or(err, failed); {
		case slices.ContainsFunc(rules, func(r learned.Rule) bool {
			return r.Chat == "" && (r.Topic == same[0].Topic || strings.EqualFold(r.Text, same[0].Text))
		}):
		case chatsOf(same) > 1:
			err = cmp.Or(err, proposeInstinct(tx, same, cmp.Or(text, same[0].Text)))
		case text == "":
			unmatched = append(unmatched, same...)
		}
	}
	slices.SortFunc(unmatched, func(a, b learned.Rule) int { return cmp.Compare(a.ID, b.ID) })
	return unmatched, err
}

func chatsOf(rules []learned.Rule) int {
	chats := map[chat.ID]bool{}
	for _, r := range rules {
		chats[r.Chat] = true
	}
	return len(chats)
}

func proposeInstinct(tx *store.Tx, same []learned.Rule, text string) error {
	if chatsOf(same) < 2 {
		return nil
	}
	oldest := slices.MinFunc(same, func(a, b learned.Rule) int { return cmp.Compare(a.ID, b.ID) })
	p := proposal.Proposal{Kind: proposal.Instinct, Topic: oldest.Topic, Text: text, Gate: oldest.Gate}
	if slices.ContainsFunc(same, func(r learned.Rule) bool { return r.Gate != oldest.Gate }) {
		p.Gate = rule.Check{}
	}
	for _, r := range same { // a chat keeps a gate that the instinct would not carry
		if p.Basis.Shared = append(p.Basis.Shared, r.ID); r.Gate == p.Gate {
			p.Basis.Ends = append(p.Basis.Ends, r.ID)
		}
	}
	_, err := proposal.Offer(tx, p, p.Basis.Shared)
	return err
}

// particular matches what names something: a quotation, an address, a number, or a capitalised word in mid-sentence.
var particular = lazy.Regexp(`["“「『《` + "`" + `]([^"”」』》` + "`" + `]+)|([\w.-]*[@/\d][\w./@-]*\w|\d)|(?:[^.!?:] |\p{Han})([A-Z]\w+)`)

// carriesPrivateText reports whether a wording names a thing or a person that only one of the chats' rules does.
func carriesPrivateText(tx *store.Tx, text string, sources []learned.Rule) (bool, error) {
	var names []string
	for _, match := range particular().FindAllStringSubmatch(text, -1) {
		names = append(names, cmp.Or(match[1:]...))
	}
	for _, r := range sources {
		people, err := store.All(tx, store.Value[string],
			`SELECT DISTINCT sender_name FROM messages WHERE chat = $1 AND length(sender_name) > 1 AND sender_name <> 'owner' AND instr($2, sender_name) > 0`, r.Chat, text)
		if names = append(names, people...); err != nil {
			return true, err
		}
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return chatsOf(slices.DeleteFunc(slices.Clone(sources), func(r learned.Rule) bool { return !strings.Contains(r.Text, name) })) < 2
	}), nil
}
