// Package secrets masks the configured keys and tokens in text.
package secrets

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

const (
	mark = "[secret]"

	shortest     = 8
	shortestWord = 16 // of letters alone
)

// Masker replaces secrets. The zero value replaces nothing.
type Masker struct{ spellings []string }

// New masks each secret as it is, and as it is spelt in JSON, a URL or base64.
func New(secrets []string) Masker {
	var m Masker
	for _, secret := range secrets {
		if isPlaceholder(secret) {
			continue
		}
		quoted, _ := json.Marshal(secret) // a string always can be
		whole := secret[:len(secret)/3*3] // the base64 of the rest depends on what follows it
		m.spellings = append(m.spellings, secret, string(quoted[1:len(quoted)-1]), url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte(whole)))
	}
	// The longest first, in case one secret holds another.
	slices.SortFunc(m.spellings, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	m.spellings = slices.Compact(m.spellings)
	return m
}

// isPlaceholder spares the ordinary words that people give a server that wants
// no key. Masking those would garble the chat.
func isPlaceholder(secret string) bool {
	isWord := !strings.ContainsFunc(secret, func(r rune) bool { return !unicode.IsLetter(r) })
	return len(secret) < shortest || isWord && len(secret) < shortestWord ||
		slices.Contains([]string{"lm-studio", "llama.cpp", "llama-cpp", "not-needed"}, secret)
}

// Mask returns text without the secrets.
func (m Masker) Mask(text string) string {
	for _, spelling := range m.spellings {
		text = strings.ReplaceAll(text, spelling, mark)
	}
	return text
}
