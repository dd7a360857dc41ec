package verify

import (
	"strings"
	"unicode/utf8"
)

// The marks that model families put around their reasoning, in lower case.
func reasoningOpeners() []string {
	return []string{"<think>", "<thinking>", "<thought>", "<reasoning>", "[think]", "◁think▷", "<|channel|>analysis"}
}

func reasoningClosers() []string {
	return []string{"</think>", "</thinking>", "</thought>", "</reasoning>", "[/think]", "◁/think▷", "<|channel|>final<|message|>"}
}

const (
	// tagJoiners stand between two tags that are named side by side.
	tagJoiners = "and|or|/|...|…|……|和|与|、"
	// tagSequels follow a tag that is part of a sentence.
	tagSequels = ",|. |;|)|，|。|、|；|）|”|」|标签|標籤|标记"
)

// tag is where a reasoning mark stands in a text.
type tag struct {
	start, end int
	closes     bool
}

// dropReasoning removes what is plainly a block of reasoning. It stops at the
// first tag that may be a word of the answer: cutting there could leave a
// stump, so the rest stays whole for CheckForm to send back.
func dropReasoning(s string) string {
	var kept strings.Builder
	for {
		t, found := firstTagInProse(s)
		if !found {
			break
		}
		if t.closes { // some chat templates put the opening tag in the prompt
			if !t.endsUnopenedBlock(s) {
				break
			}
			kept.Reset()
			s = s[t.end:]
			continue
		}
		end, isBlock := t.endOfBlock(s)
		if !isBlock {
			break
		}
		kept.WriteString(s[:t.start])
		s = s[end:]
	}
	return kept.String() + s
}

func firstTagInProse(s string) (t tag, found bool) {
	for i := 0; i < len(s); {
		if isCodeMark(s[i]) {
			i, _ = skipCode(s, i)
		} else if t, found = tagAt(s, i); found {
			return t, true
		} else {
			i++
		}
	}
	return tag{}, false
}

func tagAt(s string, i int) (t tag, found bool) {
	if s[i] != '<' && s[i] != '[' && !strings.HasPrefix(s[i:], "◁") {
		return tag{}, false
	}
	for side, marks := range [][]string{reasoningOpeners(), reasoningClosers()} {
		for _, mark := range marks {
			if hasPrefixFold(s[i:], mark) {
				return tag{i, i + len(mark), side == 1}, true
			}
		}
	}
	return tag{}, false
}

// endOfBlock finds the end of the block that t opens. It ignores code, as
// backticks in reasoning need not be balanced.
func (t tag) endOfBlock(s string) (end int, isBlock bool) {
	if !startsLine(s, t.start) {
		return 0, false
	}
	isNamed := t.sentenceGoesOn(s)
	for i := t.end; i < len(s); i++ {
		closer, _ := tagAt(s, i)
		if !closer.closes {
			continue
		}
		if !isNamed && listed(tagJoiners, strings.TrimSpace(s[t.end:i])) {
			return 0, false
		}
		if startsLine(s, i) || !closer.sentenceGoesOn(s) {
			return closer.end, true
		}
		isNamed = true
	}
	// Reasoning that was cut off runs to the end.
	return len(s), !isNamed && (strings.TrimSpace(s[:t.start]) == "" || t.endsLine(s))
}

func (t tag) endsUnopenedBlock(s string) bool {
	if t.endsLine(s) {
		return true
	}
	// Chinese has no spaces, so a tag between two characters abuts nothing.
	before, _ := utf8.DecodeLastRuneInString(s[:t.start])
	after, _ := utf8.DecodeRuneInString(s[t.end:])
	isAmongHan := isHan(after) && (isHan(before) || before == ' ')
	isQuoted := closerOf(before) != "" && strings.HasPrefix(s[t.end:], closerOf(before))
	return !isAmongHan && !isQuoted && !t.sentenceGoesOn(s) && (after != ' ' || t.start > 0)
}

func (t tag) endsLine(s string) bool {
	rest := strings.TrimLeft(s[t.end:], " \t\r")
	return rest == "" || rest[0] == '\n'
}

// sentenceGoesOn reports whether the text after a tag reads as the rest of a
// sentence, and not as the start of an answer.
func (t tag) sentenceGoesOn(s string) bool {
	if t.endsLine(s) {
		return false
	}
	rest := strings.TrimLeft(s[t.end:], " ")
	isSpaced := s[t.end] == ' '
	return rest == "." || strings.HasPrefix(rest, ".\n") || startsWithAny(rest, tagSequels) ||
		isSpaced && ('a' <= rest[0] && rest[0] <= 'z' || strings.HasSuffix(s[:t.start], " "))
}
