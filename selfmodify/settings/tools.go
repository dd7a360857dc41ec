package settings

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"reins/configs"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
	"reins/tasks/tools"
)

const (
	mostEdits = 20
	notHere   = "the settings are for the owner alone, who must ask in a direct message"
)

type changeArgs struct {
	Edits []Edit `json:"edits"`
}

// Tools are both on demand, and for the owner's DM.
func (c Changer) Tools() []tools.Tool {
	return []tools.Tool{
		tools.New("change_settings", "Your model or settings. It is a new task, which tests the change, asks the owner and replies by itself. read_settings shows the keys that are set.",
			toolcall.Schedule, c.change).ForOwner(notHere).Deferred(),
		tools.New("read_settings", "Show them. Secrets are hidden.", toolcall.Read, c.read).ForOwner(notHere).Deferred(),
	}
}

func needDM(scope tools.Scope) error {
	if !scope.Direct || scope.Kind != tasks.Answer {
		return tools.Fail(toolcall.NotAllowed, notHere)
	}
	return nil
}

func (c Changer) read(_ context.Context, scope tools.Scope, _ struct{}) (string, error) {
	if err := needDM(scope); err != nil {
		return "", err
	}
	d, err := c.draft(func(f file) (file, error) { return f, nil })
	lines := []string{"The model in use is " + d.new.Model.Name + ". Keys that are not listed have their defaults."}
	for _, diff := range differences(file{}, d.after) {
		lines = append(lines, diff.key+" = "+d.shown(diff.key, diff.to))
	}
	return strings.Join(lines, "\n"), err
}

// change validates at once, so that the model can mend its own mistake.
func (c Changer) change(ctx context.Context, scope tools.Scope, args changeArgs) (string, error) {
	if err := needDM(scope); err != nil {
		return "", err
	}
	if c.DB.Shared() {
		err := scope.Write(ctx, func(tx *store.Tx) error {
			return scope.Receipt(tx, configs.PhrasesIn(scope.Language).Self.SettingsInCluster)
		})
		return "", cmp.Or(err, tools.Fail(toolcall.NotAllowed, "nothing was changed: each node has its own settings file. Code adds the reason to your reply, so do not repeat it."))
	}
	edits, _ := json.Marshal(args.Edits) // they came from JSON
	if len(args.Edits) == 0 || len(args.Edits) > mostEdits || strings.Contains(string(edits), hidden) {
		return "", tools.Fail(toolcall.BadArguments, "give 1 to %d edits, and write a secret that you cannot see as ${VAR}", mostEdits)
	}
	if d, err := c.draft(editing(args.Edits)); err != nil {
		return "", tools.Fail(toolcall.BadArguments, "nothing was changed: %w", err)
	} else if len(differences(d.before, d.after)) == 0 {
		return "", tools.Fail(toolcall.BadArguments, "the settings already say that")
	}
	var id int64
	err := scope.Write(ctx, func(tx *store.Tx) error {
		parent, _, err := tasks.ByID(tx, scope.Task)
		if err != nil {
			return err
		}
		task := parent.Beget(tasks.Settings, "Change the settings", tasks.Brief{Data: string(edits)})
		task.WaitsFor = tasks.ForParent
		if id, err = tasks.Enqueue(tx, task); err != nil {
			return err
		}
		return scope.Receipt(tx, fmt.Sprintf(configs.PhrasesIn(scope.Language).Self.Started, id))
	})
	return fmt.Sprintf("queued as task %d; nothing has changed yet. Code adds that to your reply, so do not repeat it.", id), err
}
