package schedule

import (
	"slices"
	"strings"
	"time"

	holidays "github.com/6tail/lunar-go/HolidayUtil"

	"reins/configs"
)

// calendar is China's official one, under the owner's additions. A year that
// neither has goes by Monday to Friday.
type calendar configs.Schedules

func (c calendar) isWorkday(day time.Time) bool {
	date := day.Format(time.DateOnly)
	if works := slices.Contains(c.Workdays, date); works || slices.Contains(c.Holidays, date) {
		return works
	}
	if official := holidays.GetHoliday(date); official != nil {
		return official.IsWork()
	}
	return !isWeekend(day)
}

// covers asks the library for National Day, since a year's notice may also name a day or two of its neighbours.
func (c calendar) covers(day time.Time) bool {
	inYear := func(date string) bool { return strings.HasPrefix(date, day.Format("2006-")) }
	return holidays.GetHolidayByYmd(day.Year(), 10, 1) != nil || slices.ContainsFunc(c.Holidays, inYear)
}

func isWeekend(day time.Time) bool {
	return day.Weekday() == time.Saturday || day.Weekday() == time.Sunday
}
