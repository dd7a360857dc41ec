package tasks

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/internal/toolcall"
)

// Offspring lists the sub-agents, goals and follow-ups that a task has queued.
func Offspring(tx *store.Tx, parent int64) ([]Task, error) {
	return store.All(tx, taskColumns, selectTasks+`WHERE parent <> 0 AND parent = $1 ORDER BY id`, parent)
}

// Children lists its sub-agents.
func Children(tx *store.Tx, parent int64) ([]Task, error) {
	all, err := Offspring(tx, parent)
	return slices.DeleteFunc(all, func(t Task) bool { return t.Kind != Child }), err
}

// Beget is a task for the same asker, with no more permission and the same budget.
func (t Task) Beget(kind Kind, request string, brief Brief) Task {
	brief.Parent, brief.Depth, brief.Schedule, brief.Tainted = t.ID, t.Brief.Depth+1, t.Brief.Schedule, true
	return Task{
		Kind: kind, Chat: t.Chat, Direct: t.Direct, Thread: t.Thread, Sender: t.Sender, SenderName: t.SenderName,
		Message: t.Message, Language: t.Language, WokenIn: t.WokenIn, Request: request, Brief: brief,
	}
}

// ScratchChannel names the workspaces of sub-agents.
const ScratchChannel = "scratch"

// Workspace is whose files a task works on: its chat's, or a sub-agent's own, or a coding task's worktree.
func (t Task) Workspace() chat.ID {
	if t.Kind == Child && t.Brief.Change.Repo != "" {
		return chat.NewID(ScratchChannel, fmt.Sprint(t.Brief.Parent))
	} else if t.Kind == Child || t.Kind == Coding {
		return chat.NewID(ScratchChannel, fmt.Sprint(t.ID))
	}
	return t.Chat
}

// settleFamily runs when a task has ended. What waited for it goes on only if it was done.
func settleFamily(tx *store.Tx, t Task, status Status) error {
	offspring, err := Offspring(tx, t.ID)
	for _, o := range offspring {
		switch {
		case err != nil || !o.EndedAt.IsZero():
		case o.WaitsFor == ForParent && status == Done:
			err = resume(tx, o, t.WokenIn)
		case o.WaitsFor == ForParent || o.Kind == Child:
			err = Drop(tx, o, fmt.Sprintf("task %d, which began it, was %s", t.ID, status))
		}
	}
	if err == nil && t.Kind == Coding {
		return PassTurn(tx, t)
	}
	if err != nil || t.Kind != Child {
		return err
	}
	parent, _, err := ByID(tx, t.Brief.Parent)
	if parent.WaitsFor != ForChildren {
		return err
	}
	if open, err := hasOpenChildren(tx, parent.ID); open || err != nil {
		return err
	}
	return resume(tx, parent, t.WokenIn)
}

func hasOpenChildren(tx *store.Tx, parent int64) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM bot_tasks WHERE parent <> 0 AND parent = $1 AND kind = $2 AND ended_at + 0 = 0`, parent, Child)
}

// FamilyDeeds is Deeds for a task and then its sub-agents.
func FamilyDeeds(tx *store.Tx, task int64) ([]toolcall.Record, error) {
	deeds, err := Deeds(tx, task)
	if len(deeds) == 0 {
		return deeds, err
	}
	children, err := Children(tx, task)
	for _, child := range children {
		theirs, failed := Deeds(tx, child.ID)
		deeds, err = append(deeds, theirs...), cmp.Or(err, failed)
	}
	return deeds, err
}

// AwaitChildren has the task wait, which ends the lease, if any of its sub-agents
// is still open, or if the owner has paused the bot while it waited for them.
func (l *Lease) AwaitChildren(ctx context.Context) (waiting bool, err error) {
	err = l.Write(ctx, func(tx *store.Tx) (err error) {
		if waiting, err = hasOpenChildren(tx, l.ID); waiting {
			return leaveLane(tx, l.Task, Waiting, ForChildren, "")
		}
		standing, failed := l.Office.Standing(tx, l.Chat, l.Sender)
		if waiting = standing.Paused && standing.Role != gates.Owner; waiting {
			return cmp.Or(err, Hold(tx, l.Task))
		}
		return cmp.Or(err, failed)
	})
	return waiting, err
}

// Conclusion is what a sub-agent came back with. It is empty for one that was stopped.
func Conclusion(tx *store.Tx, child int64) (string, error) {
	body, _, err := store.One(tx, store.Value[StepBody], `SELECT body FROM task_steps WHERE task_id = $1 AND kind = $2`, child, ConclusionStep)
	return body.Text, err
}
