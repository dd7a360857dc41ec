package command

import (
	"fmt"
	"time"

	"reins/bot/render"
	"reins/gates"
	"reins/tasks"
)

const (
	moreNames = "more|show more|the rest|展开|展開|展开全文|全文"

	lettersBack = 30
	restLife    = 24 * time.Hour
	fresh       = 10 * time.Minute
)

// readMore leaves "more" to the model unless an answer was cut short.
func readMore(c *call, typed string) (action, error) {
	task, numbered := number(typed)
	if typed != "" && !numbered {
		return nil, nil
	}
	letter, err := c.shortened(task)
	if err != nil || restOf(letter) == "" {
		return nil, err
	}
	return func() (string, error) { return c.sendRest(letter) }, nil
}

// readBareMore needs no mention, while the answer is new and nobody has had the rest.
func readBareMore(c *call, typed string) (action, error) {
	if typed != "" {
		return nil, nil
	}
	letter, err := c.shortened(0)
	if err != nil || restOf(letter) == "" || time.Since(letter.CreatedAt.Time) > fresh {
		return nil, err
	}
	if sent, err := gates.Counted(c.tx, restTally(letter)); err != nil || sent.Count > 0 {
		return nil, err
	}
	return func() (string, error) { return c.sendRest(letter) }, nil
}

func restOf(letter tasks.Letter) string {
	_, rest := render.Brief(letter.Text, letter.Brief)
	return rest
}

func restTally(letter tasks.Letter) string { return fmt.Sprint("rest of ", letter.ID) }

// shortened finds the answer that is meant: the one quoted, a task's, one's own, or the newest.
func (c *call) shortened(task int64) (newest tasks.Letter, _ error) {
	if c.m.Quote != nil && c.m.Quote.Letter != 0 {
		return tasks.LetterByID(c.tx, c.m.Quote.Letter)
	}
	shown, err := tasks.Shown(c.tx, c.m.Chat, lettersBack)
	inThread := c.m.Thread != "" && c.m.Thread != c.m.Key
	for _, letter := range shown {
		age, own := time.Since(letter.CreatedAt.Time), letter.Addressee == c.m.Sender
		switch {
		case letter.Brief == 0 || inThread && letter.Thread != c.m.Thread:
		case task != 0:
			if letter.Task == task {
				return letter, nil
			}
		case age > restLife:
		case own && (newest.ID == 0 || age < fresh && restOf(letter) != ""):
			return letter, nil
		case own:
			return newest, nil
		case newest.ID == 0 && restOf(letter) != "":
			newest = letter
		}
	}
	return newest, err
}

// sendRest answers each person once, so that the command cannot flood a group.
func (c *call) sendRest(letter tasks.Letter) (string, error) {
	first, err := gates.FirstTime(c.tx, restTally(letter)+" for "+string(c.m.Sender), time.Now().Add(fresh))
	if !first {
		return c.p.SentAbove, err
	}
	if _, err := gates.Count(c.tx, restTally(letter), time.Now().Add(restLife)); err != nil {
		return "", err
	}
	c.trail = letter.Task
	return restOf(letter), nil
}
