package configs

import (
	"math"
	"strings"
	"time"

	"golang.org/x/text/width"
)

// Memory says how long talk is kept, and when the bot reflects on it.
type Memory struct {
	KeepDays, TrailDays int           // 0: for ever
	ReflectAt, ReportAt time.Duration // since midnight
	ReflectionTokens    int64         // a night
}

func readMemory(t table) Memory {
	clock := func(name, fallback string) time.Duration {
		at, ok := timeOfDay(t.text(name, fallback))
		if !ok {
			t.refuse(name, "must be a time of day, such as %q", fallback)
		}
		return at
	}
	return Memory{
		KeepDays:  int(t.positive("keep_days", 0, 100_000)),
		TrailDays: int(t.positive("trail_days", 90, 100_000)),
		ReflectAt: clock("reflect_at", "03:00"), ReportAt: clock("report_at", "08:00"),
		ReflectionTokens: t.positive("reflection_tokens", 200_000, math.MaxInt64),
	}
}

func timeOfDay(typed string) (time.Duration, bool) {
	typed = strings.Replace(strings.TrimSpace(width.Fold.String(typed)), "24:00", "0", 1)
	for _, layout := range []string{"15:04", "15"} {
		if at, err := time.Parse(layout, typed); err == nil {
			return time.Duration(at.Hour())*time.Hour + time.Duration(at.Minute())*time.Minute, true
		}
	}
	return 0, false
}
