// Package mrkdwn converts between ordinary text and Slack's markup.
//
// Slack acts on whatever stands between < and >. Render writes those brackets
// only around an http, https or mailto address and escapes all the others, so
// nothing that a model writes can notify anyone.
package mrkdwn

import (
	"strings"

	"reins/bot/render"
)

// MaxLength is the most characters in one rendered message. It leaves room for
// a mention below the 4,000 that Slack recommends.
const MaxLength = 3900

// maxLinkLength lets every link fit in one message. A longer one is written as text.
const maxLinkLength = MaxLength - 100

// Render turns Markdown into messages for Slack's text field. None is empty or
// longer than MaxLength, so blank input gives no message at all.
func Render(markdown string) []string {
	dialect := render.Dialect{
		Bold: "*", Italic: "_", Strike: "~", Code: "`", BreakOutside: true, Bullets: [2]string{"•", "◦"},
		Escape: escape, EscapeCode: escape, Fence: func(string) string { return "```" }, Link: link, Whole: outsideMarkup,
	}
	return dialect.Render(markdown, render.Limit{Most: MaxLength, Unit: render.Characters})
}

// link is the only source of an unescaped "<".
func link(label, address string) (string, bool) {
	markup := "<" + escape(address)
	if label != "" {
		markup += "|" + label
	}
	return markup + ">", render.Unit(render.Characters).Length(markup) <= maxLinkLength
}

// outsideMarkup moves at back to the start of the link or entity that it is in.
func outsideMarkup(line string, at int) int {
	if open := strings.LastIndexByte(line[:at], '<'); open > strings.LastIndexByte(line[:at], '>') {
		return open
	}
	if open := strings.LastIndexByte(line[:at], '&'); open > strings.LastIndexByte(line[:at], ';') {
		return open
	}
	return at
}

func escape(text string) string {
	text = strings.ReplaceAll(text, "&", "&amp;")
	text = strings.ReplaceAll(text, "<", "&lt;")
	return strings.ReplaceAll(text, ">", "&gt;")
}
