package verify

import "strings"

// silenceMarkers are what models learn to say instead of saying nothing.
const silenceMarkers = "[NO_REPLY]|<NO_REPLY>|NO_REPLY|[NO REPLY]|NO_RESPONSE|HEARTBEAT_OK|" +
	"ANNOUNCE_SKIP|REPLY_SKIP|[SILENT]|[silent]|<SILENT>|[SILENCE]"

// endTokens end a turn in common chat templates. A provider should have removed them.
func endTokens() []string {
	return []string{
		"<|im_end|>", "<|endoftext|>", "<|end_of_text|>", "<|eot_id|>", "<|eom_id|>", "<|eot|>", "<|end|>",
		"<|return|>", "<|user|>", "<end_of_turn>", "<｜end▁of▁sentence｜>",
	}
}

// Clean removes from a model's text what must never reach a chat: blocks of
// reasoning, a trailing end-of-turn token, and stay-silent markers that stand
// on a line of their own or at either end. Code is left as it is, and so is a
// tag in mid-sentence, which CheckForm finds. The result may be empty, and
// cleaning it again changes nothing.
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

// dropEndTokens strips outer space and the tokens that end a turn, unless one ends a sentence about it.
func dropEndTokens(s string) string {
	for {
		s = strings.TrimSpace(s)
		before := s
		for _, end := range endTokens() {
			rest, found := strings.CutSuffix(s, end)
			if endsSentence := strings.HasSuffix(rest, " ") && isWordAt(rest, len(rest)-2); found && !endsSentence {
				s = rest
			}
		}
		if len(s) == len(before) {
			return s
		}
	}
}

func dropMarkers(s string) string {
	if !mentionsAny(s, silenceMarkers) {
		return dropEndTokens(s)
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

// trimMarkers strips markers and end tokens from both ends, where they cannot be inside code.
func trimMarkers(s string) string {
	for {
		before := len(s)
		s = dropEndTokens(s)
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
