package verify

import (
	"iter"
	"strings"
)

// minFence is the shortest run of marks that opens a code block.
const minFence = 3

// skipCode steps over the run of backticks or tildes at s[i]. If the run opens
// a code span or block, end is past its closing run and isCode is true. Code
// that is never closed is not code, so a stray mark cannot hide what follows.
func skipCode(s string, i int) (end int, isCode bool) {
	mark, body := s[i], endOfRun(s, i)
	width := body - i
	isBlock := width >= minFence && startsLine(s, i)
	if mark == '~' && !isBlock {
		return body, false
	}
	firstLine := true
	for j := body; j < len(s); j++ {
		switch s[j] {
		case '\n':
			if width < minFence {
				return body, false
			}
			firstLine = false
		case mark:
			end := endOfRun(s, j)
			placed := !isBlock || firstLine || startsLine(s, j) || end == len(s) || s[end] == '\n'
			if placed && (end-j == width || isBlock && end-j > width) {
				return end, true
			}
			j = end - 1
		}
	}
	return body, false
}

func isCodeMark(c byte) bool { return c == '`' || c == '~' }

func endOfRun(s string, i int) int {
	end := i
	for end < len(s) && s[end] == s[i] {
		end++
	}
	return end
}

// startsLine reports whether only indentation comes before s[i] on its line.
func startsLine(s string, i int) bool {
	before := strings.TrimRight(s[:i], " \t")
	return before == "" || before[len(before)-1] == '\n'
}

// segments cuts s into prose and code, and says of each piece whether it is code.
func segments(s string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		start := 0
		for i := 0; i < len(s); {
			if !isCodeMark(s[i]) {
				i++
				continue
			}
			end, isCode := skipCode(s, i)
			if isCode {
				if !yield(s[start:i], false) || !yield(s[i:end], true) {
					return
				}
				start = end
			}
			i = end
		}
		yield(s[start:], false)
	}
}

// codeBody returns code without its marks and its language label.
func codeBody(code string) string {
	body := strings.Trim(code, code[:1])
	if label, rest, ok := strings.Cut(body, "\n"); ok && !strings.ContainsAny(label, "<{[(") {
		body = rest
	}
	return strings.TrimSpace(body)
}
