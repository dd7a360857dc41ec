package configs

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"reins/internal/chat"
)

// Phrases are the bot's own words in one language. Those with % are formats.
type Phrases struct {
	Language chat.Language

	Space, Comma, Period string // between sentences, between the items of a list, and at the end
	Colon, Apart         string // after a label, and between the facts on one line of a list
	OfficialPhrases
	TaskPhrases
	LogPhrases
	ApprovalPhrases
	BudgetPhrases
	CommandPhrases
	ChannelPhrases
	EvidencePhrases
	MemoryPhrases
	SkillPhrases
	SchedulePhrases
	LearningPhrases
	ReportPhrases
	ReadingPhrases
	LoopPhrases
	WeChat WeChatPhrases
	Slack  SlackPhrases
	Self   SelfPhrases
	Coding CodingPhrases
	Probe  ProbePhrases
	Setup  SetupPhrases

	Terminal TerminalPhrases
}

// either picks one language's wording, so that the two always stand side by side.
type either func(english, chinese string) string

var (
	inEnglish = sync.OnceValue(func() *Phrases { return phrases(func(english, _ string) string { return english }) })
	inChinese = sync.OnceValue(func() *Phrases { return phrases(func(_, chinese string) string { return chinese }) })
)

// PhrasesIn returns the bot's words in a language. They must not be changed.
func PhrasesIn(language chat.Language) *Phrases {
	if language == chat.Chinese {
		return inChinese()
	}
	return inEnglish()
}

func phrases(t either) *Phrases {
	return &Phrases{
		Language:        chat.Language(t(string(chat.English), string(chat.Chinese))),
		OfficialPhrases: officialPhrases(t),

		Space: t(" ", ""), Comma: t(", ", "、"), Period: t(".", "。"), Colon: t(": ", "："), Apart: t("; ", "；"),
		TaskPhrases: taskPhrases(t), LogPhrases: logPhrases(t), ApprovalPhrases: approvalPhrases(t),
		SkillPhrases:  skillPhrases(t),
		BudgetPhrases: budgetPhrases(t), CommandPhrases: commandPhrases(t), EvidencePhrases: evidencePhrases(t),
		MemoryPhrases: memoryPhrases(t), LearningPhrases: learningPhrases(t), ReportPhrases: reportPhrases(t), LoopPhrases: loopPhrases(t),
		Slack:          slackPhrases(t),
		Coding:         codingPhrases(t),
		Probe:          probePhrases(t),
		Setup:          setupPhrases(t),
		Terminal:       terminalPhrases(t),
		WeChat:         weChatPhrases(t),
		Self:           selfPhrases(t),
		ChannelPhrases: channelPhrases(t),
		ReadingPhrases: readingPhrases(t), SchedulePhrases: schedulePhrases(t),
	}
}

// Numbered is a line followed by its task's number.
func (p *Phrases) Numbered(line string, task int64) string {
	return line + p.Space + fmt.Sprintf(p.Task, task)
}

// Some cuts a list to its first items, and counts the rest in a last one.
func (p *Phrases) Some(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	return append(items[:most:most], fmt.Sprintf(p.More, len(items)-most))
}

// Numbers lists some numbers on one line.
func (p *Phrases) Numbers(numbers []int64, most int) string {
	items := make([]string, len(numbers))
	for i, n := range numbers {
		items[i] = strconv.FormatInt(n, 10)
	}
	return strings.Join(p.Some(items, most), p.Comma)
}

// Span words a length of time in whole hours or minutes, where it can.
func (p *Phrases) Span(length time.Duration) string {
	switch {
	case length%time.Hour == 0:
		return fmt.Sprintf(p.Hours, length/time.Hour)
	case length%time.Minute == 0:
		return fmt.Sprintf(p.Minutes, length/time.Minute)
	}
	return length.String()
}
