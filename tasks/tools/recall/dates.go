package recall

import (
	"strings"
	"time"

	"golang.org/x/text/width"

	"reins/internal/toolcall"
	"reins/memory/history"
	"reins/tasks/tools"
)

const minuteLayout = "2006-01-02 15:04"

// moment is a date as it was written, which lasts from a second to a year.
type moment struct{ start, end time.Time }

// last is the final instant of the moment, or fallback if none was written.
func (m moment) last(fallback time.Time) time.Time {
	if m.end.IsZero() {
		return fallback
	}
	return m.end.Add(-time.Millisecond)
}

// readMoment gives the zero moment for an empty text.
func readMoment(argument, written string, now time.Time) (moment, error) {
	if strings.TrimSpace(written) == "" {
		return moment{}, nil
	}
	start, end, err := history.ParsePeriod(written, now)
	if err != nil {
		return moment{}, tools.Fail(toolcall.BadArguments, "%s is %q; write it as %s or %s", argument, written, now.Format(time.DateOnly), now.Format(minuteLayout))
	}
	return moment{start, end}, nil
}

// readDue is for a date that may lie ahead. Without its year, next week's would be read as last year's.
func readDue(argument, written string, now time.Time) (moment, error) {
	m, err := readMoment(argument, written, now)
	if !m.start.IsZero() && m.start.Before(now.AddDate(0, -1, 0)) && !strings.Contains(width.Fold.String(written), m.start.Format("2006")) {
		return moment{}, tools.Fail(toolcall.BadArguments, "%s is %q; write it with its year, as %s", argument, written, now.Format(time.DateOnly))
	}
	return m, err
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
