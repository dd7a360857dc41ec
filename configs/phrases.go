package configs

import (
	"fmt"

	"reins/internal/chat"
	"reins/internal/llm"
	"reins/internal/toolcall"
)

// Phrases are the bot's own words in one language. Those with % are formats.
type Phrases struct {
	Space string // between sentences
	Task  string // the task's number

	// Why there is no answer.
	ModelDown, ModelRefused, NoVerdict, Unconfirmed, NoAnswer, OutOfTime, OutOfSteps, Internal string

	// What a withheld draft claimed, and the log does not show.
	NotDone  map[toolcall.Effect]string
	NoSource string

	// What the log does show. Deeds and Attempts take the call's target.
	Deeds, Attempts map[toolcall.Effect]string
	Because         string
	Outcomes        map[toolcall.Outcome]string
	Reasons         map[toolcall.Reason]string
	Times, More     string

	// For the owner. The notices take a cause and a task's number.
	ModelNotice, JudgeNotice string
	Causes                   map[llm.Kind]string
	Incoherent               string
}

// PhrasesIn returns the bot's words in a language.
func PhrasesIn(language chat.Language) Phrases {
	if language == chat.Chinese {
		return chinese()
	}
	return english()
}

// Broke is the reply when a task fails through a fault of reins itself.
func (p Phrases) Broke(task int64) string { return p.Internal + p.Space + fmt.Sprintf(p.Task, task) }
