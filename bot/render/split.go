package render

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// lookBack is how many bytes of a message may go unused for a better place to cut.
const lookBack = 300

// Unit is how a platform counts a character.
type Unit func(rune) int

// Bytes counts UTF-8.
func Bytes(r rune) int { return utf8.RuneLen(r) }

// Characters counts UTF-16 units, which are never fewer than characters, so
// either way of counting is satisfied.
func Characters(r rune) int { return utf16.RuneLen(r) }

// Limit is the size of one message.
type Limit struct {
	Most int // at least 100
	Unit Unit
}

// Length measures a text.
func (u Unit) Length(text string) (length int) {
	for _, r := range text {
		length += u(r)
	}
	return length
}

// packer fills messages with blocks. It cuts only what no message could hold whole.
type packer struct {
	Limit
	whole   func(line string, at int) int
	parts   []string
	current strings.Builder
	used    int
}

func (d *Dialect) pack(blocks []block, limit Limit) []string {
	p := packer{Limit: limit, whole: d.Whole}
	for _, b := range blocks {
		p.add(b)
	}
	p.flush()
	return p.parts
}

func (p *packer) add(b block) {
	capacity := p.Most
	if b.fence != "" {
		capacity -= 2 * p.Unit.Length(b.fence+"\n")
	}
	for b.text != "" {
		room := capacity
		if p.used > 0 {
			room -= p.used + len(b.gap)
		}
		if p.fits(b.text, room) {
			p.write(b, b.text)
			return
		}
		if !p.fits(b.text, capacity) {
			var head string
			head, b.text = p.cut(b, room, capacity)
			p.write(b, head)
		}
		p.flush()
	}
}

func (p *packer) write(b block, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if b.fence != "" {
		text = b.fence + "\n" + text + "\n" + b.fence
	}
	if p.used > 0 {
		text = b.gap + text
	}
	p.current.WriteString(text)
	p.used += p.Unit.Length(text)
}

func (p *packer) flush() {
	if p.used > 0 {
		p.parts = append(p.parts, p.current.String())
		p.current.Reset()
		p.used = 0
	}
}

// fitting returns how many bytes of text fit in room.
func (p *packer) fitting(text string, room int) int {
	for i, r := range text {
		if room -= p.Unit(r); room < 0 {
			return i
		}
	}
	return len(text)
}

func (p *packer) fits(text string, room int) bool {
	return len(text) <= room || p.fitting(text, room) == len(text)
}

// cut divides a block that is longer than capacity. The head fits in room, and
// is empty only if the block had better start in a new message.
func (p *packer) cut(b block, room, capacity int) (head, tail string) {
	text := b.text
	end := p.fitting(text, room)
	lineStart := strings.LastIndexByte(text[:end+1], '\n') + 1
	rest := text[lineStart:]
	lineFits := p.fits(rest, capacity) || strings.Contains(rest[:p.fitting(rest, capacity)+1], "\n")
	if !lineFits && lineStart < end {
		if at := p.cutInLine(rest, end-lineStart, lineStart == 0 && room == capacity); at > 0 {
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
func (p *packer) cutInLine(line string, end int, startsMessage bool) int {
	end = p.outsideMarkup(line, end)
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
	at = p.outsideMarkup(line, at)
	switch {
	case strings.Trim(line[:at], "> •◦") != "":
		return at
	case startsMessage:
		return end
	}
	return 0
}

// outsideMarkup moves at back to the start of the markup that it is in.
func (p *packer) outsideMarkup(line string, at int) int {
	if p.whole == nil {
		return at
	}
	return p.whole(line, at)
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
