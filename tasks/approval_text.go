package tasks

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/internal/toolcall"
)

// The owner is shown an action whole, so it has to fit a phone.
const (
	longestAction = 3000
	mostLines     = 60
)

// shown is the part of an action that the model wrote.
func shown(a toolcall.Action) string {
	switch {
	case a.Speech != "":
		return a.Speech
	case a.Effect == toolcall.Exec, a.Relays, a.Recurs(), a.Title != chat.Words{}:
		return a.Subject
	}
	return a.Args
}

func tooLongToReview(a toolcall.Action) string {
	if text := shown(a); utf8.RuneCountInString(text) > longestAction || strings.Count(text, "\n") >= mostLines {
		return fmt.Sprintf("this needs the owner's OK, and is too long for them to review; keep it within %d characters and %d lines", longestAction, mostLines)
	}
	return ""
}

// headline takes the label of the chat that a message would go to.
func headline(p *configs.Phrases, a toolcall.Action, to string) string {
	times := literal.Span(a.Repeats.In(p.Language))
	switch {
	case a.Title != chat.Words{}:
		return a.Title.In(p.Language)
	case a.Watches != "":
		return fmt.Sprintf(p.AskToWatch, literal.Span(a.Watches), times)
	case a.Recurs() && a.Speech != "":
		return fmt.Sprintf(p.AskToPost, times)
	case a.Recurs():
		return fmt.Sprintf(p.AskToRun, times)
	case a.Speech != "":
		return fmt.Sprintf(p.SendMessage, to)
	case a.Effect == toolcall.Exec:
		return p.RunCommand
	case a.Relays:
		return p.GoOn
	}
	return fmt.Sprintf(p.UseTool, literal.Span(a.Tool))
}

// Line is an approval in brief, for a list.
func (a Approval) Line(tx *store.Tx, p *configs.Phrases) (string, error) {
	where, err := ChatLabel(tx, a.Chat)
	to, failed := ChatLabel(tx, a.Action.To)
	return fmt.Sprintf("%d %s %s %s", a.ID, where, headline(p, a.Action, to), literal.Span(clip.Line(shown(a.Action), 40))), cmp.Or(err, failed)
}

// Case is all that the owner is told of a task's request, but how to answer.
func (a Approval) Case(tx *store.Tx, p *configs.Phrases, t Task) (string, error) {
	where, err := ChatLabel(tx, t.Chat)
	to, failed := ChatLabel(tx, a.Action.To)
	lead := fmt.Sprintf(p.Request, a.ID, PersonLabel(t.Sender, t.SenderName), where)
	if a.ByOwner && t.Direct {
		lead = fmt.Sprintf(p.OwnRequest, a.ID)
	}
	lines := []string{lead + p.Space + headline(p, a.Action, to), literal.Block(shown(a.Action))}
	if a.Action.Effect == toolcall.Exec {
		lines = append(lines, grantsText(p, a.Action.Grants))
	}
	if a.Action.IsCheck {
		lines = append(lines, p.EachRound)
	}
	if a.AfterReading {
		lines = append(lines, p.AfterReading)
	}
	if !a.ByOwner && !t.Brief.Tainted {
		lines = append(lines, fmt.Sprintf(p.AskedFor, literal.Span(clip.Line(t.Request, 100))))
	}
	return strings.Join(lines, "\n"), cmp.Or(err, failed)
}

func (o *Office) requestText(tx *store.Tx, p *configs.Phrases, a Approval, t Task) (string, error) {
	text, err := a.Case(tx, p, t)
	return text + "\n" + fmt.Sprintf(p.HowToDecide, a.ID, p.Span(o.Approvals.Life)), err
}

func grantsText(p *configs.Phrases, g toolcall.Grants) string {
	var items []string
	add := func(format string, names []string) {
		for _, name := range names {
			items = append(items, fmt.Sprintf(format, literal.Span(name)))
		}
	}
	add(p.Reads, g.Reads)
	add(p.Writes, g.Writes)
	add(p.Variables, g.Variables)
	if g.Network {
		items = append(items, p.Network)
	}
	if len(items) == 0 {
		return p.NoGrants
	}
	return fmt.Sprintf(p.Grants, strings.Join(items, p.Comma))
}
