package main

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"testing"

	"reins/internal/standin"
	"reins/internal/store"
	"reins/tasks"
)

const (
	// The judge fails every draft that has this word.
	refuted    = "zebra"
	wildSkills = `steps: reins-steps: '[{do: One., checks: [{file: a.md}], at-cap: skip}, {do: Two., checks: [{statement: it is short}], fallback: Less.}, {do: Three.}]'
more: reins-steps: '[{do: Only., checks: [{file: b.md}], tries: 1, at-cap: skip}]'
checks: reins-checks: '[{file: b.md}]'
bounds: reins-no-tools: write_file`
)

// wild is a model that does anything. Its choice follows from the seed and the
// conversation's shape, so it does not depend on the order in which tasks run.
func wild(seed uint64) standin.Script {
	load := func(name string) say { return calls("load", `{"name":%q}`, name) }
	moves := []say{
		load("steps"), load("more"), load("checks"), load("bounds"), writes("a.md", "x"), writes("b.md", "x"), calls("read_file", `{"path":"c.md"}`),
		calls("delegate", `{"tasks":["left","right"]}`), calls("follow_up", `{"task":"next"}`), calls("ask_user", `{"question":"Which?"}`),
		calls("ask_user", `{"question":"Which %s?"}`, refuted), calls("start_goal", `{"goal":"aim","files":["b.md"]}`),
		{}, {Text: "Half a " + refuted, CutOff: true}, {Text: "A " + refuted + "."}, {Text: "I could not do it."},
		{Text: "Fine."}, {Text: "Fine."}, {Text: "Fine."}, {Text: "Fine."}, {Text: "Fine."}, {Text: "Fine."},
	}
	return func(a ask) say {
		shape := fnv.New64()
		_, _ = fmt.Fprint(shape, len(a.Messages), roundOf(a), len(a.Tools), a.Messages[1].Content[len(a.Messages[1].Content)-3:])
		dice := rand.New(rand.NewPCG(seed, shape.Sum64()))
		move := moves[dice.IntN(len(moves))]
		if len(move.Uses) > 0 && dice.IntN(2) == 0 {
			move.Uses = []use{move.Uses[0], moves[dice.IntN(12)].Uses[0]}
		}
		return move
	}
}

func TestWhateverTheModelDoesEveryTaskEndsAndOnlyVerifiedTextIsSent(t *testing.T) {
	judge := func(a ask) say {
		if text := a.Last().Content; strings.Contains(text[strings.LastIndex(text, `"draft":`):], refuted) {
			return say{Text: `{"verdict":"fail","reason":"nothing shows it"}`}
		}
		return standin.Passes(a)
	}
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newSite(t, wild(seed), judge)
			s.configure("[limits]\ntask_steps = 4")
			for line := range strings.Lines(wildSkills) {
				name, harness, _ := strings.Cut(line, ": ")
				s.putSkill(name, fmt.Sprintf("---\nname: %s\ndescription: A skill.\nmetadata:\n  %s\n---\nWork.", name, harness))
			}
			input := []string{"work", "goal: work; until: a.md exists; b.md exists", "goal: work; until: it is short"}[seed%3]
			for turn := 0; input != ""; turn++ {
				out, log := s.reins(input, "chat")
				s.lacks("the chat", out, refuted)
				s.lacks("the log", log, "panic", "level=ERROR", "broken")
				if input = s.answersDue(); turn > 50 {
					t.Fatal("the questions do not end")
				}
			}
		})
	}
}

// answersDue answers each waiting question. It fails if tasks are open and none has asked one.
func (s *site) answersDue() (answers string) {
	open := s.openTasks()
	for _, task := range open {
		if task.WaitsFor == tasks.ForAnswer {
			answers += fmt.Sprintf("answer %d: that one\n", task.ID)
		}
	}
	if answers == "" && len(open) > 0 {
		s.Errorf("these wait for ever: %+v", open)
	}
	return answers
}

func (s *site) openTasks() (open []tasks.Task) {
	db := standin.OpenDB(s, s.dir)
	s.must(db.Read(s.Context(), func(tx *store.Tx) (err error) {
		open, err = tasks.AllOpen(tx)
		return err
	}))
	s.must(db.Close())
	return open
}
