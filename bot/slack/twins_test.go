package slack

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"

	"reins/bot"
	"reins/internal/chat"
)

type fullOnce struct {
	bot.Host
	batches []int // how many messages each had
}

func (h *fullOnce) Commit(_ context.Context, batch bot.Batch) error {
	if h.batches = append(h.batches, len(batch.Messages)); len(h.batches) == 1 {
		return errors.New("the disk is full")
	}
	return nil
}

func TestAMentionsSecondEventIsSkippedOnlyIfTheFirstWasStored(t *testing.T) {
	host := &fullOnce{}
	l := newListener(&Channel{host: host, log: slog.New(slog.DiscardHandler)}, nil)
	mention := arrival{message: chat.Message{Chat: "slack:C1", Key: "1.1", Audience: chat.ToBot}}
	for range 3 {
		l.store(t.Context(), mention)
	}
	if want := []int{1, 1}; !slices.Equal(host.batches, want) {
		t.Errorf("committed %v, want %v: the one that failed, and its repeat", host.batches, want)
	}
}
