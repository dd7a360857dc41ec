package tasks

import (
	"context"
	"fmt"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/store"
)

// AskRequester posts a verified question and has the task wait, which ends the lease.
func (l *Lease) AskRequester(ctx context.Context, question string) error {
	return l.Write(ctx, func(tx *store.Tx) error {
		if err := leaveLane(tx, l.Task, Waiting, ForAnswer, ""); err != nil {
			return err
		}
		return reply(tx, l.Task, question+"\n"+fmt.Sprintf(configs.PhrasesIn(l.Language).HowToReply, l.ID))
	})
}

// Hear gives a task that waits for an answer its requester's words, said in a chat.
func Hear(tx *store.Tx, t Task, text string, in chat.ID) error {
	if err := appendStep(tx, t.ID, Step{Kind: AnswerStep, StepBody: StepBody{Text: text}}); err != nil {
		return err
	}
	return resume(tx, t, in)
}

// AwaitingAnswers lists the tasks that wait for someone's answer in a chat.
func AwaitingAnswers(tx *store.Tx, in chat.ID, sender chat.UserID) ([]Task, error) {
	return store.All(tx, taskColumns, selectTasks+`WHERE waits_for = 'answer' AND chat = $1 AND sender = $2`, in, sender)
}
