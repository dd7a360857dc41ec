package reflection

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/rule"
	"reins/internal/store"
	"reins/memory/learned"
	"reins/tasks"
	"reins/tasks/proposal"
)

const (
	longestThoughts = 600
	mostGroups      = 5
)

// thoughts is the model's answer on one chat. It has no way to name a change to a lesson or a rule.
type thoughts struct {
	Summary     string `json:"summary"`
	Corrections []struct {
		Task  id `json:"task"`
		About id `json:"about"`
	} `json:"corrections"`
	Groups     []group   `json:"groups"`
	Overlaps   []overlap `json:"overlapping_rules"`
	Duplicates []overlap `json:"duplicate_notes"`
	Stale      []stale   `json:"stale_notes"`
}

type group struct {
	Lessons   []id       `json:"lessons"`
	Rule      id         `json:"rule"` // in force, and meant to prevent them
	Text      string     `json:"text"`
	Gate      rule.Check `json:"gate"`
	Conflicts id         `json:"conflicts_with"`
}

type overlap struct {
	Keep id `json:"keep"`
	Drop id `json:"drop"`
}

func (n *night) reflectOn(ctx context.Context, a activity, day time.Time) error {
	b, err := store.Get(ctx, n.DB, func(tx *store.Tx) (brief, error) { return n.briefOf(tx, a, day) })
	if err != nil {
		return err
	}
	var t thoughts
	usage, replied, err := n.think(ctx, configs.ReflectionPrompt, b, &t)
	if err != nil {
		return err
	}
	return n.lease.Write(ctx, func(tx *store.Tx) error {
		err := cmp.Or(n.charge(tx, usage), a.save(tx, day, clip.Line(t.Summary, longestThoughts)), b.addCorrections(tx, a.chat, t))
		for _, g := range t.Groups[:min(len(t.Groups), mostGroups)] {
			err = cmp.Or(err, n.takeGroup(tx, a.chat, b, g))
		}
		for _, o := range t.Overlaps {
			err = cmp.Or(err, b.proposeToDrop(tx, a.chat, o))
		}
		if replied {
			newest := int64(0)
			for _, l := range b.lessons {
				newest = max(newest, l.ID)
			}
			err = cmp.Or(err, learned.MarkReflected(tx, a.chat, newest))
		}
		return cmp.Or(err, n.reconcile(tx, b, t))
	})
}

// addCorrections makes lessons, in the member's own words, of the complaints that the model points to.
// A group may then cite one by its task's number.
func (b brief) addCorrections(tx *store.Tx, in chat.ID, t thoughts) error {
	shown := func(task id) int { return slices.IndexFunc(b.Tasks, func(s shownTask) bool { return s.ID == task }) }
	for _, c := range t.Corrections {
		if shown(c.Task) < 0 || shown(c.About) < 0 || c.About >= c.Task {
			continue
		}
		task := b.Tasks[shown(c.Task)]
		known, err := learned.WasCorrection(tx, task.message)
		atFault, failed := tasks.AtFault(tx, int64(c.About))
		if err = cmp.Or(err, failed); err == nil && atFault && !known {
			l := learned.Lesson{
				Chat: in, Task: int64(c.Task), About: int64(c.About), Message: task.message, Source: learned.Correction, Text: task.Request, Language: task.language,
			}
			l.ID, err = learned.AddLesson(tx, l)
			b.lessons[c.Task] = l
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// takeGroup ignores a group that cites anything that the model was not shown.
func (n *night) takeGroup(tx *store.Tx, in chat.ID, b brief, g group) (err error) {
	covering, isCovered := b.rules[g.Rule]
	conflicting, conflicts := b.rules[g.Conflicts]
	unknown := slices.ContainsFunc(g.Lessons, func(l id) bool { return b.lessons[l].ID == 0 })
	if unknown || len(g.Lessons) == 0 || g.Rule != 0 && !isCovered || g.Conflicts != 0 && !conflicts {
		return nil
	}
	topic := covering.Topic
	for _, l := range g.Lessons {
		topic = cmp.Or(topic, b.lessons[l].Topic)
	}
	topic = cmp.Or(topic, learned.NewTopic(b.lessons[g.Lessons[0]].ID))
	for _, l := range g.Lessons {
		err = cmp.Or(err, learned.Group(tx, b.lessons[l].ID, topic))
	}
	p := proposal.Proposal{Chat: in, Topic: topic, Text: ruleText(g.Text), Gate: g.Gate.Sound(n.Tools)}
	if err != nil || p.Text == "" {
		return err
	}
	for _, r := range b.rules {
		if r.Topic == topic && r.Chat == in && (r.Text != p.Text || r.Gate != p.Gate) {
			return proposeToMend(tx, r, p.Text, p.Gate)
		}
	}
	if conflicts && conflicting.Chat == in {
		p.Basis.Ends = []int64{conflicting.ID}
	}
	return proposeRule(tx, p)
}

// ruleText is empty for a wording that cannot be used.
func ruleText(worded string) string {
	if text := strings.Join(strings.Fields(worded), " "); utf8.RuneCountInString(text) <= learned.LongestRule {
		return text
	}
	return ""
}

func (b brief) proposeToDrop(tx *store.Tx, in chat.ID, o overlap) error {
	keep, drop := b.rules[o.Keep], b.rules[o.Drop]
	if keep.ID == 0 || drop.Chat != in || keep.ID == drop.ID {
		return nil
	}
	if rival, _, err := proposal.Latest(tx, in, keep.Topic); err != nil || rival.Status == tasks.Undecided {
		return err
	}
	p := proposal.Proposal{Kind: proposal.Retire, Chat: in, Topic: drop.Topic, Text: drop.Text, Basis: proposal.Basis{Ends: []int64{drop.ID}, Keeps: keep.ID}}
	if last, _, err := proposal.Latest(tx, in, drop.Topic); err != nil || last.Status == tasks.Undecided || last.Basis.Keeps == keep.ID {
		return err
	}
	_, err := proposal.Make(tx, p)
	return err
}
