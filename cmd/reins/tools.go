package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
	"reins/tasks/tools"
	"reins/tasks/tools/loops"
	"reins/tasks/tools/recall"
)

// plainTools lists the tools that need neither the network's guard nor the sandbox.
func (e *engine) plainTools() []tools.Tool {
	return slices.Concat(
		e.memoryTools(),
		e.keeper.Tools(),
		loops.Tools(),
	)
}

func (e *engine) memoryTools() []tools.Tool {
	link := func(in chat.ID, thread, key string) string { return e.hub.Link(in, thread, key) } // the hub is made later
	return (&recall.Memory{DB: e.db, Zone: e.settings.Zone, Now: time.Now, ChatNamed: chatOnRecord, Link: link}).Tools()
}

// chatOnRecord reads a name as it is written in a chat, or else as on the command line.
func chatOnRecord(tx *store.Tx, from chat.ID, name string) (chat.ID, error) {
	inChat, _ := newDirectory().Chat(from, name)
	onCommandLine, _ := chatNamed(name)
	for _, id := range []chat.ID{inChat, onCommandLine} {
		if known, err := memory.HasChat(tx, id); known || err != nil {
			return id, err
		}
	}
	chats, err := memory.Chats(tx)
	return "", cmp.Or(err, fmt.Errorf("no chat named %q is on record; some that are: %q", name, chats[:min(len(chats), 30)]))
}
