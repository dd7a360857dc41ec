package history

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"reins/internal/chat"
)

const longestLine = 1 << 20

// Line is one line of JSON, or why it could not be read.
type Line[T any] struct {
	Value   T
	Where   string
	Problem error
}

// Decode reads one JSON object from each line that is not blank.
func Decode[T any](r io.Reader) iter.Seq[Line[T]] {
	return func(yield func(Line[T]) bool) {
		in := bufio.NewReaderSize(withoutMark(r), longestLine)
		for number, err := 1, error(nil); err == nil; number++ {
			line := Line[T]{Where: "line " + strconv.Itoa(number)}
			var raw []byte
			for raw, err = in.ReadSlice('\n'); errors.Is(err, bufio.ErrBufferFull); _, err = in.ReadSlice('\n') {
				line.Problem = errors.New("it is longer than 1 MB")
			}
			if err != nil && !errors.Is(err, io.EOF) {
				line.Problem = fmt.Errorf("reading stopped here: %w", err)
			}
			if line.Problem == nil {
				// Files that were joined keep the mark at the start of each.
				if raw = bytes.TrimSpace(bytes.TrimPrefix(raw, []byte("\ufeff"))); len(raw) == 0 {
					continue
				}
				line.Problem = decodeObject(raw, &line.Value)
			}
			if !yield(line) {
				return
			}
		}
	}
}

// withoutMark follows a byte order mark, if there is one.
func withoutMark(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func decodeObject(raw []byte, into any) error {
	if !utf8.Valid(raw) {
		return errors.New("it is not UTF-8; save the file as UTF-8")
	}
	if raw[0] != '{' {
		return errors.New("it is not a JSON object; write one object on each line")
	}
	err := json.Unmarshal(raw, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q must be a string or a number", wrong.Field)
	}
	if err != nil {
		return fmt.Errorf("it is not valid JSON: %w", err)
	}
	return nil
}

// Text is a JSON string, or a number as it was written.
type Text string

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(raw []byte) error {
	if raw[0] == '-' || raw[0] >= '0' && raw[0] <= '9' {
		*t = Text(raw)
		return nil
	}
	return json.Unmarshal(raw, (*string)(t))
}

// Locate says which chat and which account the names in a file stand for.
type Locate func(chatName, senderName string) (chat.ID, chat.UserID, error)

type said struct {
	ID, Chat, Sender, Time Text
	Text                   *Text
	Reins                  *Details
}

// Lines reads lines of {id, chat, sender, time, text}. A time without a zone is in zone.
func Lines(r io.Reader, zone *time.Location, locate Locate) Source {
	return func(yield func(Entry) bool) {
		for line := range Decode[said](r) {
			entry := Entry{Where: line.Where, Problem: line.Problem}
			if entry.Problem == nil {
				entry.Message, entry.Problem = line.Value.message(zone, locate)
			}
			if entry.Details = line.Value.Reins; entry.Details != nil {
				entry.Sender = cmp.Or(entry.Details.Account, entry.Sender)
			}
			if !yield(entry) {
				return
			}
		}
	}
}

func (s said) message(zone *time.Location, locate Locate) (m chat.Message, err error) {
	for i, value := range []Text{s.ID, s.Chat, s.Sender, s.Time} {
		if strings.TrimSpace(string(value)) == "" {
			return m, fmt.Errorf("it has no %q", []string{"id", "chat", "sender", "time"}[i])
		}
	}
	if s.Text == nil {
		return m, errors.New(`it has no "text"`)
	}
	m = chat.Message{Key: string(s.ID), SenderName: strings.TrimSpace(string(s.Sender)), Text: string(*s.Text)}
	if m.Time, err = ParseTime(string(s.Time), zone); err == nil {
		m.Chat, m.Sender, err = locate(string(s.Chat), m.SenderName)
	}
	return m, err
}
