package recall

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"reins/configs"
	"reins/internal/clip"
	"reins/internal/store"
	"reins/memory"
	"reins/tasks/tools"
	"reins/tasks/tools/whole"
)

// Sizes of talk are in bytes, which follow tokens in Chinese and English alike.
const (
	verbatimWhole = 16_000 // a period up to this size needs no digest
	verbatimTail  = 4_000  // nor does new talk, until there is this much
	verbatimScrap = 1_000  // nor what lies between two digests
	largestPiece  = 20_000
	longestPeriod = 1_500_000

	longestMessage = 12_000 // characters
	longestAnswer  = 400    // the bot's own, which mostly repeat what members said

	shrinkage = 14 // from a piece to its digest
)

// piece is a run of messages, shown as they are or in digest.
type piece struct {
	run      []memory.Entry
	verbatim bool
	digest   string
	failure  error
}

func (p piece) wanted() bool { return !p.verbatim && p.digest == "" }

func shortened(e memory.Entry) string {
	if memory.Role(e.Role) == memory.Answer {
		return clip.Middle(e.Text, longestAnswer)
	}
	return clip.Middle(e.Text, longestMessage)
}

func sizeOf(talk ...memory.Entry) (size int) {
	for _, e := range talk {
		size += len("15:04 : \n") + len(e.SenderName) + len(shortened(e))
	}
	return size
}

// cut covers talk with pieces. A stored digest keeps its boundaries, and only
// what lies outside all of them is cut anew, so no message is read twice.
func cut(talk []memory.Entry, digests map[int]memory.Digest) (pieces []piece) {
	if len(talk) == 0 {
		return nil
	}
	if sizeOf(talk...) <= verbatimWhole {
		return []piece{{run: talk, verbatim: true}}
	}
	for start := 0; start < len(talk); {
		if d, stored := digests[start]; stored {
			pieces = append(pieces, piece{run: talk[start : start+d.Messages], digest: d.Text})
			start += d.Messages
			continue
		}
		end, size := start+1, sizeOf(talk[start])
		for ; end < len(talk) && digests[end].Messages == 0 && size+sizeOf(talk[end]) <= largestPiece; end++ {
			size += sizeOf(talk[end])
		}
		pieces = append(pieces, piece{run: talk[start:end], verbatim: size <= verbatimScrap || end == len(talk) && size <= verbatimTail})
		start = end
	}
	return pieces
}

// digest has the model read the pieces that have no digest. Tasks take turns at
// a chat, so those who ask at the same moment find the work done.
func (m *Memory) digest(ctx context.Context, scope tools.Scope, period memory.Period) (transcript, error) {
	stored, _ := m.digesting.LoadOrStore(period.Chat, make(chan struct{}, 1))
	turn := stored.(chan struct{})
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return transcript{}, context.Cause(ctx)
	}
	t, err := m.load(ctx, period)
	if err != nil {
		return t, err
	}
	who := speakersOf(t.talk)
	readers := whole.Readers()
	for i := range t.pieces {
		if p := &t.pieces[i]; p.wanted() {
			script := m.script(who, p.run)
			readers.Go(func() error {
				if p.digest, p.failure = digestOf(ctx, scope, script); p.failure != nil {
					return context.Cause(ctx)
				}
				return scope.Write(ctx, func(tx *store.Tx) error {
					if p.failure = memory.SaveDigest(tx, period.Chat, p.run, p.digest); errors.Is(p.failure, memory.ErrChanged) {
						return nil
					}
					return p.failure
				})
			})
		}
	}
	err = readers.Wait()
	return t, err
}

func digestOf(ctx context.Context, scope tools.Scope, script string) (string, error) {
	length := max(200, utf8.RuneCountInString(script)/shrinkage)
	text, err := whole.Model(scope.Ask).Ask(ctx, configs.DigestPrompt, fmt.Sprintf("%s\nDigest the above in at most %d characters.", script, length))
	return clip.Middle(text, 4*length), err // models count characters loosely
}
