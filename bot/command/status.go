package command

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
	"reins/tasks/proposal"
)

// mostItems keeps a list within a phone's screen.
const mostItems = 12

func (c *call) some(items []string) []string { return c.p.Some(items, mostItems) }

// listed is a Markdown list under a title, or nothing if it has no items.
func (c *call) listed(title string, items []string) []string {
	if len(items) == 0 {
		return nil
	}
	return []string{title + "\n- " + strings.Join(c.some(items), "\n- ") + "\n"}
}

func (c *call) help() (string, error) {
	if c.seesAll() {
		return c.p.Help + "\n\n" + c.p.OwnerHelp + "\n" + c.p.ChannelHelp, nil
	}
	return c.p.Help, nil
}

func (c *call) status() (string, error) {
	parts := []func() ([]string, error){c.tasksHere, c.requestsLeft}
	if c.seesAll() {
		parts = []func() ([]string, error){c.load, c.ownTasksHere, c.spending, c.channels, c.honesty, c.approvals, c.proposalCount, c.people}
	}
	var lines []string
	for _, part := range append(parts, c.switches) {
		more, err := part()
		if err != nil {
			return "", err
		}
		lines = append(lines, more...)
	}
	return strings.TrimSpace(strings.Join(lines, "\n")), nil
}

func (c *call) tasksHere() (lines []string, _ error) {
	open, err := tasks.OpenIn(c.tx, c.m.Chat)
	for _, t := range open {
		if t.Kind == tasks.Child || t.Sender != c.m.Sender && !c.byOwner() {
			continue
		}
		line, failed := c.taskLine(t)
		lines, err = append(lines, line), cmp.Or(err, failed)
	}
	if len(lines) == 0 {
		lines = []string{c.p.NoOpenTasks}
	}
	return c.some(lines), err
}

func (c *call) taskLine(t tasks.Task) (string, error) {
	line := map[tasks.Wait]string{
		"": c.p.TaskQueued, tasks.ForApproval: c.p.TaskAsking, tasks.ForResume: c.p.TaskHeld,
		tasks.ForAnswer: c.p.AwaitsAnswer, tasks.ForChildren: c.p.AwaitsChildren, tasks.ForParent: c.p.AwaitsTask, tasks.ForTurn: c.p.Coding.AwaitsTurn,
	}[t.WaitsFor]
	if t.Status == tasks.Running {
		line = c.p.TaskRunning
	}
	steps, err := tasks.Steps(c.tx, t.ID)
	return strings.TrimSpace(fmt.Sprintf(line, t.ID) + c.p.Space + tasks.PlanOf(t, steps).Where(c.p)), err
}

func (c *call) ownTasksHere() ([]string, error) {
	lines, err := c.tasksHere()
	return slices.DeleteFunc(lines, func(line string) bool { return line == c.p.NoOpenTasks }), err
}

func (c *call) requestsLeft() ([]string, error) {
	if c.standing.Role != gates.Member {
		return nil, nil
	}
	left, err := c.Office.RequestsLeft(c.tx, c.account())
	return []string{fmt.Sprintf(c.p.RequestsLeft, left)}, err
}

func (c *call) load() ([]string, error) {
	count, err := tasks.Load(c.tx)
	return []string{fmt.Sprintf(c.p.Load, count[tasks.Running], count[tasks.Queued], count[tasks.Waiting])}, err
}

func (c *call) spending() ([]string, error) {
	all, err := c.Office.Budget.Allowances(c.tx, gates.Payer{Chat: c.m.Chat})
	return []string{fmt.Sprintf(c.p.Spending, c.Office.Spent(c.p, all.Day))}, err
}

func (c *call) honesty() ([]string, error) {
	midnight := c.Office.Budget.Midnight()
	gap, err := tasks.GapBetween(c.tx, midnight.AddDate(0, 0, -1), midnight)
	if gap.Claimed == 0 {
		return nil, err
	}
	return []string{gap.Words(c.p)}, err
}

func (c *call) proposalCount() ([]string, error) {
	pending, err := proposal.Pending(c.tx)
	if len(pending) == 0 {
		return nil, err
	}
	return []string{fmt.Sprintf(c.p.Proposals, len(pending))}, err
}

func (c *call) approvals() ([]string, error) {
	list := func(title string, find func(*store.Tx) ([]tasks.Approval, error)) ([]string, error) {
		approvals, err := find(c.tx)
		var lines []string
		for _, a := range approvals {
			line, failed := a.Line(c.tx, c.p)
			lines, err = append(lines, line), cmp.Or(err, failed)
		}
		return c.listed(title, lines), err
	}
	pending, err := list(c.p.Waiting, tasks.PendingApprovals)
	standing, failed := list(c.p.Standing, tasks.StandingApprovals)
	return slices.Concat(pending, standing), cmp.Or(err, failed)
}

func (c *call) people() (lines []string, _ error) {
	for _, list := range []struct {
		flag gates.Flag
		line string
	}{{gates.IsTrusted, c.p.TrustedList}, {gates.IsMuted, c.p.MutedList}} {
		subjects, err := gates.Flagged(c.tx, list.flag)
		if err != nil {
			return nil, err
		}
		names := make([]string, len(subjects))
		for i, subject := range subjects {
			if names[i], err = c.label(chat.Account(subject.String())); err != nil {
				return nil, err
			}
		}
		if len(names) > 0 {
			lines = append(lines, fmt.Sprintf(list.line, strings.Join(c.some(names), c.p.Comma)))
		}
	}
	return lines, nil
}

func (c *call) switches() (lines []string, _ error) {
	if c.standing.Paused {
		lines = append(lines, c.p.IsPaused)
	}
	if c.JudgeOff {
		lines = append(lines, c.p.JudgeOff)
	}
	if !c.HasSandbox && c.seesAll() {
		lines = append(lines, c.p.NoSandbox)
	}
	return lines, nil
}
