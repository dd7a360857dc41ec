package command

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/memory"
	"reins/memory/learned"
	"reins/tasks"
	"reins/tasks/proposal"
)

const mostRules = 30 // in a list of every chat's

// dictated splits "WHERE: text". The text is taken from the message as it was
// typed, since tidying would change its width and cut its last full stop.
func (c *call) dictated() (where, text string, ok bool) {
	typed := c.m.Text
	for i, r := range typed {
		if r == '：' || r == ':' && !c.endsInChannel(typed[:i]) {
			where, _ = cutPrefixFold(tidy(typed[:i]), c.name)
			return strings.TrimSpace(where), strings.TrimSpace(typed[i+utf8.RuneLen(r):]), true
		}
	}
	return "", "", false
}

// endsInChannel tells the colon in a chat's id from the one before a text.
func (c *call) endsInChannel(text string) bool {
	for channel := range c.Directory {
		if _, ok := cutSuffixFold(text, channel); ok {
			return true
		}
	}
	return false
}

// scope is the chat that the owner named, or this one.
func (c *call) scope(where string) (chat.ID, bool, error) {
	if where == "" {
		return c.m.Chat, true, nil
	}
	return c.group(where)
}

// dictating reads "[GROUP]: text". With everywhere, the group may be "all".
func dictating(everywhere bool, do func(c *call, in chat.ID, text string) (string, error)) func(*call, string) (action, error) {
	return func(c *call, _ string) (action, error) {
		where, text, ok := c.dictated()
		if !ok || !c.byOwner() {
			return nil, nil
		}
		in, found, err := c.scope(where)
		if everywhere && slices.Contains([]string{"all", "global", "everywhere", "全部", "全局", "所有"}, strings.ToLower(where)) {
			in, found = "", true
		}
		if err != nil || !found && !c.triesToName(where) {
			return nil, err
		}
		return func() (string, error) {
			if !found {
				return c.p.WhichChat, nil
			}
			return do(c, in, text)
		}, nil
	}
}

func (c *call) ruling(yes bool) proposal.Ruling {
	return proposal.Ruling{Yes: yes, In: c.m, Language: c.language}
}

// oneLine returns the answer for a text that cannot be a rule or a lesson.
func (c *call) oneLine(text, help string) (line, refusal string) {
	if line = strings.Join(strings.Fields(text), " "); line == "" {
		refusal = help
	} else if utf8.RuneCountInString(line) > learned.LongestRule {
		refusal = fmt.Sprintf(c.p.TooLong, learned.LongestRule)
	}
	return line, refusal
}

func (c *call) addRule(in chat.ID, text string) (string, error) {
	line, refusal := c.oneLine(text, c.p.RulesHelp)
	if refusal != "" {
		return refusal, nil
	}
	return proposal.Ordain(c.tx, in, line, c.Tools, c.ruling(true))
}

func (c *call) addLesson(in chat.ID, text string) (string, error) {
	line, refusal := c.oneLine(text, c.p.LessonsHelp)
	if refusal != "" {
		return refusal, nil
	}
	about, _, err := memory.AnswerFor(c.tx, chat.Message{Chat: in, Thread: c.m.Thread}, 0)
	if err != nil {
		return "", err
	}
	language, _ := chat.LanguageOf(line)
	id, err := learned.AddLesson(c.tx, learned.Lesson{Chat: in, Task: about, About: about, Source: learned.Owner, Text: line, Language: language})
	return fmt.Sprintf(c.p.LessonAdded, id), err
}

// readReword shows how it is done if the colon is missing.
func readReword(c *call, typed string) (action, error) {
	where, text, _ := c.dictated()
	n, whole := number(where)
	if !whole {
		n, _, _ = cutNumber(typed)
		text = ""
	}
	p, _, err := proposal.ByID(c.tx, n)
	if err != nil || !c.byOwner() || !whole && p.Status != tasks.Undecided {
		return nil, err
	}
	return func() (string, error) { return c.reword(n, text) }, nil
}

