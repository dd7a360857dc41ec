package quantity

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxTimeBytes is how much of a text is searched for times.
const maxTimeBytes = 2000

const halfDay = 12 * 60

// lateNight may be counted to the night before.
const lateNight = 4 * time.Hour

type clock struct {
	minutes    int  // since midnight
	eitherHalf bool // "at 8"
	isExact    bool // it cannot be anything but a time, as 三点 can
}

type date struct{ month, day int } // month is 0 if it was not given

// Times are the times of day, dates and weekdays that a text names.
type Times struct {
	clocks   []clock
	dates    []date
	weekdays []int
	onlyUTC  bool // so the reader's own clock and date may differ
}

// IsEmpty reports whether there is nothing to compare.
func (t Times) IsEmpty() bool { return len(t.clocks)+len(t.dates)+len(t.weekdays) == 0 }

// Said reads when a sentence says that something will happen. It is empty if
// that depends on another time or another zone.
func Said(sentence string) Times {
	sentence = sentence[:min(len(sentence), maxTimeBytes)]
	if patterns().relative.MatchString(sentence) {
		return Times{}
	}
	return inWords(patterns().tail.ReplaceAllString(sentence, ""))
}

// Stored reads the times in a call's arguments and result: stamps, cron lines and words.
func Stored(text string) Times {
	text = text[:min(len(text), maxTimeBytes)]
	p := patterns()
	t := inWords(p.cron.ReplaceAllString(p.stamp.ReplaceAllString(text, " "), " "))
	stamps := p.stamp.FindAllStringSubmatch(text, -1)
	t.onlyUTC = len(stamps) > 0 && !slices.ContainsFunc(stamps, func(m []string) bool { return m[4] == "" })
	for _, m := range stamps {
		t.clocks = append(t.clocks, clock{minutes: numeral(m[2])*60 + numeral(m[3])})
		at, err := time.Parse("2006-01-02 15", m[1]+" "+m[2])
		if err != nil {
			continue
		}
		for _, day := range []time.Time{at, at.Add(-lateNight)} {
			t.dates, t.weekdays = append(t.dates, date{int(day.Month()), day.Day()}), append(t.weekdays, int(day.Weekday()))
		}
	}
	if len(stamps) == 0 { // the words may be the reminder's own text
		t.dates, t.weekdays = nil, nil
	}
	lines := p.cron.FindAllStringSubmatch(text, -1)
	for _, m := range lines {
		t.clocks = append(t.clocks, clock{minutes: numeral(m[2])*60 + numeral(m[1])})
		t.dates, t.weekdays = nil, nil // a stamp beside it is only the next run
		if weekday, err := strconv.Atoi(m[4]); err == nil {
			t.weekdays = []int{weekday % 7}
		}
	}
	if len(stamps)+len(lines) == 0 {
		return Times{}
	}
	return t
}

// AreAmong reports whether the exact times and full dates that were said can
// come from the texts. It is true if the texts have none, or are too long to tell.
func (t Times) AreAmong(texts []string) bool {
	t.clocks = slices.DeleteFunc(slices.Clone(t.clocks), func(c clock) bool { return !c.isExact })
	t.dates = slices.DeleteFunc(slices.Clone(t.dates), func(d date) bool { return d.month == 0 })
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	if len(t.clocks)+len(t.dates) == 0 || size > maxTimeBytes {
		return true
	}
	all := strings.Join(texts, "\n")
	if patterns().shifting.MatchString(all) {
		return true
	}
	named := inWords(all)
	// A time or date in some form that is not read here still shows its number.
	mayBeShown := func(numbers ...int) bool {
		return slices.ContainsFunc(slices.Collect(Figures(patterns().anyClock.ReplaceAllString(all, " "))), func(f Figure) bool {
			return slices.Contains(numbers, int(f.Value))
		})
	}
	return (overlap(t.clocks, named.clocks, clock.equals) || mayBeShown(t.clocks[0].minutes/60, t.clocks[0].minutes/60%12)) &&
		(overlap(t.dates, named.dates, date.equals) || mayBeShown(t.dates[0].day))
}

// Fits reports whether what was said can be what was stored.
func (t Times) Fits(stored Times) bool {
	isShifted := stored.onlyUTC && !overlap(t.clocks, stored.clocks, clock.equals)
	if isShifted { // in some zone it fits, unless am and pm were mixed up
		return overlap(t.clocks, stored.clocks, func(a, b clock) bool {
			return (a.minutes-b.minutes)%30 == 0 && (a.minutes-b.minutes)%halfDay != 0
		})
	}
	return overlap(t.clocks, stored.clocks, clock.equals) && (stored.onlyUTC && len(t.clocks) == 0 ||
		overlap(t.dates, stored.dates, date.equals) && overlap(t.weekdays, stored.weekdays, func(a, b int) bool { return a == b }))
}

func (c clock) equals(d clock) bool {
	return c.minutes == d.minutes || (c.eitherHalf || d.eitherHalf) && (c.minutes-d.minutes)%halfDay == 0
}

func (d date) equals(e date) bool {
	return d.day == e.day && (d.month == e.month || d.month*e.month == 0)
}

// overlap is also true if either side has nothing to say.
func overlap[T any](as, bs []T, equal func(T, T) bool) bool {
	return len(as) == 0 || len(bs) == 0 || slices.ContainsFunc(as, func(a T) bool {
		return slices.ContainsFunc(bs, func(b T) bool { return equal(a, b) })
	})
}

func inWords(text string) (t Times) {
	p := patterns()
	text = take(text, p.dates, func(part func(string) string) {
		month := numeral(part("month"))
		if name := part("month"); name != "" && isLetter(name[0]) {
			month = strings.Index(englishMonths, name)/len("jan|") + 1
		}
		t.dates = append(t.dates, date{month, numeral(part("day"))})
	})
	text = p.weekday.ReplaceAllStringFunc(text, func(name string) string {
		m := p.weekday.FindStringSubmatch(name)
		t.weekdays = append(t.weekdays, max(strings.Index(englishWeekdays, m[1])/len("sun|"), strings.Index(chineseWeekdays, m[2])/len("日")))
		return " "
	})
	take(text, p.clocks, func(part func(string) string) {
		if c, ok := clockOf(part("half"), part("hour"), part("minute")); ok {
			t.clocks = append(t.clocks, c)
		}
	})
	return t
}

func clockOf(half, hours, minutes string) (c clock, ok bool) {
	hour := numeral(hours)
	minute, isNamed := map[string]int{"半": 30, "一刻": 15, "三刻": 45}[minutes]
	if !isNamed {
		minute = numeral(minutes)
	}
	switch {
	case hour > 24 || minute > 59 || hours == "一" && minutes == "": // 一点 is also "a little"
		return c, false
	case half == "" || hour == 12 && len(half) > 1:
		c.eitherHalf = hour <= 12
	case slices.Contains(strings.Split(afternoonWords, "|"), half):
		hour = hour%12 + 12
	default:
		hour %= 12
	}
	c.isExact = half != "" || len(minutes) == 2
	c.minutes = hour%24*60 + minute
	return c, true
}

// take hands each match of the patterns to use, and returns the text without them.
func take(text string, patterns []*regexp.Regexp, use func(part func(name string) string)) string {
	for _, pattern := range patterns {
		for _, m := range pattern.FindAllStringSubmatch(text, -1) {
			use(func(name string) string {
				if i := pattern.SubexpIndex(name); i >= 0 {
					return m[i]
				}
				return ""
			})
			text = strings.Replace(text, m[0], " ", 1)
		}
	}
	return text
}
