package configs

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

// syntaxError explains a TOML error. It does not wrap the library's error, whose
// long form quotes the lines around the mistake, secrets included.
func (d *document) syntaxError(err error) error {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	decodeErr, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: not valid TOML: %s", d.path, message)
	}
	row, column := decodeErr.Position()
	line := strings.Split(string(d.text), "\n")[row-1]
	if cause := likelyCause(line, min(column-1, len(line))); cause != "" {
		message = cause
	}
	return fmt.Errorf("%s:%d: not valid TOML: %s", d.path, row, message)
}

// likelyCause names the common slips, given the byte of line where parsing stopped.
func likelyCause(line string, stop int) string {
	if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
		return "the file is not UTF-8 text; save it as UTF-8"
	}
	if strings.Contains(strings.TrimRight(line, "\r"), "\r") {
		return "lines end in a bare carriage return; save the file with LF or CRLF line endings"
	}
	if strings.HasPrefix(line[stop:], "```") {
		return "this is a Markdown code fence, pasted along with the settings; delete the ``` lines"
	}
	stopper, _ := utf8.DecodeRuneInString(line[stop:])
	if cause := lookalike(stopper); cause != "" {
		return cause
	}
	// A curly closing quote leaves its string open, so parsing stops past it.
	if i := strings.LastIndexAny(line[:stop], `"”“＂`); i >= 0 {
		quote, _ := utf8.DecodeRuneInString(line[i:])
		if cause := lookalike(quote); cause != "" {
			return cause
		}
	}
	name, value, assigns := strings.Cut(line, "=")
	value, _, _ = strings.Cut(value, "#")
	switch value = strings.TrimSpace(value); {
	case !assigns || stop <= len(name):
		return ""
	case value == "":
		return `there is no value after "="`
	case !strings.ContainsAny(value, `"'`):
		return `the value is not a plain number, true or false; put text in quotes, as in key = "text"`
	}
	return ""
}

// lookalike describes a character that an input method or a word processor puts
// in place of TOML's punctuation. It returns nothing for any other.
func lookalike(r rune) string {
	var what, plain string
	switch r {
	case '“', '”', '„', '‘', '’', '＂', '＇', '「', '」':
		what, plain = "a curly or full-width quote", `a straight quote (")`
	case '＝', '：':
		what, plain = "a full-width equals sign or colon", "a plain ="
	case '，', '、':
		what, plain = "a full-width comma", "a plain comma (,)"
	case '【', '】', '［', '］':
		what, plain = "a full-width bracket", "a plain [ or ]"
	case '＃':
		what, plain = "a full-width hash", "a plain #"
	default:
		if r >= utf8.RuneSelf && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r)) {
			return fmt.Sprintf("%U is a full-width, no-break or invisible space; delete it or type a plain space", r)
		}
		return ""
	}
	return fmt.Sprintf("%c is %s; type %s", r, what, plain)
}