func (c *call) reword(n int64, text string) (string, error) {
	p, _, err := proposal.ByID(c.tx, n)
	if err != nil || p.Status != tasks.Undecided || !p.Kind.Enacts() {
		return fmt.Sprintf(c.p.NoWording, n), err
	}
	line, refusal := c.oneLine(text, fmt.Sprintf(c.p.HowToRule, n))
	if refusal != "" {
		return refusal, nil
	}
	return proposal.Decide(c.tx, p.Reworded(line, c.Tools), c.ruling(true))
}

// readRules takes a group only from the owner, in a DM.
func readRules(c *call, typed string) (action, error) {
	in, found, err := c.scope(typed)
	if !found || typed != "" && !c.seesAll() {
		return nil, err
	}
	return func() (string, error) { return c.rules(in) }, nil
}

func (c *call) rules(in chat.ID) (string, error) {
	rules, err := learned.RulesFor(c.tx, in)
	shown := len(rules)
	if in == c.m.Chat && c.seesAll() {
		rules, err = learned.AllRules(c.tx)
		shown = min(len(rules), mostRules)
	}
	lines := []string{c.p.Rules}
	for _, r := range rules[:shown] {
		scope, failed := proposal.Scope(c.tx, c.p, r.Chat)
		err = cmp.Or(err, failed)
		line := fmt.Sprint("- ", r.ID, " ", scope, c.p.Colon, literal.Span(r.Text))
		if gate := proposal.GateText(c.p, r.Gate); gate != "" {
			line += "\n  " + fmt.Sprintf(c.p.Enforced, gate)
		}
		lines = append(lines, line)
	}
	if len(rules) == 0 {
		lines = []string{c.p.NoRules}
	} else if shown < len(rules) {
		lines = append(lines, "", fmt.Sprintf(c.p.MoreRules, len(rules)-shown))
	}
	if c.byOwner() {
		lines = append(lines, "", c.p.RulesHelp)
	}
	return strings.Join(lines, "\n"), err
}

func (c *call) lessons() (string, error) {
	lessons, err := learned.LatestLessons(c.tx, mostItems)
	var lines []string
	for _, l := range lessons {
		where, failed := tasks.ChatLabel(c.tx, l.Chat)
		own, _, _ := strings.Cut(l.Text, chat.Forwarded)
		lines, err = append(lines, fmt.Sprint(l.ID, " ", where, c.p.Colon, literal.Span(clip.Line(cmp.Or(own, l.Text), 60)))), cmp.Or(err, failed)
	}
	if len(lines) == 0 {
		return c.p.NoLessons + c.p.Space + c.p.LessonsHelp, err
	}
	return c.listed(c.p.Lessons, lines)[0] + "\n" + c.p.LessonsHelp, err
}

func (c *call) proposals() (string, error) {
	pending, err := proposal.Pending(c.tx)
	if err != nil || len(pending) == 0 {
		return c.p.NoProposals, err
	}
	return proposal.Listing(c.tx, c.p, c.zone(), pending, mostItems)
}

func (c *call) setInstructions(in chat.ID, text string) (string, error) {
	if slices.Contains([]string{"none", "无", "清除"}, strings.ToLower(text)) {
		text = ""
	}
	err := memory.SetInstructions(c.tx, in, text)
	if errors.Is(err, memory.ErrLongInstructions) {
		return fmt.Sprintf(c.p.TooLong, memory.LongestInstructions), nil
	}
	return fmt.Sprintf(c.p.InstructionsSet, literal.Span(in)), err
}

func readInstructions(c *call, where string) (action, error) {
	in, found, err := c.scope(where)
	if !found || !c.byOwner() {
		return nil, err
	}
	return func() (string, error) {
		if in != c.m.Chat && !c.m.Direct {
			return c.p.OnlyInDM, nil
		}
		text, err := memory.Instructions(c.tx, in)
		if text == "" {
			return fmt.Sprintf(c.p.NoInstructions, literal.Span(in)), err
		}
		return fmt.Sprintf(c.p.Instructions, literal.Span(in)) + "\n" + literal.Block(text), err
	}, nil
}
