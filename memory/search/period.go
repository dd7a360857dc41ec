package search

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"reins/internal/lazy"
)

// yearsBack is how many years a date without one may lie in.
const yearsBack = 10

type period struct{ from, to time.Time }

const (
	monthNames = `(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`
	dayNumber  = `(?P<day>\d{1,2})(?:st|nd|rd|th)?\b`
	yearNumber = `(?P<year>(?:19|20)\d\d)`
	hanNumber  = `\d{1,2}|[一二三四五六七八九十]{1,3}`
	countWords = `a one two three four five six seven eight nine ten`
	weekdays   = `monday tuesday wednesday thursday friday saturday sunday`
)

var (
	calendarDate = lazy.Regexp(`\b` + yearNumber + `[-/.](?P<month>\d{1,2})[-/.](?P<day>\d{1,2})\b` +
		`|\b` + yearNumber + `[-/](?P<month>\d\d)\b` +
		`|\b(?P<day>\d{1,2})\.(?P<month>\d{1,2})\.` + yearNumber +
		`|(?:` + yearNumber + ` ?年|(?P<shift>[今去前])年)? ?(?P<month>` + hanNumber + `) ?月 ?(?:(?P<day>` + hanNumber + `) ?[日号])?` +
		`|\b` + dayNumber + ` (?:of )?` + monthNames + `(?:,? ?` + yearNumber + `)?` +
		`|\b` + monthNames + ` (?:the )?` + dayNumber + `(?:,? ?` + yearNumber + `)?` +
		`|\b` + monthNames + `,? (?:of )?` + yearNumber)
	calendarMonth = lazy.Regexp(`\b(?:in|of|during|last|early|late|mid)[ -]` + monthNames)
	calendarYear  = lazy.Regexp(`\b(?:in|of|during) ` + yearNumber + `\b年?|` + yearNumber + `年`)
	relativeDate  = lazy.Regexp(`\b(?P<shift>day before yesterday|yesterday|last night|today|tonight|this morning|this afternoon)\b` +
		`|\b(?:last|past) (?P<recent>\d{1,3}) (?P<unit>day|week|month)s\b` +
		`|\b(?P<shift>last|this) (?P<unit>week|month|year)(?:end)?\b` +
		`|\b(?P<count>\d{1,3}|` + strings.ReplaceAll(countWords, " ", "|") + `) (?P<unit>day|week|month|year)s? ago\b` +
		`|\b(?:last|on) (?P<weekday>` + strings.ReplaceAll(weekdays, " ", "|") + `)\b` +
		`|(?:最近|过去|这)(?P<recent>两|` + hanNumber + `)个?(?P<unit>天|周|星期|月)` +
		`|(?P<count>两|` + hanNumber + `)个?(?P<unit>天|周|星期|月|年)[之以]?前` +
		`|(?P<shift>上上|上|这|本)个?(?:(?P<unit>周|星期|礼拜)(?P<weekday>[一二三四五六日天])?|(?P<unit>月))` +
		`|(?P<shift>大前|[今昨前去])(?P<unit>[天晚早年])`)
)

// parts returns the named groups that took part in the first match, or nil.
func parts(expression lazy.Pattern, text string) map[string]string {
	match := expression().FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	named := map[string]string{}
	for i, name := range expression().SubexpNames() {
		named[name] = cmp.Or(named[name], match[i])
	}
	return named
}

// Period reads a text that is only a day, a week, a month or a year, such as
// "2026-09-17", "last month" or "上周". Without a year, it is the latest that has begun.
func Period(text string, now time.Time) (from, to time.Time, ok bool) {
	text = "in " + strings.TrimSpace(fold(text)) // as a month's name or a year stands in a question
	periods, words := periodsIn(text, now)
	if words = strings.TrimSpace(words); words == text || "in "+words == text {
		for _, p := range periods {
			if len(periods) == 1 || !p.from.After(now) {
				return p.from, p.to, true
			}
		}
	}
	return from, to, false
}

