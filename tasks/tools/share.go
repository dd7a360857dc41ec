package tools

import (
	"context"
	"os"

	"reins/internal/chat"
	"reins/internal/toolcall"
	"reins/tasks"
)

type shareArgs struct {
	Path string `json:"path"`
}

// ShareFile returns the share_file tool. It has no addressee, so a file never leaves its chat.
func (m Messenger) ShareFile(w Workspaces, takesFiles func(chat.ID) bool) Tool {
	plan := func(_ context.Context, scope Scope, args shareArgs) (toolcall.Action, error) {
		if scope.files() != scope.Chat || !takesFiles(scope.Chat) {
			return toolcall.Action{}, Fail(toolcall.NotAllowed, "files cannot be posted here; put what matters in your reply")
		}
		name, err := workspacePath(args.Path)
		return toolcall.Action{Subject: name, To: scope.Chat}, err
	}
	share := func(ctx context.Context, scope Scope, args shareArgs) (string, error) {
		action, err := plan(ctx, scope, args)
		if err == nil {
			err = w.AwaitFile(ctx, scope.Chat, action.Subject)
		}
		if err == nil {
			_, err = w.Bytes(ctx, scope.Chat, action.Subject)
		}
		if err != nil {
			return "", err
		}
		return m.post(ctx, scope, tasks.Letter{
			Task: scope.Task, Chat: scope.Chat, Thread: scope.Thread, Lane: tasks.Lane(scope.Chat, scope.Thread, scope.Sender),
			Text: action.Subject, File: action.Subject,
		})
	}
	return NewPlanned("share_file", "Post a file here.", toolcall.Send, share, plan).Deferred()
}

// Bytes returns a file of a chat's workspace that has something in it, within read_file's limits.
func (w Workspaces) Bytes(ctx context.Context, in chat.ID, name string) (content []byte, err error) {
	err = w.lookWithin(ctx, in, name, func(root *os.Root) (err error) {
		if content, _, err = readEntry(root, name); err == nil && len(content) == 0 {
			return Fail(toolcall.BadArguments, "%s is empty, or a folder", name)
		}
		return err
	})
	return content, err
}
