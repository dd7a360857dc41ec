package secrets_test

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"

	"reins/gates/secrets"
)

func TestEachSpellingIsMaskedAndOrdinaryWordsAreNot(t *testing.T) {
	const key = `sk-12/34+"56789`
	var masker secrets.Set
	masker.Add([]string{key, key + "-longer", "", "ollama", "not-needed"})
	for text, want := range map[string]string{
		"a " + key + "-longer b " + key:                       "a [secret] b [secret]",
		"?key=" + url.QueryEscape(key):                        "?key=[secret]",
		`{"key":"sk-12/34+\"56789"}`:                          `{"key":"[secret]"}`,
		base64.StdEncoding.EncodeToString([]byte(key + "\n")): "[secret]Cg==",
		"ollama is not-needed":                                "ollama is not-needed",
	} {
		var out strings.Builder
		if n, err := masker.Writer(&out).Write([]byte(text)); err != nil || n != len(text) || out.String() != want {
			t.Errorf("%q became %q (%d, %v)", text, &out, n, err)
		}
	}
}
