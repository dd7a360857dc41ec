package sandbox

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"reins/internal/standin"
)

func TestOutputKeepsBothEndsHoweverItIsWritten(t *testing.T) {
	standin.Property(t, 200, func(t *rapid.T) {
		var o output
		var all []byte
		for i, size := range rapid.SliceOfN(rapid.IntRange(0, 3*keptBytes), 0, 8).Draw(t, "writes") {
			chunk := []byte(strings.Repeat(fmt.Sprint(i, "abcdef"), size))[:size]
			all = append(all, chunk...)
			_, _ = o.Write(chunk)
		}
		want := string(all)
		if cut := len(all) - 2*keptBytes; cut > 0 {
			want = fmt.Sprintf("%s\n[… %d bytes of output cut …]\n%s", all[:keptBytes], cut, all[keptBytes+cut:])
		}
		if got := o.String(); got != want {
			t.Fatalf("got %d bytes, which differ from the %d wanted", len(got), len(want))
		}
	})
}

func TestOutputIsTextUnderTheCap(t *testing.T) {
	standin.Property(t, 200, func(t *rapid.T) {
		var o output
		unit := rapid.SliceOfN(rapid.Byte(), 1, 9).Draw(t, "unit")
		_, _ = o.Write([]byte(strings.Repeat(string(unit)+"中", rapid.IntRange(1, keptBytes).Draw(t, "times"))))
		if got := o.String(); !utf8.ValidString(got) || strings.ContainsRune(got, 0) || len(got) > 16<<10 {
			t.Fatalf("got %d bytes: %.40q", len(got), got)
		}
	})
}
