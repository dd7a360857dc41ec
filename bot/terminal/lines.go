package terminal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const longestLine = 1 << 20

var errNotUTF8 = errors.New("is not UTF-8; convert the input first")

// lines yields each line, or an error that names the line by its number.
func lines(in io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		scanner := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
		scanner.Buffer(nil, longestLine)
		scanner.Split(atAnyLineEnd())
		number := 1
		for ; scanner.Scan(); number++ {
			var err error
			if !utf8.Valid(scanner.Bytes()) {
				err = fmt.Errorf("line %d %w", number, errNotUTF8)
			}
			if !yield(scanner.Text(), err) {
				return
			}
		}
		if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield("", fmt.Errorf("line %d is longer than 1 MB", number))
		} else if err != nil {
			yield("", err)
		}
	}
}

// atAnyLineEnd splits at LF, CRLF and CR, without waiting to see what follows a CR.
func atAnyLineEnd() bufio.SplitFunc {
	afterCR := false
	return func(data []byte, atEOF bool) (int, []byte, error) {
		start := 0
		if afterCR && bytes.HasPrefix(data, []byte("\n")) {
			start = 1
		}
		if length := bytes.IndexAny(data[start:], "\r\n"); length >= 0 {
			afterCR = data[start+length] == '\r'
			return start + length + 1, data[start : start+length], nil
		}
		if atEOF && len(data) > start {
			return len(data), data[start:], nil
		}
		return 0, nil, nil
	}
}

// continued joins each line that ends in a backslash to the next.
func continued(typed iter.Seq2[string, error]) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		var message strings.Builder
		for line, err := range typed {
			line, goesOn := strings.CutSuffix(line, `\`)
			if message.WriteString(line + "\n"); goesOn && err == nil {
				continue
			}
			if !yield(message.String(), err) {
				return
			}
			message.Reset()
		}
		yield(message.String(), nil)
	}
}
