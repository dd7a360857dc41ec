package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/configs"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory"
	"reins/tasks/tools"
)

const (
	gapsListed = 6
	mostLinked = 80 // messages; links to more would cost more than the talk
)

type readChatArgs struct {
	From string `json:"from,omitempty" jsonschema:"YYYY-MM-DD[ HH:MM]"`
	To   string `json:"to,omitempty" jsonschema:"inclusive"`
	Chat string `json:"chat,omitempty"`
}

// transcript is one period of a chat, as a snapshot had it.
type transcript struct {
	memory.Period
	at        time.Time // of the snapshot
	talk      []memory.Entry
	pieces    []piece
	gaps      []memory.Gap
	firstSeen time.Time
}

func (m *Memory) readChat(ctx context.Context, scope tools.Scope, args readChatArgs) (string, error) {
	period, err := m.periodOf(ctx, scope, args)
	if err != nil {
		return "", err
	}
	t, err := m.load(ctx, period)
	if err == nil && slices.ContainsFunc(t.pieces, piece.wanted) {
		t, err = m.digest(ctx, scope, period)
	}
	if err != nil {
		return "", err
	}
	if err := t.ownUpToGaps(ctx, scope); err != nil {
		return "", err
	}
	s := shown{chat: t.Chat}
	if len(t.talk) > 0 {
		byID := func(a, b memory.Entry) int { return cmp.Compare(a.ID, b.ID) }
		s.spans = []memory.Span{{Least: slices.MinFunc(t.talk, byID).ID, Most: slices.MaxFunc(t.talk, byID).ID}}
	}
	return m.heading(t, scope) + m.body(t), m.record(ctx, scope, s)
}

// ownUpToGaps does not leave it to the model to say that it had only part of the talk. A run that may stay silent is spared.
func (t transcript) ownUpToGaps(ctx context.Context, scope tools.Scope) error {
	if scope.Brief.MaySkip || len(t.gaps) == 0 && !slices.ContainsFunc(t.pieces, func(p piece) bool { return p.failure != nil }) {
		return nil
	}
	return scope.Write(ctx, func(tx *store.Tx) error { return scope.Receipt(tx, configs.PhrasesIn(scope.Language).TalkMissing) })
}

func (m *Memory) periodOf(ctx context.Context, scope tools.Scope, args readChatArgs) (p memory.Period, err error) {
	if p.Chat, err = m.chatFor(ctx, scope, args.Chat); err != nil {
		return p, err
	}
	now := m.now()
	if p.From, p.To, err = readPeriod(args.From, args.To, now); err != nil {
		return p, err
	}
	if p.From.After(now) {
		return p, tools.Fail(toolcall.BadArguments, "from is in the future; it is now %s", m.local(now))
	}
	if !p.From.IsZero() {
		return p, nil
	}
	if p.To.IsZero() && p.Chat == scope.Chat && scope.Thread != "" {
		isReply := false // or else the thread is only the one that the request began
		err = m.DB.Read(ctx, func(tx *store.Tx) (err error) {
			isReply, err = memory.IsReply(tx, scope.Message)
			return err
		})
		if err != nil || isReply {
			p.Thread = scope.Thread
			return p, err
		}
	}
	year, month, day := moment{end: p.To}.last(now).In(m.Zone).Date()
	p.From = time.Date(year, month, day, 0, 0, 0, 0, m.Zone)
	return p, nil
}

func (m *Memory) load(ctx context.Context, p memory.Period) (transcript, error) {
	t := transcript{Period: p, at: m.now()}
	err := m.DB.Read(ctx, func(tx *store.Tx) error {
		size := 0
		err := p.Each(tx, func(e memory.Entry) error {
			if size += sizeOf(e); size > longestPeriod {
				return tools.Fail(toolcall.TooLarge, "too much to read at once: the limit is reached after %d messages, at %s. "+
					"Read a shorter period and say so, or use recall", len(t.talk), m.local(e.SentAt.Time))
			}
			t.talk = append(t.talk, e)
			return nil
		})
		if err != nil {
			return err
		}
		digests, err := memory.Digests(tx, p.Chat, t.talk)
		t.pieces = cut(t.talk, digests)
		return cmp.Or(err, t.findGaps(tx))
	})
	return t, err
}

