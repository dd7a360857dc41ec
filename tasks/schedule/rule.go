package schedule

import (
	"errors"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"
)

// Rule is how a schedule repeats: a cron line, the same after onWorkdays, or a
// span after every. It is empty for one that runs once.
type Rule string

const (
	onWorkdays = "workdays "
	every      = "every "

	day = 24 * time.Hour
	// horizon is how far ahead a run is looked for. It spans a leap day.
	horizon = 5 * 366 * day
)

var errNever = errors.New("it would never run")

func (r Rule) span() (time.Duration, bool) {
	text, found := strings.CutPrefix(string(r), every)
	span, err := time.ParseDuration(text)
	return span, found && err == nil && span > 0
}

func (r Rule) cronLine() (line string, workdays bool) {
	return strings.CutPrefix(string(r), onWorkdays)
}

// next is the first run after a moment, in that moment's zone. A span keeps in step with last.
func (r Rule) next(c calendar, last, after time.Time) (time.Time, error) {
	if span, ok := r.span(); ok {
		return last.Add((max(0, after.Sub(last))/span + 1) * span).In(after.Location()), nil
	}
	line, workdays := r.cronLine()
	times, err := cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.DowOrDom).Parse(line)
	if err != nil {
		return time.Time{}, err
	}
	// The library works on the clock's face, where no hour is skipped or repeated.
	for face := times.Next(faceOf(after)); !face.IsZero() && face.Sub(after) < horizon; face = times.Next(face) {
		if workdays && !c.isWorkday(face) {
			face = face.Truncate(day).Add(day - time.Second)
		} else if at := firstAt(face, after.Location()); at.After(after) {
			return at, nil
		}
	}
	return time.Time{}, errNever
}

// faceOf is what a clock shows at t, as a time in UTC.
func faceOf(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// firstAt is when a zone's clocks first show face, or jump over it.
func firstAt(face time.Time, zone *time.Location) time.Time {
	var at time.Time
	for _, near := range []time.Time{face.Add(-day), face.Add(day)} {
		_, offset := near.In(zone).Zone()
		if at = face.Add(-time.Duration(offset) * time.Second).In(zone); faceOf(at).Equal(face) {
			return at
		}
	}
	_, jump := at.ZoneBounds()
	return jump
}
