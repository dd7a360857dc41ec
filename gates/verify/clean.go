package verify

import "strings"

const (
	reasoningTags = "think|thinking"

	// silenceMarkers are what models learn to say instead of saying nothing.
	silenceMarkers = "[NO_REPLY]|<NO_REPLY>|NO_REPLY|[NO REPLY]|NO_RESPONSE|HEARTBEAT_OK|" +
		"ANNOUNCE_SKIP|REPLY_SKIP|[SILENT]|[silent]|<SILENT>|[SILENCE]"
)

// Clean removes from a model's text what must never reach a chat: reasoning
// in <think> or <thinking> tags, and stay-silent markers that stand on a line
// of their own or at either end. Code is left as it is. The result may be
// empty, and cleaning it again changes nothing.
func Clean(raw string) string {
	for {
		// Removing one thing can join the halves of another.
		cleaned := dropMarkers(dropReasoning(raw))
		if cleaned == raw {
			return cleaned
		}
		raw = cleaned
	}
}

func dropReasoning(s string) string {
	var kept strings.Builder
	from := 0
	for i := 0; i < len(s); {
		if isCodeMark(s[i]) {
			i, _ = skipCode(s, i)
			continue
		}
		width, closes := reasoningTag(s[i:])
		switch {
		case width == 0:
			i++
			continue
		case closes: // some chat templates put the opening tag in the prompt
			kept.Reset()
			i += width
		default:
			kept.WriteString(s[from:i])
			i = endOfReasoning(s, i+width)
		}
		from = i
	}
	return kept.String() + s[from:]
}

// endOfReasoning ignores code, as backticks in reasoning need not be balanced.
func endOfReasoning(s string, i int) int {
	for ; i < len(s); i++ {
		if width, closes := reasoningTag(s[i:]); closes {
			return i + width
		}
	}
	return len(s)
}

// reasoningTag measures the tag that s starts with; width is 0 if there is none.
func reasoningTag(s string) (width int, closes bool) {
	if s[0] != '<' {
		return 0, false
	}
	name, closes := strings.CutPrefix(s[1:], "/")
	for tag := range strings.SplitSeq(reasoningTags, "|") {
		if hasPrefixFold(name, tag) && strings.HasPrefix(name[len(tag):], ">") {
			return len(s) - len(name) + len(tag) + 1, closes
		}
	}
	return 0, false
}

func dropMarkers(s string) string {
	if !mentionsAny(s, silenceMarkers) {
		return strings.TrimSpace(s)
	}
	var kept strings.Builder
	offset := 0
	for piece, isCode := range segments(s) {
		for line := range strings.Lines(piece) {
			end := offset + len(line)
			isWhole := startsLine(s, offset) && (end == len(s) || s[end-1] == '\n')
			if isCode || !isWhole || !listed(silenceMarkers, strings.Trim(line, " \t\r\n*_.。!")) {
				kept.WriteString(line)
			}
			offset = end
		}
	}
	return trimMarkers(kept.String())
}

// trimMarkers strips markers from both ends, where they cannot be inside code.
func trimMarkers(s string) string {
	for {
		before := len(s)
		s = strings.TrimSpace(s)
		for marker := range strings.SplitSeq(silenceMarkers, "|") {
			isBracketed := !isLetter(marker[0])
			rest, ok := strings.CutPrefix(strings.TrimLeft(s, "*"), marker)
			if ok && (isBracketed || !isWordAt(rest, 0) && !strings.HasPrefix(rest, "@")) {
				s = strings.TrimLeft(strings.TrimPrefix(rest, "**"), ":：,，.。")
			}
			rest, ok = strings.CutSuffix(strings.TrimRight(s, "*.。"), marker)
			if ok && (isBracketed || !isWordAt(rest, len(rest)-1)) {
				s = strings.TrimSuffix(rest, "**")
			}
		}
		if len(s) == before {
			return s
		}
	}
}
