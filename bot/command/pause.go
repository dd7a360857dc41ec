package command

import (
	"fmt"
	"slices"

	"reins/gates"
	"reins/tasks"
	"reins/tasks/reflection"
)

func (c *call) pause() (string, error) {
	open, err := tasks.AllOpen(c.tx)
	if err != nil {
		return "", err
	}
	held := 0
	for _, t := range slices.Backward(open) { // or each would walk past those of its lane that are held
		standing, err := c.Office.Standing(c.tx, t.Chat, t.Sender)
		if err == nil && standing.Role != gates.Owner && t.Kind != reflection.Kind && t.Status != tasks.Waiting {
			t.WaitsFor, err = tasks.ForResume, tasks.Hold(c.tx, t)
		}
		if err != nil {
			return "", err
		}
		if t.WaitsFor == tasks.ForResume {
			held++
		}
	}
	return fmt.Sprintf(c.p.Paused, held), gates.SetFlag(c.tx, gates.Everyone, gates.IsPaused, true)
}

func (c *call) resume() (string, error) {
	released, err := tasks.Release(c.tx, c.m.Chat) // a restore holds tasks too
	if err != nil || released == 0 && !c.standing.Paused {
		return c.p.NotPaused, err
	}
	return fmt.Sprintf(c.p.Resumed, released), gates.SetFlag(c.tx, gates.Everyone, gates.IsPaused, false)
}
