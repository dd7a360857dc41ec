package command

import (
	"fmt"
	"slices"

	"reins/internal/lazy"
	"reins/tasks"
)

// task finds the task that a number names, itself or through its request for
// approval. To a member, another's task is as good as none.
func (c *call) task(n int64) (tasks.Task, bool, error) {
	if approval, found, err := tasks.ApprovalByID(c.tx, n); err != nil {
		return tasks.Task{}, false, err
	} else if found {
		n = approval.Task
	}
	t, found, err := tasks.ByID(c.tx, n)
	if t.Kind == tasks.Child { // a sub-agent is known to people by its parent
		t, found, err = tasks.ByID(c.tx, t.Brief.Parent)
	}
	return t, found && (c.byOwner() || t.Payer().Account == c.account()), err
}

// onlyInsists matches what people add to a stop. One that was missed would queue behind the task that it means.
var onlyInsists = lazy.Regexp(`(?i)^(?:` + stopNames + `|it|that|this|the|my|all|everything|tasks?|right|now|这个|当前|所有|全部|我的|任务|啊|呀|啦|[,.!~、。 ])*$`)

func readStop(c *call, typed string) (action, error) {
	if onlyInsists().MatchString(typed) {
		if typed != "" && (c.name == "cancel" || c.name == "取消") { // "cancel that" may mean a reminder or a note
			open, err := tasks.OpenIn(c.tx, c.m.Chat)
			if !slices.ContainsFunc(open, func(t tasks.Task) bool { return t.Sender == c.m.Sender }) {
				return nil, err
			}
		}
		return c.stopLatest, nil
	}
	numbers, rest := cutNumbers(typed)
	if len(numbers) == 0 || rest != "" {
		return nil, nil
	}
	return c.eachTyped(numbers, c.stopNumber), nil
}

func (c *call) stopNumber(n int64) (string, error) {
	if answer, found, err := c.changeSchedule(n, c.Schedules.Cancel); found || err != nil {
		return answer, err
	}
	t, found, err := c.task(n)
	switch {
	case err != nil || !found:
		return fmt.Sprintf(c.p.NotYours, n), err
	case !t.EndedAt.IsZero():
		return fmt.Sprintf(c.p.AlreadyEnded, t.ID), nil
	}
	return c.stop(t)
}

// stopLatest stops what the sender most likely means.
func (c *call) stopLatest() (string, error) {
	open, err := tasks.OpenIn(c.tx, c.m.Chat)
	if err != nil {
		return "", err
	}
	isOwn := func(t tasks.Task) bool { return t.Sender == c.m.Sender }
	open = slices.DeleteFunc(open, func(t tasks.Task) bool { return !isOwn(t) && !c.byOwner() || t.Kind == tasks.Child })
	open = preferring(open, func(t tasks.Task) bool { return t.Thread == c.m.Thread })
	open = preferring(open, isOwn)
	open = preferring(open, func(t tasks.Task) bool { return t.Status != tasks.Waiting || t.WaitsFor == tasks.ForChildren })
	if len(open) == 0 {
		return c.p.NothingToStop, nil
	}
	numbers := make([]int64, len(open))
	for i, t := range open {
		numbers[i] = t.ID
	}
	if slices.ContainsFunc(open, func(t tasks.Task) bool { return t.Sender != open[0].Sender }) {
		return fmt.Sprintf(c.p.WhichTask, c.list(numbers), numbers[0]), nil
	}
	return eachOf(numbers, c.stopNumber)()
}

// preferring narrows a list, unless nothing would be left.
func preferring(all []tasks.Task, fits func(tasks.Task) bool) []tasks.Task {
	if !slices.ContainsFunc(all, fits) {
		return all
	}
	return slices.DeleteFunc(all, func(t tasks.Task) bool { return !fits(t) })
}

// stop shows the ledger to the asker, and in no other group.
func (c *call) stop(t tasks.Task) (string, error) {
	c.changed = true
	ledger, err := tasks.Stop(c.tx, t, c.p, "stopped by "+string(c.account()))
	elsewhere := t.Chat != c.m.Chat
	if err == nil && (elsewhere || t.Sender != c.m.Sender && t.Thread != c.m.Thread) {
		err = tasks.Say(c.tx, t, ledger)
	}
	if elsewhere && !c.m.Direct {
		return fmt.Sprintf(c.p.Stopped, t.ID), err
	}
	return ledger, err
}

func readRetry(c *call, typed string) (action, error) {
	if typed == "" {
		return func() (string, error) {
			t, found, err := tasks.LastEnded(c.tx, c.m.Chat, c.m.Sender)
			if !found {
				return c.p.NothingToRetry, err
			}
			return c.retry(t)
		}, nil
	}
	n, ok := number(typed)
	if !ok {
		return nil, nil
	}
	return func() (string, error) { return c.retryNumber(n) }, nil
}

func (c *call) retryNumber(n int64) (string, error) {
	t, found, err := c.task(n)
	if !found {
		return fmt.Sprintf(c.p.NotYours, n), err
	}
	return c.retry(t)
}

// retry makes a new task, with the permissions and budget of whoever first asked.
func (c *call) retry(old tasks.Task) (string, error) {
	if old.Kind == tasks.Coding && (old.Status == tasks.Failed || c.byOwner()) { // a member may not repeat what the owner ended
		old.Brief.Change.Retries = old.ID
	}
	if old.Kind != tasks.Answer && old.Brief.Change.Retries != old.ID {
		return fmt.Sprintf(c.p.NotYours, old.ID), nil
	} else if old.EndedAt.IsZero() {
		return fmt.Sprintf(c.p.NotRetriable, old.ID), nil
	}
	standing, err := c.Office.Standing(c.tx, old.Chat, old.Sender)
	if err != nil || standing.Disabled {
		return fmt.Sprintf(c.p.NotYours, old.ID), err
	}
	again := old
	again.WaitsFor, again.WokenIn = "", c.m.Chat
	id, refusal, err := c.Office.Admit(c.tx, again, standing)
	if refusal != nil {
		return refusal.Reply, err
	}
	c.changed, c.began = true, id
	return fmt.Sprintf(c.p.Retrying, old.ID, id), err
}
