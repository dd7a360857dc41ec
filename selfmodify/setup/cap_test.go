package setup

import (
	"testing"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/width"
	"pgregory.net/rapid"

	"reins/internal/standin"
)

func TestACapIsReadAsPeopleWriteIt(t *testing.T) {
	for typed, want := range map[string]amount{
		"2M": {2e6, ""}, "1.5 million tokens": {1.5e6, ""}, "５００万": {5e6, ""}, "5_000_000": {5e6, ""},
		"$3": {3, "$"}, "3 USD": {3, "$"}, "￥２０": {20, "¥"}, "2。5元": {2.5, "¥"}, "$.50": {0.5, "$"},
	} {
		if got, ok := parseAmount(typed); got != want || !ok {
			t.Errorf("%q is read as %v, %v", typed, got, ok)
		}
	}
	for _, typed := range []string{"", "$", "M", "-5", "2,5€", "$3元", "1e9", "lots", "99999999999999999999"} {
		if got, ok := parseAmount(typed); ok {
			t.Errorf("%q is read as %v", typed, got)
		}
	}
}

func TestACapThatIsShownCanBeTypedBack(t *testing.T) {
	standin.Property(t, 100, func(t *rapid.T) {
		n := rapid.Int64Range(1, 1e14).Draw(t, "n")
		if got, ok := parseAmount(width.Widen.String(humanize.Comma(n))); got != (amount{value: float64(n)}) || !ok {
			t.Fatalf("%d is read as %v", n, got)
		}
	})
}
