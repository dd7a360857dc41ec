package memory

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"

	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
)

// How much earlier talk a task is shown. Lengths are in characters.
const (
	recentCount    = 50
	neverFewer     = 10 // of those that fit, for the sake of a steady start
	recentLength   = 12_000
	longestMessage = 6_000
	longestFirst   = 1_000 // of a long thread, beyond the rest
)

// People's messages go by time, because history can be imported late. Answers go
// by id, because their times are from our clock and not the platform's. The
// || keeps SQLite from an index that would have to be sorted, and from planning
// anew for each value, to see if a partial index fits.
const (
	people       = selectMessages + `WHERE chat = $1 AND role IN ('talk', 'request') AND (sent_at, id) < ($2, $3) `
	newestByTime = ` ORDER BY sent_at DESC, id DESC LIMIT 50`
	allAnswers   = selectMessages + `WHERE chat = $1 AND role = 'answer' `
	newestByID   = ` ORDER BY id DESC LIMIT 50`

	peopleInChat          = people + newestByTime
	peopleInThread        = people + `AND thread = $4 AND thread <> ''` + newestByTime
	peopleOutsideThreads  = people + `AND thread || '' = $4` + newestByTime
	answersInChat         = allAnswers + `AND id < $2 AND thread || '' <> $3` + newestByID
	answersInThread       = selectMessages + `WHERE chat = $1 AND thread = $2 AND role || '' = 'answer'` + newestByID
	answersOutsideThreads = allAnswers + `AND thread || '' = $2` + newestByID
)

// NextRequest stands for a request that would come now.
const NextRequest = -1

// Recent returns the talk that led up to the message with id request, oldest
// first: its thread, after what the chat was saying when that thread began.
// Answers that came after the request are included. Requests that are still
// open are left out, so that no task takes on another's work.
func Recent(tx *store.Tx, in chat.ID, thread string, request int64) ([]Message, error) {
	asked, found, err := store.One(tx, messageColumns, selectMessages+`WHERE id = $1`, request)
	if request == NextRequest {
		asked = Message{ID: math.MaxInt64, SentAt: store.Now()}
	} else if !found {
		return nil, err
	}
	ofPeople, ofBot := peopleOutsideThreads, answersOutsideThreads
	if thread != "" {
		ofPeople, ofBot = peopleInThread, answersInThread
	}
	said, err := store.All(tx, messageColumns, ofPeople, in, asked.SentAt, asked.ID, thread)
	answers, failed := store.All(tx, messageColumns, ofBot, in, thread)
	talk, ownThread := woven(said, answers), 0
	if err = cmp.Or(err, failed); err == nil && thread != "" && len(talk) < recentCount {
		ownThread = len(withoutOpenRequests(slices.Clone(talk), thread))
		began := asked
		if len(said) > 0 {
			began = said[len(said)-1]
		}
		said, err = store.All(tx, messageColumns, peopleInChat, in, began.SentAt, began.ID)
		answers, failed = store.All(tx, messageColumns, answersInChat, in, began.ID, thread)
		talk, err = append(talk, woven(said, answers)...), cmp.Or(err, failed)
	}
	isFull := len(talk) >= recentCount
	settled := withoutOpenRequests(talk, thread)
	if talk = withinBudget(settled); isFull || len(talk) < len(settled) {
		talk = fromSteadyStart(talk, ownThread)
	}
	if err == nil && thread != "" && asked.Key != thread && !slices.ContainsFunc(talk, func(m Message) bool { return m.Key == thread }) {
		talk, err = withFirst(tx, in, thread, talk)
	}
	slices.Reverse(talk)
	return talk, err
}

// withFirst adds the message that began a thread too long to be shown whole.
func withFirst(tx *store.Tx, in chat.ID, thread string, newestFirst []Message) ([]Message, error) {
	first, found, err := store.One(tx, messageColumns, selectMessages+`WHERE chat = $1 AND platform_key = $2 AND role IN ('talk', 'request')`, in, thread)
	if found {
		first.Text = clip.Middle(first.Text, longestFirst)
		newestFirst = append(newestFirst, first)
	}
	return newestFirst, err
}

// woven joins two lists that are newest first, putting each answer after what
// had been stored before it.
func woven(said, answers []Message) (talk []Message) {
	for _, m := range said {
		for len(answers) > 0 && answers[0].ID > m.ID {
			talk, answers = append(talk, answers[0]), answers[1:]
		}
		talk = append(talk, m)
	}
	talk = append(talk, answers...)
	return talk[:min(len(talk), recentCount)]
}

// withoutOpenRequests keeps the thread's first message, which the rest is about.
func withoutOpenRequests(talk []Message, thread string) []Message {
	answered := make(map[int64]bool, len(talk))
	for _, m := range talk {
		answered[m.ReplyTo] = true
	}
	return slices.DeleteFunc(talk, func(m Message) bool { return m.Role == Request && !answered[m.ID] && m.Key != thread })
}

// fromSteadyStart drops up to two fifths of the talk, so that the next requests
// begin with the same message and hit the provider's prefix cache. That message
// is the first after the roundest binary number that the ids pass, which stays
// so until it is too old, or a rounder one is old enough.
func fromSteadyStart(newestFirst []Message, atLeast int) []Message {
	keep, roundest := len(newestFirst), 0
	for n := max(atLeast, neverFewer, len(newestFirst)*3/5); n < len(newestFirst); n++ {
		if roundness := bits.Len64(uint64(newestFirst[n-1].ID ^ newestFirst[n].ID)); roundness > roundest {
			keep, roundest = n, roundness
		}
	}
	return newestFirst[:keep]
}

func withinBudget(newestFirst []Message) []Message {
	room := recentLength
	for i := range newestFirst {
		m := &newestFirst[i]
		m.Text = clip.Middle(m.Text, longestMessage)
		if room -= utf8.RuneCountInString(m.Text); room < 0 || i == recentCount {
			return newestFirst[:i]
		}
	}
	return newestFirst
}
