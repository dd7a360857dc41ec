package history

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/itlightning/dateparse"
	"golang.org/x/text/unicode/norm"

	"reins/internal/clip"
	"reins/internal/lazy"
	"reins/memory/search"
)

var (
	unixTime  = lazy.Regexp(`^(\d{9,10})(?:\.(\d+))?$`)
	hanClock  = lazy.Regexp(`([上下])午 ?([\d:]+)`)
	clockTime = lazy.Regexp(`\d{1,2}:\d\d(:\d\d)?`)
	errNoTime = errors.New("is not a time; write it like 2026-09-17 14:30 or 2026-09-17T14:30:00+08:00")
)

// ParseTime reads a time in the usual spellings. One without a zone is in zone.
// One that could mean two moments is refused.
func ParseTime(text string, zone *time.Location) (time.Time, error) {
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		at, err = parseLoosely(strings.ToUpper(strings.TrimSpace(norm.NFKC.String(clip.First(text, 100)))), zone)
	}
	if err == nil && (at.Unix() <= 0 || at.Year() > 2100) {
		err = errors.New("needs a year from 1970 to 2100")
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("%q %w", clip.Line(text, 60), err)
	}
	return at, nil
}

// ParsePeriod reads a date as the period that it lasts, from a second to a year:
// what ParseTime and search.Period read, "now", or a time of today.
func ParsePeriod(typed string, now time.Time) (from, to time.Time, err error) {
	text := strings.Join(strings.Fields(norm.NFKC.String(typed)), " ")
	if strings.EqualFold(text, "now") {
		return now, now.Add(time.Second), nil
	}
	if from, to, ok := search.Period(text, now); ok {
		return from, to, nil
	}
	clock := clockTime().FindStringSubmatch(text)
	if clock != nil && clock[0] == text {
		text = now.Format(time.DateOnly+" ") + text
	}
	from, err = ParseTime(strings.Replace(text, " 24:00", " 23:59", 1), now.Location()) // as the end of a day
	switch {
	case err != nil:
		return from, from, err
	case clock == nil && from.Format(time.TimeOnly) == "00:00:00":
		return from, from.AddDate(0, 0, 1), nil
	case clock != nil && clock[1] == "":
		return from, from.Add(time.Minute), nil
	}
	return from, from.Add(time.Second), nil
}

func parseLoosely(text string, zone *time.Location) (time.Time, error) {
	if match := unixTime().FindStringSubmatch(text); match != nil {
		millis, err := strconv.ParseInt(match[1]+(match[2] + "000")[:3], 10, 64)
		return time.UnixMilli(millis), err
	}
	if strings.ContainsAny(text, "年午") {
		text = hanClock().ReplaceAllString(text, " $2 ${1}午")
		text = strings.NewReplacer("年", "/", "月", "/", "日", " ", "号", " ", "上午", "AM", "下午", "PM").Replace(strings.ReplaceAll(text, "月 ", "月"))
		text = strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "/ ", "/")
	}
	at, err := dateparse.ParseIn(text, zone, dateparse.PreferMonthFirst(true))
	other, otherErr := dateparse.ParseIn(text, zone, dateparse.PreferMonthFirst(false))
	switch {
	case err != nil && otherErr != nil:
		return at, errNoTime
	case err != nil:
		at = other
	case otherErr == nil && !at.Equal(other):
		return at, errors.New("could have its day or its month first; begin with the year")
	}
	// Go takes an abbreviation that it does not know for UTC.
	if name, offset := at.Zone(); offset == 0 && at.Location() != zone && name != "" && name != "UTC" && name != "GMT" {
		return at, fmt.Errorf("has the zone %s, which is not one fixed offset; write one like +08:00", name)
	}
	return at, nil
}
