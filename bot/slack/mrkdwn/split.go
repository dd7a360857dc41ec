package mrkdwn

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	openFence  = "```\n"
	closeFence = "\n```"

	// lookBack is how many bytes of a message may go unused for a better place to cut.
	lookBack = 300
)

// packer fills messages with blocks. It cuts only what no message could hold whole.
type packer struct {
	parts   []string
	current strings.Builder
	used    int
}

func pack(blocks []block) []string {
	var p packer
	for _, b := range blocks {
		p.add(b)
	}
	p.flush()
	return p.parts
}

func (p *packer) add(b block) {
	capacity := MaxLength
	if b.code {
		capacity -= len(openFence + closeFence)
	}
	for b.text != "" {
		room := capacity
		if p.used > 0 {
			room -= p.used + len(b.gap)
		}
		if fits(b.text, room) {
			p.write(b, b.text)
			return
		}
		if !fits(b.text, capacity) {
			var head string
			head, b.text = cut(b, room, capacity)
			p.write(b, head)
		}
		p.flush()
	}
}

func (p *packer) write(b block, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if b.code {
		text = openFence + text + closeFence
	}
	if p.used > 0 {
		text = b.gap + text
	}
	p.current.WriteString(text)
	for _, r := range text {
		p.used += utf16.RuneLen(r)
	}
}

func (p *packer) flush() {
	if p.used > 0 {
		p.parts = append(p.parts, p.current.String())
		p.current.Reset()
		p.used = 0
	}
}

// fitting returns how many bytes of text fit in room. It counts UTF-16 units,
// which are never fewer than characters, so either way of counting is satisfied.
func fitting(text string, room int) int {
	for i, r := range text {
		if room -= utf16.RuneLen(r); room < 0 {
			return i
		}
	}
	return len(text)
}

func fits(text string, room int) bool {
	return len(text) <= room || fitting(text, room) == len(text)
}

// cut divides a block that is longer than capacity. The head fits in room, and
// is empty only if the block had better start in a new message.
func cut(b block, room, capacity int) (head, tail string) {
	text := b.text
	end := fitting(text, room)
	lineStart := strings.LastIndexByte(text[:end+1], '\n') + 1
	rest := text[lineStart:]
	lineFits := fits(rest, capacity) || strings.Contains(rest[:fitting(rest, capacity)+1], "\n")
	if !lineFits && lineStart < end {
		if at := cutInLine(rest, end-lineStart, lineStart == 0 && room == capacity); at > 0 {
			head, tail = text[:lineStart+at], rest[at:]
			if b.quoted {
				tail = quoteMark + tail
			}
			return head, tail
		}
	}
	return strings.TrimSuffix(text[:lineStart], "\n"), rest
}

// cutInLine finds the best place to cut line at or before end. It returns 0 if
// the line should start a new message, unless it already does.
func cutInLine(line string, end int, startsMessage bool) int {
	end = outsideMarkup(line, end)
	near := max(0, end-lookBack)
	var at int
	if i := strings.LastIndexAny(line[near:end], " 。！？；，、"); i >= 0 {
		_, size := utf8.DecodeRuneInString(line[near+i:])
		at = near + i + size
	} else if start := startOfAddress(line, end); start >= 0 {
		at = start
	} else {
		at = startOfCharacter(line, end, near)
	}
	at = outsideMarkup(line, at)
	switch {
	case strings.Trim(line[:at], "> •◦") != "":
		return at
	case startsMessage:
		return end
	}
	return 0
}

// outsideMarkup moves at back to the start of the link or entity that it is in.
func outsideMarkup(line string, at int) int {
	if open := strings.LastIndexByte(line[:at], '<'); open > strings.LastIndexByte(line[:at], '>') {
		return open
	}
	if open := strings.LastIndexByte(line[:at], '&'); open > strings.LastIndexByte(line[:at], ';') {
		return open
	}
	return at
}

// startOfAddress returns where the bare web address around at begins, or -1.
func startOfAddress(line string, at int) int {
	word := strings.TrimRightFunc(line[:at], func(r rune) bool { return r > ' ' && r < utf8.RuneSelf && r != '>' })
	if i := strings.LastIndex(line[len(word):min(len(line), at+len("http")-1)], "http"); i >= 0 {
		return len(word) + i
	}
	return -1
}

// startOfCharacter moves at back, no further than floor, so that an accent stays
// on its letter and an emoji made of several code points stays whole.
func startOfCharacter(line string, at, floor int) int {
	const joiner = '\u200d'
	isFlagHalf := func(r rune) bool { return unicode.Is(unicode.Regional_Indicator, r) }
	for i := at; i > floor; {
		next, _ := utf8.DecodeRuneInString(line[i:])
		last, size := utf8.DecodeLastRuneInString(line[:i])
		isSkinTone := next >= 0x1F3FB && next <= 0x1F3FF
		halvesBefore := utf8.RuneCountInString(line[len(strings.TrimRightFunc(line[:i], isFlagHalf)):i])
		joined := last == joiner || isSkinTone || unicode.In(next, unicode.M, unicode.Cf) || (isFlagHalf(next) && halvesBefore%2 == 1)
		if !joined {
			return i
		}
		i -= size
	}
	return at
}
