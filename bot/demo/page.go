package demo

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/text/width"

	"reins/internal/lazy"
	"reins/internal/sleep"
)

const (
	pageWidth  = 78
	labelWidth = 10
	indent     = labelWidth + 3

	beat = 400 * time.Millisecond // between rows, for someone who is watching
)

// style is an SGR parameter.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "1;36"
)

// Screen is where the demo is shown.
type Screen struct {
	Out           io.Writer
	Colour, Paced bool
}

// page lays the demo out. After a failure it writes nothing more.
type page struct {
	Screen
	ctx context.Context
	err error
}

func (p *page) line(text string) {
	if p.err == nil {
		_, p.err = fmt.Fprintln(p.Out, strings.TrimRight(text, " "))
	}
}

func (p *page) painted(s style, text string) string {
	if !p.Colour || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (p *page) pause() {
	if !p.Paced || p.err != nil {
		return
	}
	if !sleep.For(p.ctx, beat) {
		p.err = p.ctx.Err()
	}
}

func (p *page) paragraph(s style, text string) {
	for _, line := range wrap(text, pageWidth) {
		p.line(p.painted(s, line))
	}
}

func (p *page) heading(title string) {
	p.pause()
	p.line("")
	p.line(p.painted(bold, title) + " " + p.painted(faint, strings.Repeat("─", max(0, pageWidth-columns(title)-1))))
	p.line("")
}

// said is a message in a chat.
func (p *page) said(who, text string) {
	p.row(p.painted(cyan, flushRight(who))+" │ ", "│", plain, text)
}

// aside is what happens out of the chat's sight.
func (p *page) aside(label string, s style, text string) {
	p.row(p.painted(faint, flushRight(label)+" ┊ "), p.painted(faint, "┊"), s, text)
}

func (p *page) row(lead, bar string, s style, text string) {
	p.pause()
	for _, line := range wrap(text, pageWidth-indent) {
		p.line(lead + p.painted(s, line))
		lead = flushRight("") + " " + bar + " "
	}
}

func flushRight(label string) string {
	return strings.Repeat(" ", max(0, labelWidth-columns(label))) + label
}

func isWide(r rune) bool {
	kind := width.LookupRune(r).Kind()
	return kind == width.EastAsianWide || kind == width.EastAsianFullwidth
}

func columns(text string) (n int) {
	for _, r := range text {
		if n++; isWide(r) {
			n++
		}
	}
	return n
}

// wrap fills lines with the pieces of a text.
func wrap(text string, most int) (lines []string) {
	for paragraph := range strings.SplitSeq(text, "\n") {
		line := ""
		for _, next := range piece().FindAllString(paragraph, -1) {
			if line != "" && columns(strings.TrimRight(line+next, " ")) > most {
				lines, line = append(lines, strings.TrimRight(line, " ")), ""
			}
			line += next
		}
		lines = append(lines, line)
	}
	return lines
}

// piece is what a line does not break: a command to type, a Chinese character or a word, with the punctuation around it.
var piece = lazy.Regexp("(?:`[a-z][^`]{0,24}`|「[^」]{0,12}」|\\p{Ps}*(?:\\p{Han}|[^\\s\\p{Han}][^\\s\\p{Han}「（`]*))[\\p{Pe},.，。：；、！]* *")
