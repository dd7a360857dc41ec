package recall

import (
	"strings"
	"time"

	"golang.org/x/text/width"

	"reins/internal/toolcall"
	"reins/tasks/tools"
)

const minuteLayout = "2006-01-02 15:04"

// moment is a date as it was written, which lasts a month, a day, a minute or a second.
type moment struct{ start, end time.Time }

// last is the final instant of the moment, or fallback if none was written.
func (m moment) last(fallback time.Time) time.Time {
	if m.end.IsZero() {
		return fallback
	}
	return m.end.Add(-time.Millisecond)
}

// readMoment takes only dates with the year first, which cannot be misread. An
// empty text gives the zero moment.
func readMoment(argument, written string, now time.Time) (moment, error) {
	text := strings.ToUpper(strings.Join(strings.Fields(width.Fold.String(written)), " "))
	switch text {
	case "":
		return moment{}, nil
	case "NOW":
		return moment{now, now.Add(time.Second)}, nil
	case "TODAY", "今天":
		text = now.Format(time.DateOnly)
	case "YESTERDAY", "昨天":
		text = now.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	if _, err := time.Parse("15:04", text); err == nil {
		text = now.Format(time.DateOnly+" ") + text
	}
	text = strings.NewReplacer("/", "-", "年", "-", "月", "-", "日", " ", "T", " ").Replace(text)
	text = strings.TrimSuffix(strings.Join(strings.Fields(text), " "), "-")
	text = strings.Replace(text, " 24:00", " 23:59", 1) // as the end of a day
	for _, form := range []struct {
		layout       string
		months, days int
		length       time.Duration
	}{
		{layout: "2006-1", months: 1},
		{layout: "2006-1-2", days: 1},
		{layout: "2006-1-2 15:04", length: time.Minute},
		{layout: "2006-1-2 15:04:05", length: time.Second},
	} {
		for _, offset := range []string{"", "Z07:00", " Z07:00"} {
			if start, err := time.ParseInLocation(form.layout+offset, text, now.Location()); err == nil {
				return moment{start, start.AddDate(0, form.months, form.days).Add(form.length)}, nil
			}
		}
	}
	return moment{}, tools.Fail(toolcall.BadArguments, "%s is %q; write it as %s or %s", argument, written, now.Format(time.DateOnly), now.Format(minuteLayout))
}

// readPeriod includes all of the last day or minute that was named.
func readPeriod(from, to string, now time.Time) (start, end time.Time, err error) {
	first, err := readMoment("from", from, now)
	if err != nil {
		return start, end, err
	}
	last, err := readMoment("to", to, now)
	if err == nil && !last.end.IsZero() && !first.start.Before(last.end) {
		err = tools.Fail(toolcall.BadArguments, "from is after to")
	}
	return first.start, last.end, err
}