// periodsIn returns what a folded question may mean by the date in it, newest
// first, and the words that gave the date.
func periodsIn(question string, now time.Time) ([]period, string) {
	for _, date := range []lazy.Pattern{calendarDate, calendarMonth} {
		if p := parts(date, question); p != nil {
			return calendarPeriods(p, now), p[""]
		}
	}
	if p := parts(relativeDate, question); p != nil {
		return []period{relativePeriod(p, now)}, p[""]
	}
	if p := parts(calendarYear, question); p != nil {
		from := time.Date(number(p["year"]), 1, 1, 0, 0, 0, 0, now.Location())
		return []period{{from, from.AddDate(1, 0, 0)}}, p[""]
	}
	return nil, ""
}

func calendarPeriods(p map[string]string, now time.Time) (periods []period) {
	month, day := number(p["month"]), number(p["day"])
	if month == 0 && len(p["month"]) >= 3 {
		month = strings.Index("jan feb mar apr may jun jul aug sep oct nov dec", p["month"][:3])/4 + 1
	}
	newest, years := now.Year()-stepsBack(p["shift"]), 1
	if p["year"] != "" {
		newest = number(p["year"])
	} else if p["shift"] == "" {
		years = yearsBack
	}
	for back := range years {
		from := time.Date(newest-back, time.Month(month), max(day, 1), 0, 0, 0, 0, now.Location())
		switch {
		case int(from.Month()) != month: // there is no such day
		case day == 0:
			periods = append(periods, period{from, from.AddDate(0, 1, 0)})
		default:
			periods = append(periods, period{from, from.AddDate(0, 0, 1)})
		}
	}
	return periods
}

func relativePeriod(p map[string]string, now time.Time) period {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	sinceMonday := (int(now.Weekday()) + 6) % 7
	start, months, days := today, 0, 1
	switch p["unit"] {
	case "week", "周", "星期", "礼拜":
		start, days = today.AddDate(0, 0, -sinceMonday), 7
	case "month", "月":
		start, months, days = today.AddDate(0, 0, 1-now.Day()), 1, 0
	case "year", "年":
		start, months, days = today.AddDate(0, 0, 1-now.YearDay()), 12, 0
	}
	if count := number(p["recent"]); count > 0 {
		return period{today.AddDate(0, -count*months, -count*days), today.AddDate(0, 0, 1)}
	}
	back := cmp.Or(number(p["count"]), stepsBack(p["shift"]))
	from := start.AddDate(0, -back*months, -back*days)
	if p["weekday"] == "" {
		return period{from, from.AddDate(0, months, days)}
	}
	if weekday := position(weekdays, p["weekday"]); weekday > 0 { // the latest one before today
		from = today.AddDate(0, 0, -((sinceMonday-weekday+7)%7 + 1))
	} else {
		from = from.AddDate(0, 0, cmp.Or(number(p["weekday"]), 7)-1)
	}
	return period{from, from.AddDate(0, 0, 1)}
}

func stepsBack(shift string) int {
	switch shift {
	case "last", "yesterday", "last night", "上", "昨", "去":
		return 1
	case "day before yesterday", "上上", "前":
		return 2
	case "大前":
		return 3
	}
	return 0
}

// number reads digits, or a small number in words. It is 0 for anything else.
func number(text string) int {
	const hanDigits = "一 二 三 四 五 六 七 八 九"
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	if tens, ones, found := strings.Cut(text, "十"); found {
		return 10*max(position(hanDigits, tens), 1) + position(hanDigits, ones)
	}
	if n := position(countWords, text); n > 0 {
		return max(n-1, 1)
	}
	return position(hanDigits, strings.Replace(text, "两", "二", 1))
}

// position counts from 1, and is 0 for a word that is not in the list.
func position(list, word string) int { return slices.Index(strings.Fields(list), word) + 1 }
