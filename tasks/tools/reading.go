package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks/tools/page"
	"reins/tasks/tools/whole"
)

const (
	maxTitleChars  = 200
	maxURLChars    = 2000
	sectionsListed = 40
	sectionChars   = 40
)

// portion is the arguments that say how much of a text to read. An offset wins.
type portion struct {
	Offset int  `json:"offset,omitempty"`
	Whole  bool `json:"whole,omitempty"`
}

func (p portion) isWhole() bool { return p.Whole && p.Offset == 0 }

// document is a page or a file, as text.
type document struct {
	page.Page
	address string    // of a page
	savedAt time.Time // if the page could not be opened, and this is the chat's copy
}

// present is the portion of d that was asked for. A whole reading, and any of
// a saved copy, leave a receipt.
func (d document) present(ctx context.Context, scope Scope, asked portion) (string, error) {
	p := configs.PhrasesIn(scope.Language)
	var text, receipt string
	var err error
	if asked.isWhole() {
		var covered coverage
		text, covered, err = d.readWhole(ctx, scope)
		receipt = covered.receipt(p)
	} else {
		text, err = Excerpt(d.Text, asked.Offset)
	}
	if !d.savedAt.IsZero() {
		receipt = strings.TrimSpace(p.FromSavedCopy + p.Space + receipt)
	}
	if err == nil && receipt != "" {
		err = scope.Write(ctx, func(tx *store.Tx) error { return scope.Receipt(tx, receipt) })
	}
	if err != nil {
		return "", err
	}
	if heading := d.heading(asked); heading != "" {
		text = heading + "\n" + text
	}
	return text, nil
}

func (d document) heading(asked portion) string {
	var text strings.Builder
	line := func(label, value string, limit int) {
		if value != "" {
			text.WriteString(label + ": " + clip.Line(value, limit) + "\n")
		}
	}
	line("Title", d.Title, maxTitleChars)
	line("Account", d.Account, maxTitleChars)
	line("Author", d.Author, maxTitleChars)
	line("Date", d.Date, maxTitleChars)
	line("URL", d.address, maxURLChars)
	if !d.savedAt.IsZero() {
		line("Note", "the link cannot be opened now; this is the copy saved on "+d.savedAt.UTC().Format(time.DateOnly)+" (UTC)", maxTitleChars)
	}
	unread := d.Unread
	if !d.IsPost && !asked.isWhole() { // nearly every page has images, and few are about them
		unread.Images = 0
	}
	english := configs.PhrasesIn(chat.English)
	line("Beyond this text", strings.Join(unreadParts(english, unread), english.Comma), maxTitleChars)
	return text.String()
}

func (d document) readWhole(ctx context.Context, scope Scope) (string, coverage, error) {
	if len(d.Text) > whole.Limit {
		return "", coverage{}, Fail(toolcall.TooLarge, "the text has %d KB, and at most %d KB are read whole. "+
			"Read parts of it with offset, and say that you did", len(d.Text)/1000, whole.Limit/1000)
	}
	covered := coverage{words: whole.Words(d.Text), unread: d.Unread}
	lead := fmt.Sprintf("[%d words. %sDo not say how much was read: a line on that is added to your reply.", covered.words, sectionsOf(d.Text))
	if len(d.Text) <= whole.Fits {
		return lead + " All of the text follows.]\n" + d.Text, covered, nil
	}
	pieces, err := whole.Read(ctx, scope.Ask, d.Text)
	if err != nil {
		return "", covered, cmp.Or(contextFailure(ctx), err)
	}
	var text strings.Builder
	text.WriteString(lead + " It was read in pieces. The key sentences of each follow word for word; an offset gives what stands around them.]")
	covered.pieces = len(pieces)
	for _, piece := range pieces { // unnumbered, or the verifier would take each number for a figure of the text
		fmt.Fprintf(&text, "\n\n[piece from offset %d", piece.From)
		if piece.Err != nil {
			covered.failed, covered.missed = covered.failed+1, covered.missed+whole.Words(piece.Text)
			text.WriteString(": NOT READ, because the model failed on it. " + sectionsOf(piece.Text) + "Do not guess what it says.]")
		} else {
			text.WriteString("]\n" + piece.Extract)
		}
	}
	if covered.failed == len(pieces) {
		return "", covered, failConcealing(toolcall.Refused, pieces[0].Err, "the model failed on every piece of the text; read parts of it with offset, and say that you did")
	}
	return text.String(), covered, nil
}

func sectionsOf(text string) string {
	sections := whole.Sections(text)
	if len(sections) == 0 {
		return ""
	}
	if more := len(sections) - sectionsListed; more > 0 {
		sections = append(sections[:sectionsListed], fmt.Sprintf("and %d more", more))
	}
	for i, section := range sections {
		sections[i] = clip.Line(section, sectionChars)
	}
	return "Sections: " + strings.Join(sections, " | ") + ". "
}

// coverage is how much of a document a whole reading took in.
type coverage struct {
	words, missed  int
	pieces, failed int
	unread         page.Unread
}

func (c coverage) receipt(p *configs.Phrases) string {
	read := fmt.Sprintf(p.ReadWhole, c.words)
	switch {
	case c.failed > 0:
		read = fmt.Sprintf(p.ReadPart, max(0, c.words-c.missed)) + p.Pause + fmt.Sprintf(p.PiecesUnread, c.pieces, c.failed)
	case c.unread.Pages > 0 || c.unread.Paywalled:
		read = fmt.Sprintf(p.ReadPart, c.words)
	case c.pieces > 0:
		read += fmt.Sprintf(p.InPieces, c.pieces)
	}
	return strings.Join(append([]string{read}, unreadParts(p, c.unread)...), p.Pause) + p.Period
}

func unreadParts(p *configs.Phrases, unread page.Unread) (parts []string) {
	count := func(n int, one, many string) {
		if n == 1 {
			parts = append(parts, one)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf(many, n))
		}
	}
	if unread.Paywalled {
		parts = append(parts, p.PaidPartUnread)
	}
	count(unread.Pages, p.PageUnread, p.PagesUnread)
	count(unread.Images, p.ImageUnread, p.ImagesUnread)
	count(unread.Recordings, p.RecordingUnread, p.RecordingsUnread)
	return parts
}
