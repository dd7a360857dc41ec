package pdftext

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
)

const (
	maxPages     = 5000
	maxTextBytes = 10 << 20
	// A page is unread if a greater share of its characters is unknown.
	maxUnknownPercent = 10
	// An image with less text than this is a scan with a page number or a stamp.
	minCaptionChars = 30
)

func extract(data []byte) (doc Document, _ error) {
	file, err := open(data)
	if err != nil {
		return doc, err
	}
	pages := file.NumPage()
	if pages < 1 {
		return doc, ErrBroken
	} else if pages > maxPages {
		return doc, ErrTooLong
	}
	var text strings.Builder
	known, broken := fonts{}, 0
	for number := 1; number <= pages; number++ {
		s, intact := readPage(file, number, known)
		switch words := strings.TrimSpace(s.text.String()); {
		case !intact:
			broken++
			doc.UnreadPages++
		case s.isUnreadable(words):
			doc.UnreadPages++
		case words != "":
			doc.Images += s.images
			fmt.Fprintf(&text, "[page %d]\n%s\n\n", number, words)
		}
		switch {
		case broken == pages && !file.Trailer().Key("Encrypt").IsNull(): // in a way that the parser gets wrong
			return doc, ErrEncrypted
		case broken == pages:
			return doc, ErrBroken
		case text.Len() > maxTextBytes:
			return doc, ErrTooLong
		}
	}
	doc.Title, doc.Text = file.Trailer().Key("Info").Key("Title").Text(), strings.TrimSpace(text.String())
	return doc, nil
}

// open mends what viewers accept and the parser does not: a newer version, and bytes after the end.
func open(data []byte) (*pdf.Reader, error) {
	const end = "%%EOF"
	copy(data, "%PDF-1.7\n")
	if i := bytes.LastIndex(data, []byte(end)); i >= 0 {
		data = data[:i+len(end)]
	}
	file, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	if errors.Is(err, pdf.ErrInvalidPassword) || err != nil && strings.Contains(err.Error(), "encryption") {
		return nil, ErrEncrypted
	}
	return file, err
}

func readPage(file *pdf.Reader, number int, known fonts) (s *sheet, intact bool) {
	defer func() { _ = recover() }() // the parser's way to report a bad page
	s = &sheet{fonts: known, state: state{ctm: identity(), stretch: 1}}
	page := file.Page(number)
	if contents := page.V.Key("Contents"); !contents.IsNull() {
		s.run(contents, page.Resources())
	}
	return s, !page.V.IsNull()
}

func (s *sheet) isUnreadable(words string) bool {
	length, unknown := utf8.RuneCountInString(words), strings.Count(words, string(unicode.ReplacementChar))
	return unknown*100 > length*maxUnknownPercent || s.images > 0 && length < minCaptionChars || s.hasCurves && length == 0
}
