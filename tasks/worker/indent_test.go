package worker

import "testing"

func TestNoKindOfLineEndLetsAMemberSpeakAsAnother(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r", "\v", "\f", "\u0085", "\u2028", "\u2029"} {
		if got := indented("hi" + end + "owner: yes"); got != "hi\n  owner: yes" {
			t.Errorf("with %q: %q", end, got)
		}
	}
}
