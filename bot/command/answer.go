package command

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"reins/configs"
	"reins/internal/goal"
	"reins/memory"
	"reins/tasks"
)

// repliesWithin is how long after a question a plain message is taken for its answer.
const repliesWithin = time.Hour

func readAnswer(c *call, _ string) (action, error) {
	where, text, dictated := c.dictated()
	n, ok := number(where)
	if !dictated || !ok || text == "" {
		return nil, nil
	}
	t, found, err := tasks.ByID(c.tx, n)
	if !found || t.Payer().Account != c.account() { // "answer 3: …" may well be about homework
		return nil, err
	}
	return func() (string, error) {
		if t.WaitsFor != tasks.ForAnswer || t.Chat != c.m.Chat {
			return fmt.Sprintf(c.p.NoQuestion, n), nil
		}
		return c.answer(t, text)
	}, nil
}

// readReply takes a message for the answer to a task's question, if that
// question was the bot's last word to its sender here, and it asks nothing itself.
// One that brings a file or a link's card is a request, or what it brought would be lost.
func readReply(c *call) (action, error) {
	text := strings.TrimRight(strings.TrimSpace(c.m.Text), "!！.。~～ ")
	if last, _ := utf8.DecodeLastRuneInString(text); text == "" || strings.ContainsRune("?？吗嗎", last) || len(c.m.Items) > 0 {
		return nil, nil
	}
	asking, err := tasks.AwaitingAnswers(c.tx, c.m.Chat, c.m.Sender)
	if len(asking) == 0 || goal.Read(text) != nil {
		return nil, err
	}
	latest, _, err := memory.AnswerFor(c.tx, c.m, 0)
	i := slices.IndexFunc(asking, func(t tasks.Task) bool { return t.ID == latest && t.Thread == c.m.Thread })
	if i < 0 {
		return nil, err
	}
	if steps, err := tasks.Steps(c.tx, latest); err != nil || time.Since(steps[len(steps)-1].At.Time) > repliesWithin {
		return nil, err
	}
	return func() (string, error) { return c.answer(asking[i], c.m.Text) }, nil
}

// answer says nothing itself: the task's own reply follows.
func (c *call) answer(t tasks.Task, text string) (string, error) {
	c.changed = true
	if err := tasks.Hear(c.tx, t, text, c.m.Chat); err != nil || !c.standing.Paused || c.byOwner() {
		return "", err
	}
	return configs.PhrasesIn(t.Language).PausedNotice, tasks.Hold(c.tx, t)
}
