package command

import (
	"cmp"
	"fmt"
	"strings"

	"reins/tasks"
	"reins/tasks/schedule"
)

// mostSchedules is above a member's default limit, so that they can see all that they may need to cancel.
const mostSchedules = 25

func (c *call) schedules() (string, error) {
	in, maker := c.m.Chat, c.m.Sender
	if c.byOwner() {
		maker = ""
	}
	if c.seesAll() {
		in = ""
	}
	all, err := schedule.Soonest(c.tx, in, maker, mostSchedules+1)
	if len(all) == 0 {
		return c.p.NoSchedules, err
	}
	lines := []string{c.p.ScheduleList}
	for _, s := range all[:min(len(all), mostSchedules)] {
		line, failed := c.Schedules.Line(c.tx, c.p, s)
		owner, _, unknown := c.Office.OwnerOn(c.tx, s.Chat.Channel())
		if failed = cmp.Or(failed, unknown); s.Maker() != c.account() && (!c.byOwner() || s.Maker() != owner.Account) {
			line += c.p.Apart + tasks.PersonLabel(s.Sender, s.SenderName)
		}
		if s.Chat != c.m.Chat {
			where, unnamed := tasks.ChatLabel(c.tx, s.Chat)
			line, failed = line+c.p.Apart+where, cmp.Or(failed, unnamed)
		}
		lines, err = append(lines, "- "+line), cmp.Or(err, failed)
	}
	if len(all) > mostSchedules {
		lines = append(lines, "- "+c.p.MoreSchedules)
	}
	return strings.Join(append(lines, "", c.p.ScheduleListHelp), "\n"), err
}

// changeSchedule reports false if the number is not that of a schedule which the sender may change.
func (c *call) changeSchedule(n int64, change schedule.Change) (answer string, found bool, err error) {
	by := schedule.Actor{Account: c.account(), IsOwner: c.byOwner()}
	s, found, err := by.Find(c.tx, n)
	if !found {
		return fmt.Sprintf(c.p.NoSuchSchedule, n), false, err
	}
	answer, err = change(c.tx, c.p, s, by)
	return answer, true, err
}

func readPauseSchedule(c *call, typed string) (action, error) {
	return c.onSchedules(typed, c.Schedules.Pause), nil
}

func readResumeSchedule(c *call, typed string) (action, error) {
	return c.onSchedules(typed, c.Schedules.Resume), nil
}

func readCancelSchedule(c *call, typed string) (action, error) {
	return c.onSchedules(typed, c.Schedules.Cancel), nil
}

func (c *call) onSchedules(typed string, change schedule.Change) action {
	numbers, rest := cutNumbers(typed)
	if len(numbers) == 0 || rest != "" {
		return nil
	}
	return c.eachTyped(numbers, func(n int64) (string, error) {
		answer, _, err := c.changeSchedule(n, change)
		return answer, err
	})
}
