package configs

import (
	"fmt"

	"reins/internal/chat"
)

// Phrases are the bot's own words in one language. Those with % are formats.
type Phrases struct {
	Space, Comma string // between sentences, and between the items of a list
	TaskPhrases
	LogPhrases
	ApprovalPhrases
	BudgetPhrases
	CommandPhrases
	OfficialPhrases
}

// either picks one language's wording, so that the two always stand side by side.
type either func(english, chinese string) string

// PhrasesIn returns the bot's words in a language.
func PhrasesIn(language chat.Language) *Phrases {
	t := func(english, chinese string) string {
		if language == chat.Chinese {
			return chinese
		}
		return english
	}
	return &Phrases{
		Space: t(" ", ""), Comma: t(", ", "、"),
		TaskPhrases: taskPhrases(t), LogPhrases: logPhrases(t), ApprovalPhrases: approvalPhrases(t),
		BudgetPhrases: budgetPhrases(t), CommandPhrases: commandPhrases(t),
		OfficialPhrases: officialPhrases(t),
	}
}

// Numbered is a line followed by its task's number.
func (p *Phrases) Numbered(line string, task int64) string {
	return line + p.Space + fmt.Sprintf(p.Task, task)
}
