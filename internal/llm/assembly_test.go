package llm

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestEveryPartOfAReplyCountsTowardsItsLimit(t *testing.T) {
	for _, delta := range []string{`{"content":%q}`, `{"reasoning_content":%q}`, `{"reasoning":%q}`, `{"tool_calls":[{"index":0,"function":{"arguments":%q}}]}`} {
		var a assembly
		half := fmt.Appendf(nil, `{"choices":[{"delta":`+delta+`}]}`, strings.Repeat("a", maxTextBytes/2+1))
		if first, second := a.add(half), a.add(half); first != nil || !errors.Is(second, errEndless) {
			t.Errorf("%s: got %v, and then %v", delta, first, second)
		}
	}
}
