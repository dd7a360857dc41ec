package gates

import (
	"hash/crc32"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
)

// A bot gives itself away by answering our replies at once: with the same words
// each time, or with more than a person could have typed meanwhile.
const (
	atOnce        = 10 * time.Second
	readingTime   = time.Second
	keystroke     = 100 * time.Millisecond // for each byte, so a Han character takes three
	longestTyping = time.Minute

	repeatPoints, hastePoints, botPoints = 2, 1, 6
)

// Exchange is how like a bot's an account's last requests in a chat have been.
type Exchange struct {
	Chat   chat.ID
	Sender chat.UserID

	letter, digest int64
	points         int
}

// LoadExchange returns an account's exchange in a chat, which may be new.
func LoadExchange(tx *store.Tx, in chat.ID, sender chat.UserID) (Exchange, error) {
	e, _, err := store.One(tx, func(e *Exchange) []any { return []any{&e.letter, &e.digest, &e.points} },
		`SELECT letter_id, digest, points FROM exchanges WHERE chat = $1 AND sender = $2`, in, sender)
	e.Chat, e.Sender = in, sender
	return e, err
}

// Capped reports whether the request last noted should go unanswered.
func (e *Exchange) Capped() bool { return e.points >= botPoints }

// Note takes in a request that came some time after one of our letters, or
// after none if letter is 0. One at a person's pace clears the account.
func (e *Exchange) Note(tx *store.Tx, text string, letter int64, after time.Duration) error {
	digest, points := int64(crc32.ChecksumIEEE([]byte(text))), 0
	switch {
	case letter == 0:
	case after < atOnce && (digest == e.digest || e.Capped()):
		points = repeatPoints
	case after < min(readingTime+time.Duration(len(text))*keystroke, longestTyping):
		points = hastePoints
	}
	if points == 0 {
		e.points = 0
	} else if letter != e.letter { // several questions in a row are one round
		e.points += points
	}
	e.letter, e.digest = letter, digest
	return tx.Exec(`INSERT INTO exchanges (chat, sender, letter_id, digest, points) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (chat, sender) DO UPDATE SET letter_id = $3, digest = $4, points = $5`, e.Chat, e.Sender, e.letter, e.digest, e.points)
}
