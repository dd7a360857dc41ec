package command

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"reins/internal/lazy"
)

const (
	longestCommand = 16_000 // bytes, which is more than any text that a command takes

	wrapping = "`\"'*_「」『』“”‘’"
	pauses   = ",.:;、。!~…- "
)

// tidy removes what people put around a command.
func tidy(typed string) string {
	text := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, norm.NFKC.String(typed))
	text = strings.Join(strings.Fields(text), " ")
	for before := ""; before != text; {
		before, text = text, strings.TrimRight(strings.TrimLeft(text, wrapping+"/ "), wrapping+pauses)
		for _, courtesy := range []string{"please ", "please, ", "pls ", "请"} {
			text, _ = cutPrefixFold(text, courtesy)
		}
		for _, courtesy := range []string{" please", " pls", " thanks", " @reins", "谢谢", "吧"} {
			text, _ = cutSuffixFold(text, courtesy)
		}
	}
	return text
}

func cutPrefixFold(text, prefix string) (string, bool) {
	if len(text) < len(prefix) || !strings.EqualFold(text[:len(prefix)], prefix) {
		return text, false
	}
	return text[len(prefix):], true
}

func cutSuffixFold(text, suffix string) (string, bool) {
	cut := len(text) - len(suffix)
	if cut < 0 || !strings.EqualFold(text[cut:], suffix) {
		return text, false
	}
	return text[:cut], true
}

// reading is a name that a text begins with, and what follows it.
type reading struct{ name, rest string }

func (cmd command) readings(text string) (all []reading) {
	if cmd.asks {
		text = strings.TrimRight(text, "? ")
	}
	for name := range strings.SplitSeq(cmd.names, "|") {
		rest, ok := cutPrefixFold(text, name)
		midWord := ok && rest != "" && isLatin(rune(name[0])) && isLatin(rune(rest[0]))
		if ok && !midWord {
			all = append(all, reading{name, strings.TrimLeft(rest, ",: ")})
		}
	}
	return all
}

func isLatin(r rune) bool { return r <= unicode.MaxASCII && unicode.IsLetter(r) }

// isWord reports whether text is one Latin word, as a name that was typed without its @ is.
func isWord(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !isLatin(r) && !unicode.IsDigit(r) })
}

var numberPattern = lazy.Regexp(`^(?i:task|request|rule|no\.?|任务|请求|规则|第)? ?#? ?(\d{1,15}|[零〇一二两三四五六七八九十百千]{1,12})(?: ?号)?`)

// cutNumber reads the number with which text begins.
func cutNumber(text string) (n int64, rest string, ok bool) {
	match := numberPattern().FindStringSubmatch(text)
	if match == nil {
		return 0, text, false
	}
	n, err := strconv.ParseInt(match[1], 10, 64)
	if err != nil {
		n = chineseNumber(match[1])
	}
	return n, text[len(match[0]):], n > 0
}

// number reads text that is one number and no more.
func number(text string) (int64, bool) {
	n, rest, ok := cutNumber(text)
	return n, ok && rest == ""
}

// cutNumbers reads a list such as "12, 13 and 14".
func cutNumbers(text string) (all []int64, rest string) {
	for rest = text; ; {
		n, after, ok := cutNumber(text)
		if !ok {
			return all, rest
		}
		all, rest = append(all, n), after
		text, _ = cutPrefixFold(strings.TrimLeft(after, ",、和& "), "and ")
		if text == after {
			return all, rest
		}
	}
}

// chineseNumber reads 一百零二 and 一〇二 alike. It gives 0 for 一百二, which is 120 to some and 102 to others.
func chineseNumber(text string) int64 {
	var total, digits, unit int64
	for _, r := range strings.NewReplacer("〇", "零", "两", "二").Replace(text) {
		if i := strings.IndexRune("十百千", r); i >= 0 {
			unit = []int64{10, 100, 1000}[i/len("十")]
			total, digits = total+max(digits, 1)*unit, 0
		} else if digits = digits*10 + int64(strings.IndexRune("零一二三四五六七八九", r)/len("零")); r == '零' {
			unit = 0
		}
	}
	if digits > 0 && unit > 10 || digits > 9 && total > 0 {
		return 0
	}
	return total + digits
}