// findGaps also closes the period's open ends.
func (t *transcript) findGaps(tx *store.Tx) (err error) {
	if t.To.IsZero() || t.To.After(t.at) {
		t.To = t.at
	}
	if t.From.IsZero() {
		if t.From = t.To; len(t.talk) > 0 {
			t.From = t.talk[0].SentAt.Time
		}
	}
	if t.firstSeen, err = memory.FirstSeen(tx, t.Chat); err != nil || t.firstSeen.IsZero() {
		return err
	}
	t.gaps, err = memory.Gaps(tx, t.Chat, slices.MaxFunc([]time.Time{t.From, t.firstSeen}, time.Time.Compare), t.To)
	if err != nil {
		return err
	}
	direct, err := store.Exists(tx, `SELECT 1 FROM bot_tasks WHERE chat = $1 AND direct`, t.Chat)
	if direct { // all that is said there is for the bot
		t.gaps = slices.DeleteFunc(t.gaps, func(gap memory.Gap) bool { return gap.Hearing == memory.HearsMentions })
	}
	return err
}

// heading gives the figures that the reply should repeat, so the model need not count.
func (m *Memory) heading(t transcript, scope tools.Scope) string {
	said, answers, people := 0, 0, map[string]bool{}
	for _, e := range t.talk {
		switch {
		case memory.Role(e.Role) == memory.Answer:
			answers++
		case e.ID != scope.Message:
			said++
			people[string(e.Sender)] = true
		}
	}
	what := "This chat"
	switch {
	case t.Thread != "":
		what = "This thread"
	case t.Chat != scope.Chat:
		what = "Chat " + string(t.Chat)
	}
	text := fmt.Sprintf("%s, %s: %d messages by %d people", what, m.between(t.From, moment{end: t.To}.last(t.To)), said, len(people))
	if answers > 0 {
		text += fmt.Sprintf(", and %d by the bot", answers)
	}
	gaps := m.gapsOf(t)
	if len(gaps) == 0 {
		return text + ". No gaps. State the period and the count.\n"
	}
	return text + ". State the period, the count and these gaps:\n- " + strings.Join(gaps, "\n- ") + "\n"
}

func (m *Memory) between(from, to time.Time) string {
	first, last := m.local(from), m.local(to)
	return first + " to " + strings.TrimPrefix(last, first[:len(time.DateOnly)+1])
}

func (m *Memory) gapsOf(t transcript) (gaps []string) {
	switch {
	case t.Thread != "" && !slices.ContainsFunc(t.talk, func(e memory.Entry) bool { return e.Key == t.Thread }):
		gaps = append(gaps, "the thread's first message is not on record, and early replies may be missing too")
	case t.firstSeen.IsZero():
		gaps = append(gaps, "nothing of this chat is on record")
	case t.firstSeen.After(t.From):
		gaps = append(gaps, "the record of this chat begins at "+m.local(t.firstSeen))
	}
	for i, gap := range t.gaps {
		if i == gapsListed {
			gaps = append(gaps, fmt.Sprintf("and %d more such times, up to %s", len(t.gaps)-i, m.local(t.gaps[len(t.gaps)-1].To)))
			break
		}
		gaps = append(gaps, m.between(gap.From, gap.To)+": "+deafness(gap, t.talk))
	}
	for _, p := range t.pieces {
		if p.failure != nil {
			why := "the model failed; call again to retry just those"
			if errors.Is(p.failure, memory.ErrChanged) {
				why = "one changed meanwhile; call again"
			}
			gaps = append(gaps, m.extent(p)+" could not be read: "+why)
		}
	}
	for _, e := range t.talk {
		if memory.Role(e.Role) != memory.Answer && len(shortened(e)) != len(e.Text) {
			gaps = append(gaps, fmt.Sprintf("the middle of the very long message %d was left out", e.ID))
		}
	}
	return gaps
}

func deafness(gap memory.Gap, talk []memory.Entry) string {
	if gap.Hearing == memory.HearsMentions {
		return "the channel showed the bot only messages that mention it"
	}
	if slices.ContainsFunc(talk, func(e memory.Entry) bool { return !e.SentAt.Before(gap.From) && e.SentAt.Before(gap.To) }) {
		return "the bot was offline, and has only what was imported or delivered late"
	}
	return "the bot was offline"
}

func (m *Memory) extent(p piece) string {
	return fmt.Sprintf("%d messages, %s,", len(p.run), m.between(p.run[0].SentAt.Time, p.run[len(p.run)-1].SentAt.Time))
}

func (m *Memory) body(t transcript) string {
	var text strings.Builder
	who := speakersOf(t.talk)
	if len(t.talk) <= mostLinked {
		who.linkedIn = t.Chat
	}
	for _, p := range t.pieces {
		switch {
		case p.verbatim:
			text.WriteString("\n" + m.script(who, p.run))
		case p.failure == nil:
			text.WriteString("\n" + m.extent(p) + " in digest:\n    " + indented(p.digest) + "\n")
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}
