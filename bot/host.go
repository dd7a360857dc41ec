package bot

import (
	"context"
	"encoding/json"
	"fmt"

	"reins/gates"
	"reins/internal/chat"
	"reins/tasks"
)

// Host is the core, as one channel sees it. Any goroutine may call it, from
// Run or from Send, but not from the channel's constructor.
type Host interface {
	// Commit stores all of a batch or none. Only after it returns nil may a
	// channel tell its platform that the messages have arrived, or read on.
	Commit(ctx context.Context, batch Batch) error
	// Load returns the part of the channel's State whose keys begin with prefix.
	Load(ctx context.Context, prefix string) (State, error)
	// Report stores the channel's health. Repeating it costs nothing, and it is
	// the core that sits out a blip, draws a QR code and tells the owner.
	Report(ctx context.Context, health chat.Health)

	// Owner returns the owner's account on this channel, if there is one.
	Owner(ctx context.Context) (gates.OwnerAccount, bool, error)
	// Enabled reports whether a group's messages would be stored, or those of a
	// DM whose address is its member's id.
	Enabled(ctx context.Context, in chat.ID) (bool, error)
	// Asked reports whether a request is on record in a thread.
	Asked(ctx context.Context, in chat.ID, thread string) (bool, error)
	// PairingCode makes a code as `reins pair` does, in place of any other.
	PairingCode(ctx context.Context) (string, error)
}

// Batch is what must survive a crash together. Each field is optional.
type Batch struct {
	// Messages are in order, and one may be given more than once. A recall is a
	// message whose Change is Deleted, with the Key of the one recalled.
	Messages []chat.Message
	// State is merged into what is stored. A nil value deletes its key.
	State State
	// KeptBack are merged in before State. People's words belong here, where erasing and expiry reach them.
	KeptBack []tasks.KeptBack
	// Owner is an account that the platform itself vouches for. It is bound
	// before the messages are read. Binding the same one again does nothing.
	Owner *gates.OwnerAccount
	// Revoke lists accounts whose ids no longer prove who they are. They stop being the owner, or trusted.
	Revoke []chat.Account
	// Heirs are noted before the messages are read.
	Heirs []Heir
	// Names have been looked up since the messages that they belong to were stored.
	Names []Name
	// Reopen lists the chats that can be written to again; see ClosedError.
	Reopen []chat.ID
	// Notices go to the owner by the best route that is open.
	Notices []tasks.Notice
	// UntilUp are Notices that are dropped if the channel recovers before they are sent.
	UntilUp []tasks.Notice
	// Private notices go only to a DM of the owner's, never to the webhook.
	Private []tasks.Notice
	// Explained are refusals of a send for which the channel has a notice of its own.
	Explained []error
}

// State is what a channel keeps for itself: a session, a cursor, maps of ids.
// Values are stored byte for byte, and are never masked, shown or exported.
// Keys are text, and hold no secret.
type State map[string][]byte

// Encode makes a value of State from plain data, which cannot fail.
func Encode(value any) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}

// LoadInto reads what Encode made. It leaves into as it is if nothing is stored.
func LoadInto(ctx context.Context, host Host, key string, into any) error {
	state, err := host.Load(ctx, key)
	if err == nil && state[key] != nil {
		err = json.Unmarshal(state[key], into)
	}
	if err != nil {
		return fmt.Errorf("reading the stored %s: %w", key, err)
	}
	return nil
}
