package bot

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"reins/internal/chat"
	"reins/internal/panics"
	"reins/tasks"
)

// Hub gives each channel its Host, and keeps one channel's failure from the rest.
type Hub struct {
	Intake
	Log   *slog.Logger
	Inbox Inbox // if nil, shared files are noted as unreadable
	// Perceives, if set, reports whether an image or a voice message is worth fetching in a chat.
	Perceives func(chat.ID, chat.ItemKind) bool
	ShowQR    func(channel, text string) // if set, it is given each new code
	// NotesGaps records when each channel listens, so that a summary can say what it missed.
	NotesGaps bool
	// Node is set if other machines serve the same channels.
	Node *tasks.Process

	links  map[string]*link
	failed atomic.Int32

	errands sync.WaitGroup
	life    context.Context // of the errands
	end     context.CancelFunc
}

// Open makes a channel. All are opened before any runs.
func (h *Hub) Open(build func(Host) Channel) Channel {
	if h.links == nil {
		h.links = map[string]*link{}
		h.life, h.end = context.WithCancel(context.Background())
	}
	l := &link{Hub: h}
	l.channel = build(l)
	l.name, l.traits = l.channel.Name(), l.channel.Traits()
	l.pacer = newPacer(l.traits)
	l.standsBy.Store(h.Node != nil)
	h.links[l.name] = l
	if h.Commands != nil {
		h.Commands.Adopt(l.channel, l)
	}
	return l.channel
}

// Consult makes a channel only for its commands, while another process runs it.
func (h *Hub) Consult(build func(Host) Channel) {
	delete(h.links, h.Open(build).Name())
}

// Run runs a channel. If that fails while another is alive, it marks the
// channel down and waits for ctx.
func (h *Hub) Run(ctx context.Context, channel Channel) error {
	l := h.links[channel.Name()]
	err := guarded(ctx, channel.Run)
	if err == nil || int(h.failed.Add(1)) == len(h.links) {
		return err
	}
	h.Log.Error("a channel has stopped until reins is restarted; the others go on", "channel", channel.Name(), "err", err)
	l.Report(ctx, chat.Health{State: l.stateAfterFailure(), Cause: err.Error()})
	<-ctx.Done()
	return nil
}

// Link is the address of a stored message, if its channel is open and can give one.
func (h *Hub) Link(in chat.ID, thread, key string) string {
	if l, open := h.links[in.Channel()]; open {
		if linker, ok := l.channel.(Linker); ok {
			return linker.Link(in, thread, key)
		}
	}
	return ""
}

// Close ends the downloads and acknowledgements in progress, once the channels have returned.
func (h *Hub) Close() {
	if h.end != nil {
		h.end()
	}
	h.errands.Wait()
}

// later does in the background what no message should wait for.
func (h *Hub) later(failure string, in chat.ID, limit time.Duration, do func(context.Context) error) {
	h.errands.Go(func() {
		ctx, cancel := context.WithTimeout(h.life, limit)
		defer cancel()
		if err := guarded(ctx, do); err != nil {
			h.Log.Warn(failure, "chat", in, "err", err)
		}
	})
}

// guarded contains a panic, as a client library may raise on a reply that it did not expect.
func guarded(ctx context.Context, do func(context.Context) error) (err error) {
	defer panics.Into(&err)
	return do(ctx)
}
