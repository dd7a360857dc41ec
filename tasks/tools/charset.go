package tools

import (
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"reins/internal/lazy"
)

// declaredWithin is how far into a page its charset is looked for.
const declaredWithin = 64 << 10

var charsetDeclaration = lazy.Regexp(`(?i)<(?:meta[^<>]*charset|\?xml[^<>]*encoding)\s*=\s*["']?([\w-]+)`)

// decodeBody makes up for the library, which sees only the first kilobyte, and takes ASCII there for Windows-1252.
func decodeBody(body []byte, contentType string) (text string, err error) {
	encoding, name, certain := charset.DetermineEncoding(body, contentType)
	if !certain && name == "windows-1252" {
		if utf8.Valid(body) {
			return string(body), nil
		}
		if late := charsetDeclaration().FindSubmatch(body[:min(len(body), declaredWithin)]); late != nil {
			encoding, _ = charset.Lookup(string(late[1]))
		} else if !couldBeLatin(body) {
			encoding = nil
		}
	}
	if encoding == nil {
		return "", errors.New("it is not UTF-8, and declares no known charset")
	}
	body, err = encoding.NewDecoder().Bytes(body)
	return strings.TrimPrefix(strings.ToValidUTF8(string(body), "\ufffd"), "\ufeff"), err
}

// couldBeLatin is false for a longer run of accented letters than any word has.
func couldBeLatin(body []byte) bool {
	const longestRun = 7
	run := 0
	for _, b := range body {
		if run++; b < utf8.RuneSelf {
			run = 0
		} else if run > longestRun {
			return false
		}
	}
	return true
}
