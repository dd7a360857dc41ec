package worker

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/gates/verify"
	"reins/internal/clip"
	"reins/internal/lazy"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/learned"
	"reins/tasks"
)

// correctsWithin is how long after an answer a complaint is taken to be about it.
const correctsWithin = 24 * time.Hour

// complaint matches only openings that leave no doubt. Reflection finds the rest.
var complaint = lazy.Regexp(`(?i)^[^\pL\pN]*(?:` +
	`(?:no[,.!] *)?(?:(?:that|this|it)(?:['’]s| is| was) |you(?:['’]re| are) )?(?:wrong|incorrect|not (?:right|true|correct)|too (?:long|wordy))(?:$|[,.!:;]| -)|` +
	`you (?:got (?:that|it|this) wrong|made (?:that|it|this) up|misread|misquoted|shouldn['’]t have)|` +
	`(?:please )?stop (?:saying|using|adding|starting|ending|writing)\b|(?:next time|from now on),? (?:please )?(?:don['’]t|do not|never)\b|` +
	`(?:这个?|你的?|你这个?)?(?:回答|答案|说[的得])?(?:不对|错了|[说写搞弄算记]错了|不是这样的?|太长了|太啰嗦了?)[吧啊呀]?(?:$|[\s,.!，。！：；])|(?:以后|下次)(?:请)?(?:别|不要)|(?:别|不要)再[说写用加])`)

// corrected returns the task whose answer a request corrects, or 0.
func corrected(tx *store.Tx, task tasks.Task, recent []memory.Message) (int64, error) {
	for _, m := range slices.Backward(recent) {
		if m.Role != memory.Answer {
			continue
		}
		if time.Since(m.SentAt.Time) > correctsWithin || !complaint().MatchString(clip.First(task.Request, 80)) {
			return 0, nil
		}
		if atFault, err := tasks.AtFault(tx, m.Task); !atFault {
			return 0, err
		}
		return m.Task, nil
	}
	return 0, nil
}

// lessons are what the task has to teach, one of each kind.
func (a *attempt) lessons() (lessons []learned.Lesson) {
	t, colon, outage := a.lease, a.phrases().Colon, slices.ContainsFunc(a.records(), tasks.MetOutage)
	add := func(source learned.Source, topic learned.Topic, about int64, text string) {
		if !slices.ContainsFunc(lessons, func(l learned.Lesson) bool { return l.Source == source && l.Topic == topic }) {
			lessons = append(lessons, learned.Lesson{
				Chat: t.Chat, Task: t.ID, About: about, Message: t.Message, Source: source, Topic: topic, Text: text, Language: t.Language,
			})
		}
	}
	for _, step := range a.steps {
		for _, f := range step.Findings {
			switch {
			case f.Kind.Contradicts() || f.Kind == verify.Untested:
				add(learned.Verifier, learned.Topic(f.Kind), t.ID, strings.TrimSuffix(a.phrases().Faults[string(f.Kind)]+colon+f.Claim, colon))
			case f.Kind == verify.Rejected && !outage:
				add(learned.Judge, "", t.ID, f.Detail)
			}
			for _, r := range a.scene.rules {
				if f.Kind == brokenRule && strings.HasPrefix(f.Detail, fmt.Sprintf(ruleLead, r.ID)) {
					add(learned.Gate, r.Topic, t.ID, f.Detail)
				}
			}
		}
	}
	if a.stuck && !outage {
		add(learned.Breaker, learned.Stuck, t.ID, a.phrases().Faults[string(learned.Stuck)]+colon+a.calls[len(a.calls)-1].Tool)
	}
	if a.scene.corrects != 0 {
		add(learned.Correction, "", a.scene.corrects, t.Request)
	}
	return lessons
}
