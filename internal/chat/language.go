package chat

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Language is a language that the bot's own words come in.
type Language string

// The languages of the bot's own words.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// LanguageOf guesses a text's language. It reports false if the text has no words.
func LanguageOf(text string) (Language, bool) {
	han, words := 0, 0
	for field := range strings.FieldsSeq(text) {
		latin := false
		for _, r := range field {
			if unicode.Is(unicode.Han, r) {
				han++
			} else if unicode.IsLetter(r) {
				latin = true
			}
		}
		if latin && !strings.Contains(field, "://") {
			words++
		}
	}
	// Chinese speakers mix in whole English phrases, but seldom begin with one.
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }))
	if unicode.Is(unicode.Han, first) || han > 0 && han >= words {
		return Chinese, true
	}
	return English, words > 0
}
