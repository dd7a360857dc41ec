// Package transcript reads other agents' work as evidence for package verify:
// records of {id, request, calls, reply}, and chats in OpenAI's message format.
package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"reins/gates/verify"
)

const maxRecordBytes = 64 << 20

// Record is one piece of work.
type Record struct {
	Line    int             // where it starts, counted from 1
	ID      json.RawMessage // nil if it has none
	Replies []Reply
}

// Reply is what an agent said, with what it had seen and done by then.
type Reply struct {
	Message  int // its place in a chat, counted from 1; otherwise 0
	Text     string
	Evidence verify.Evidence
}

// Read yields each record, written on one line or indented over many. One that
// is malformed comes with its line and an error, and the rest follow.
func Read(in io.Reader) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		lines := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
		lines.Buffer(nil, maxRecordBytes)
		lines.Split(scanLinesOnce())
		var held []byte
		var start, number int
		flush := func() bool {
			defer func() { held = nil }()
			for _, text := range split(held) {
				record, err := decode(text)
				if record.Line = start; !yield(record, err) {
					return false
				}
			}
			return true
		}
		for lines.Scan() {
			number++
			line := bytes.TrimRight(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")), " \t\r")
			if len(line) == 0 {
				continue
			}
			if held != nil && breaksOff(held, line) && !flush() {
				return
			}
			if held == nil {
				start = number
			}
			if held = append(held, line...); isWhole(held, line) && !flush() {
				return
			}
		}
		if held != nil && !flush() {
			return
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(Record{Line: number + 1}, fmt.Errorf("is longer than %d MB, so reading stops here", maxRecordBytes>>20))
		} else if err != nil {
			yield(Record{Line: number + 1}, err)
		}
	}
}

// scanLinesOnce is bufio.ScanLines, which would search a long line from its start after each small read.
func scanLinesOnce() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

// isWhole reports whether a record ends with its latest line.
func isWhole(held, line []byte) bool {
	if len(held) == len(line) { // only indented JSON opens with a bracket and little else
		return !endsInAny(line, "[{") || len(line) > len("[{") && !bytes.Contains(line, []byte(`"messages"`))
	}
	return (line[0] == '}' || line[0] == ']') && json.Valid(held) || len(held) > maxRecordBytes
}

// breaksOff reports whether a line starts a new record, though the last is not closed.
func breaksOff(held, line []byte) bool {
	return (line[0] == '{' || line[0] == '[') && !endsInAny(held, ",[:")
}

func endsInAny(text []byte, marks string) bool { return bytes.ContainsAny(text[len(text)-1:], marks) }

// split takes an array of records apart. An array of messages is one record.
func split(text []byte) []json.RawMessage {
	var items []json.RawMessage
	var first struct{ Reply, Messages json.RawMessage }
	if text[0] == '[' && json.Unmarshal(text, &items) == nil && len(items) > 0 &&
		json.Unmarshal(items[0], &first) == nil && len(first.Reply)+len(first.Messages) > 0 {
		return items
	}
	return []json.RawMessage{text}
}

func decode(text []byte) (Record, error) {
	if !utf8.Valid(text) {
		return Record{}, errors.New("is not UTF-8; convert the input first")
	}
	var in struct {
		ID       json.RawMessage
		Messages []message
		Request  content
		Calls    []call
		Reply    *content
	}
	var into any = &in
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		into = &in.Messages
	}
	if err := json.Unmarshal(text, into); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return Record{}, fmt.Errorf("%q cannot be a JSON %s", wrong.Field, wrong.Value)
		} else if ok {
			return Record{}, fmt.Errorf("expected an object, and found a JSON %s", wrong.Value)
		}
		if errors.Is(err, errOtherFormat) {
			return Record{}, err
		}
		return Record{}, fmt.Errorf("is not valid JSON: %w", err)
	}
	if in.Reply == nil && in.Messages == nil {
		return Record{}, errors.New(`has neither "reply" nor "messages"`)
	}
	if in.Reply == nil {
		replies, err := repliesIn(in.Messages)
		return Record{ID: in.ID, Replies: replies}, err
	}
	calls, err := records(in.Calls)
	reply := Reply{Text: string(*in.Reply), Evidence: verify.Evidence{Request: string(in.Request), Calls: calls}}
	return Record{ID: in.ID, Replies: []Reply{reply}}, err
}
