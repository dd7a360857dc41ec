// Package mrkdwn converts between ordinary text and Slack's markup.
//
// Slack acts on whatever stands between < and >. Render writes those brackets
// only around an http, https or mailto address and escapes all the others, so
// nothing that a model writes can notify anyone.
package mrkdwn

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxLength is the most characters in one rendered message. It leaves room for
// a mention below the 4,000 that Slack recommends.
const MaxLength = 3900

// Render turns Markdown into messages for Slack's text field. None is empty or
// longer than MaxLength, so blank input gives no message at all.
func Render(markdown string) []string {
	markdown = strings.ToValidUTF8(markdown, "\uFFFD")
	if isPlainLine(markdown) {
		return pack([]block{{text: escape(strings.TrimSpace(markdown))}})
	}
	if parts := pack(layOut(markdown)); len(parts) > 0 {
		return parts
	}
	// Markup with nothing in it, such as a lone "#", was meant literally.
	return pack([]block{{text: escape(strings.TrimSpace(markdown))}})
}

// isPlainLine spares most short answers the parser. No block markup starts with a letter.
func isPlainLine(markdown string) bool {
	first, _ := utf8.DecodeRuneInString(markdown)
	return unicode.IsLetter(first) && !strings.ContainsAny(markdown, "\n\r\\*_~`[<&")
}

func escape(text string) string {
	text = strings.ReplaceAll(text, "&", "&amp;")
	text = strings.ReplaceAll(text, "<", "&lt;")
	return strings.ReplaceAll(text, ">", "&gt;")
}
