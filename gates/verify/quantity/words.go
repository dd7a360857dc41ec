package quantity

import (
	"regexp"
	"strings"
	"sync"
)

// suffix is a word that follows a number, and scales it or gives its unit.
type suffix struct {
	words string
	scale float64
	unit  string
}

// Tests is the unit of a count of tests, however it is worded.
const Tests = "tests"

func suffixes() []suffix {
	return []suffix{
		{words: "hundred|百", scale: 1e2},
		{words: "k|thousand|千", scale: 1e3},
		{words: "w|万|萬", scale: 1e4},
		{words: "m|mn|million|百万", scale: 1e6},
		{words: "千万", scale: 1e7},
		{words: "亿|億", scale: 1e8},
		{words: "b|bn|billion", scale: 1e9},
		{words: "trillion|万亿", scale: 1e12},
		{words: "%|％|percent|per cent|个百分点", unit: "%"},
		{words: "$|usd|dollars|美元|美金", unit: "$"},
		{words: "¥|￥|rmb|cny|yuan|元|块", unit: "¥"},
		{words: "€|eur|euros|欧元", unit: "€"},
		{words: "£|gbp|英镑", unit: "£"},
		{words: "°c|℃|度|摄氏度", unit: "°c"},
		{words: "°f|℉|华氏度", unit: "°f"},
		{words: "lines|行", unit: "line"},
		{words: "messages|条消息|則訊息", unit: "message"},
		{words: "bytes|字节", unit: "byte"},
		{words: "tests|test|unit tests|specs|passed|passing|pass|个测试|个用例|个单测|项测试|条用例|个全部通过|个全过|个通过", unit: Tests},
		{words: "am|pm|a.m|p.m|st|nd|rd|th|点|时|號|号|日|月|年", unit: calendar},
	}
}

const (
	currencySigns = "$¥￥€£"
	// countedUnits make an amount of what would otherwise be a year.
	countedUnits = " $ ¥ € £ line byte message people user row 人 个 条 次 字 "
	// linkingWords stand between a figure and the word that says what it is.
	linkingWords = " is are was were of at to the a an about by be currently now 是 为 有 了 的 在 约 "

	englishNumbers = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen " +
		"sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
	chineseDigits = "零一二三四五六七八九"
	chinesePowers = "十百千万"

	englishMonths   = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
	englishWeekdays = "sun|mon|tue|wed|thu|fri|sat"
	chineseWeekdays = "日一二三四五六"
	afternoonWords  = "p|下午|傍晚|晚上|晚"
)

type timePatterns struct {
	clocks, dates           []*regexp.Regexp
	weekday, relative, tail *regexp.Regexp
	shifting, anyClock      *regexp.Regexp
	stamp, cron             *regexp.Regexp
}

var patterns = sync.OnceValue(func() timePatterns {
	const numeral = `\d{1,2}|[零一二两三四五六七八九十]{1,3}`
	const half = `(?P<half>下午|傍晚|晚上|晚|凌晨|早上|早晨|早|上午)? ?`
	const month = `\b(?P<month>` + englishMonths + `)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b`
	all := func(patterns ...string) (compiled []*regexp.Regexp) {
		for _, p := range patterns {
			compiled = append(compiled, regexp.MustCompile(p))
		}
		return compiled
	}
	return timePatterns{
		clocks: all(
			`\b(?P<hour>\d{1,2})(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])\.?m\b`,
			half+`(?P<hour>`+numeral+`) ?[点點] ?(?P<minute>半|[一三]刻|`+numeral+`)?`,
			half+`(?P<hour>\d{1,2}):(?P<minute>\d\d)`,
			`\bat (?P<hour>\d{1,2})(?:[,!]|\.?$|\. | (?:to|today|tomorrow|tonight|every|each|on|in|and|sharp)\b)`),
		dates: all(
			`(?:(?P<month>`+numeral+`) ?月 ?)(?P<day>`+numeral+`)`,
			`(?P<day>\d{1,2}) ?[号號日]`,
			month+`\.? (?P<day>\d{1,2})(?:st|nd|rd|th)?\b`,
			`\b(?P<day>\d{1,2})(?:st|nd|rd|th)? `+month,
			`\bthe (?P<day>\d{1,2})(?:st|nd|rd|th)\b`,
			`\d{4}-(?P<month>\d\d)-(?P<day>\d\d)`),
		weekday: regexp.MustCompile(`\b(` + englishWeekdays + `)(?:|s|nes|rs|ur)days?\b|(?:周|週|星期|礼拜)([天` + chineseWeekdays + `])`),
		relative: regexp.MustCompile(`\b(?:before|after|ahead|early|until|through|except|half past|quarter|time|` +
			`utc|gmt|[pmec][sd]?t|cest|bst|ist|jst|pacific|eastern|central)\b|提前|之前|[点天日号]前|前一|时间|时区|周.[到至]`),
		tail: regexp.MustCompile(`\b(?:about|of|that) (?:the|your|you)\b.*|提醒[你您].*的.*`),
		// Words from which a reader works out a time that the text does not have.
		shifting: regexp.MustCompile(`\dz\b|utc|gmt|\b[pmec][sd]t\b|\+\d\d:?00|\d ?(?:min|hour|h\b|day|week)|tomorrow|yesterday|\bnext\b|within|分钟|小时|明天|昨天|下周|[天日]内|天后`),
		anyClock: regexp.MustCompile(`\d+:\d\d`),
		stamp:    regexp.MustCompile(`(\d{4}-\d\d-\d\d)[t ](\d\d):(\d\d)(?::[\d.]+)?(z|\+00:00| utc)?`),
		cron:     regexp.MustCompile(`(?:^|["=: ])(\d{1,2}) (\d{1,2}) (\S+) \S+ ([\d*,a-z-]+)`),
	}
})

// suffixIndex has the suffixes by their words.
var suffixIndex = sync.OnceValue(func() map[string]suffix {
	index := map[string]suffix{}
	for _, s := range suffixes() {
		for word := range strings.SplitSeq(s.words, "|") {
			index[word] = s
		}
	}
	return index
})
