package quantity

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// IsSpelledIn reports whether text has f in words, as "twenty-five" or 三十.
func (f Figure) IsSpelledIn(text string) bool {
	value := int(f.Value)
	for value > 10 && value%10 == 0 && f.Value >= 100 { // the scale may be any word
		value /= 10
	}
	if f.Value != math.Trunc(f.Value) || value < 1 || value > 99 {
		return false
	}
	english, digits := strings.Fields(englishNumbers), []rune(chineseDigits)
	inEnglish, inChinese := english[min(value, 18+value/10)], string(digits[value%10])
	if value < 20 {
		inEnglish = english[value]
	} else if value%10 != 0 {
		inEnglish += "-" + english[value%10]
	}
	if value >= 10 {
		inChinese = strings.TrimSuffix(strings.TrimPrefix(string(digits[value/10]), "一")+"十"+inChinese, "零")
	}
	spellings := []string{inEnglish + " ", inChinese}
	if f.Unit == "%" {
		spellings = []string{inEnglish + " per", "百分之" + inChinese, strings.TrimSuffix(inChinese, "十") + "成"}
	} else if f.Value >= 100 && value < 10 {
		spellings = []string{inEnglish + " hundred", inEnglish + " thousand", inEnglish + " million"}
		for _, power := range chinesePowers {
			spellings = append(spellings, strings.Replace(inChinese, "二", "两", 1)+string(power))
		}
	}
	return slices.ContainsFunc(spellings, func(s string) bool { return strings.Contains(text, s) })
}

// numeral reads a number below 100, in digits or in Chinese.
func numeral(text string) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	n := 0
	for _, r := range strings.ReplaceAll(text, "两", "二") {
		if r == '十' {
			n = max(n, 1) * 10
		} else {
			n += strings.IndexRune(chineseDigits, r) / len("一")
		}
	}
	return n
}
