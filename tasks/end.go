package tasks

import (
	"fmt"

	"reins/configs"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory"
)

const stopTopic store.Topic = "stops"

// Drop ends an open task without a word.
func Drop(tx *store.Tx, t Task, cause string) error {
	_, err := cancel(tx, t, cause)
	return err
}

// Stop ends an open task at once, wherever it stands, and returns its ledger
// for the caller to post. No answer can follow, because the lease is gone.
func Stop(tx *store.Tx, t Task, p *configs.Phrases, cause string) (string, error) {
	calls, err := cancel(tx, t, cause)
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf(p.Stopped, t.ID) + ledger(p, calls, []string{t.Request})
	return text, memory.RecordAnswer(tx, t.Message, t.ID, text)
}

// cancel returns the task's log, in which every call now has its outcome.
func cancel(tx *store.Tx, t Task, cause string) ([]toolcall.Record, error) {
	tx.Wake(stopTopic)
	if err := end(tx, t, Cancelled, cause); err != nil {
		return nil, err
	}
	if err := withdrawApproval(tx, t.ID); err != nil {
		return nil, err
	}
	return FamilyDeeds(tx, t.ID)
}

func end(tx *store.Tx, t Task, status Status, cause string) error {
	if status != Done {
		if err := CloseOpenCalls(tx, t.ID); err != nil {
			return err
		}
	}
	if err := leaveLane(tx, t, status, "", cause); err != nil {
		return err
	}
	return settleFamily(tx, t, status)
}

// reply gives a task its last word.
func reply(tx *store.Tx, t Task, text string) error {
	if t.Kind == Child {
		return appendStep(tx, t.ID, Step{Kind: ConclusionStep, StepBody: StepBody{Text: text}})
	}
	if err := Say(tx, t, text); err != nil {
		return err
	}
	return memory.RecordAnswer(tx, t.Message, t.ID, text)
}

// Say posts in a task's place. It names the asker wherever the place alone
// would not say whose answer it is.
func Say(tx *store.Tx, t Task, text string) (err error) {
	crowded := !t.Direct && t.Kind != Job
	if crowded && t.Thread != "" {
		if crowded, err = memory.OthersAsked(tx, t.Chat, t.Thread, t.Sender); err != nil {
			return err
		}
	}
	letter := Letter{Task: t.ID, Lane: t.lane(), Chat: t.Chat, Thread: t.Thread, Text: text, Priority: AnswerPriority}
	if crowded {
		letter.Addressee = t.Sender
	}
	_, err = Post(tx, letter)
	return err
}
