package tools

import (
	"context"
	"slices"

	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
)

// ReadLogTool reads an earlier result again. It is on demand.
const ReadLogTool = "read_log"

type readLogArgs struct {
	Call   string `json:"call" jsonschema:"the call's id"`
	Offset int    `json:"offset,omitempty"`
}

func readLog(db *store.DB) Tool {
	return New(ReadLogTool, "Read the whole result of one of this task's earlier calls.", toolcall.Read,
		func(ctx context.Context, scope Scope, args readLogArgs) (string, error) {
			calls, err := store.Get(ctx, db, func(tx *store.Tx) ([]tasks.Call, error) { return tasks.Calls(tx, scope.Task) })
			if err != nil {
				return "", failConcealing("", err, "the log could not be read")
			}
			i := slices.IndexFunc(calls, func(c tasks.Call) bool { return c.ID == args.Call })
			if i < 0 {
				return "", Fail(toolcall.NotFound, "this task has no call with that id")
			}
			text, err := Excerpt(calls[i].Output, args.Offset)
			if err == nil && calls[i].Outcome != toolcall.OK { // or reading a failure would pass for a success
				return "", Fail("", "that call was not ok: %s", text)
			}
			return text, err
		}).Deferred()
}
