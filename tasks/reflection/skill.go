package reflection

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
	"reins/tasks/proposal"
	"reins/tasks/skills"
)

const (
	successesForSkill = 3
	mistakesForEdit   = 2

	// The owner reads the whole text, on a phone. In characters.
	longestSkill = 1800
	longestEdit  = 400

	skillTextShown = 4000
)

// knowHow is the model's answer on a chat's practice.
type knowHow struct {
	Skill struct {
		Tasks                   []id
		Name, Description, Body string
	}
	Edit struct {
		Skill, Add string
		Lessons    []id
	}
}

// proposeSkills asks the model about a chat only where code has found enough to cite, and some of it is new.
func (n *night) proposeSkills(ctx context.Context) error {
	chats, err := store.Get(ctx, n.DB, chatsWithNews)
	for _, in := range slices.Sorted(maps.Keys(chats)) {
		if err == nil && !n.noModel {
			err = n.proposeSkillsIn(ctx, in, chats[in])
		}
	}
	if err != nil || n.noModel {
		return err
	}
	return n.lease.Write(ctx, markSkillsSeen)
}

func (n *night) proposeSkillsIn(ctx context.Context, in chat.ID, successes []int64) error {
	p, err := store.Get(ctx, n.DB, func(tx *store.Tx) (practice, error) { return practiceIn(tx, in, successes) })
	if err != nil || !p.isNew {
		return err
	}
	p.Texts = map[string]string{}
	for _, skill := range n.Skills.All() {
		p.Skills = append(p.Skills, skill.Name+": "+clip.Line(skill.Description, 60))
		if slices.ContainsFunc(p.Lessons, func(l skillLesson) bool { return l.Skill == skill.Name }) {
			text, _ := n.Skills.Open(ctx, skill.Name, "") // a broken skill has none, and gets no edit
			p.Texts[skill.Name] = clip.Middle(text, skillTextShown)
		}
	}
	var k knowHow
	usage, _, err := n.think(ctx, configs.SkillPrompt, p, &k)
	if err != nil {
		return err
	}
	_, nameTaken := n.Skills.Find(k.Skill.Name)
	return n.lease.Write(ctx, func(tx *store.Tx) error {
		err := n.charge(tx, usage)
		for _, made := range []proposal.Proposal{p.skillFrom(k, nameTaken), p.editFrom(k)} {
			if made.Chat, made.Topic = in, proposal.SkillTopic; made.Kind != "" && err == nil {
				_, err = proposal.Make(tx, made)
			}
		}
		return err
	})
}

// skillFrom is zero unless the answer cites enough tasks, and only those that were shown.
func (p practice) skillFrom(k knowHow, nameTaken bool) (none proposal.Proposal) {
	s, shown := k.Skill, map[id]int64{}
	for _, task := range p.Tasks {
		shown[task.ID] = int64(task.ID)
	}
	text, cited := skills.Compose(s.Name, s.Description, s.Body), tasksCited(s.Tasks, shown)
	if _, err := skills.Parse(s.Name, text); err != nil || len(cited) < successesForSkill || strings.TrimSpace(s.Body) == "" ||
		!skills.IsName(s.Name) || nameTaken || p.waiting[s.Name] || utf8.RuneCountInString(text) > longestSkill {
		return none
	}
	return proposal.Proposal{Kind: proposal.Skill, Text: text, Basis: proposal.Basis{Skill: proposal.ForSkill{Name: s.Name, Tasks: cited}}}
}

// editFrom is zero unless the answer cites lessons from enough tasks, all of which used the skill.
func (p practice) editFrom(k knowHow) (none proposal.Proposal) {
	e, shown := k.Edit, map[id]int64{}
	for _, lesson := range p.Lessons {
		if lesson.Skill == e.Skill {
			shown[lesson.ID] = lesson.about
		}
	}
	text, cited := strings.TrimSpace(e.Add), tasksCited(e.Lessons, shown)
	if len(cited) < mistakesForEdit || text == "" || p.Texts[e.Skill] == "" || p.waiting[e.Skill] || utf8.RuneCountInString(text) > longestEdit {
		return none
	}
	return proposal.Proposal{Kind: proposal.SkillEdit, Text: text, Basis: proposal.Basis{Skill: proposal.ForSkill{Name: e.Skill, Tasks: cited}}}
}

// tasksCited gives the distinct tasks behind some ids, or none if any id was not shown.
func tasksCited(ids []id, shown map[id]int64) []int64 {
	distinct := map[int64]bool{}
	for _, cited := range ids {
		distinct[shown[cited]] = true
	}
	if distinct[0] {
		return nil
	}
	return slices.Sorted(maps.Keys(distinct))
}
