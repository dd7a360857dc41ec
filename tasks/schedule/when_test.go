package schedule

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"reins/internal/standin"
)

func in(t interface{ Fatal(...any) }, zone, clock string) time.Time {
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	at, err := time.ParseInLocation(stamp, clock, location)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func TestTheWaysOfWritingATime(t *testing.T) {
	r := reader{now: in(t, "Asia/Shanghai", "2026-10-09 21:00")} // a Friday
	for want, spellings := range map[string][]string{
		"|2026-10-14 19:30 Asia/Shanghai": {"2026-10-14T19:30:00+08:00", "2026-10-14T11:30:00Z", "2026-10-14 19:30", "2026-10-14t19:30", "2026-10-14T19:30:00", " ２０２６－１０－１４　１９：３０ ",
			"2026/10/14 7:30 pm", "2026年10月14日 19:30", "2026-10-14 19:30 北京时间", "2026-10-14T19:30:00+08:00[Asia/Shanghai]", "2026-10-14T19:30+08:00", "Wednesday 2026-10-14 19:30 +08:00"},
		"|2026-10-14 19:30 America/New_York":                {"2026-10-14 19:30 America/New_York", "2026-10-14T19:30:00-04:00 America/New_York", "2026-10-14 19:30 (America/New_York)"},
		"|2026-10-14 19:30 Etc/GMT+4":                       {"2026-10-14T19:30:00-04:00"},
		"|2027-03-14 03:00 America/New_York":                {"2027-03-14 02:30 America/New_York"},
		"|2026-10-09 22:30 Asia/Shanghai":                   {"in 90m", "+1h30m", "1.5 hours", "In 1 hour and 30 minutes", "90分钟后", "22:30", "10:30pm", "today 22:30", "晚上10点半"},
		"|2026-10-10 21:00 Asia/Shanghai":                   {"in 1 day", "in a day", "24h", "1天后", "tomorrow 21:00", "tomorrow at 9pm", "明天晚上9点"},
		"|2026-10-10 08:00 Asia/Shanghai":                   {"8:00", "8am"},
		"every 2h|2026-10-09 23:00 Asia/Shanghai":           {"every 2h", "@every 120m", "Every 2 hours", "每2小时", "每隔2个小时"},
		"every 1h|2026-10-09 22:00 Asia/Shanghai":           {"every hour", "每小时"},
		"0 9 * * *|2026-10-10 09:00 Asia/Shanghai":          {"0 9 * * *", "`0  9 * * *`", "cron: 0 9 * * *", "daily 09:00", "every day at 9am", "每天 9 点", "每天早上9点", "09:00 daily"},
		"0 9 * * 1-5|2026-10-12 09:00 Asia/Shanghai":        {"0 9 * * 1-5", "weekdays 9:00", "every weekday at 09:00"},
		"0 9 * * mon/2|2026-10-11 09:00 Asia/Shanghai":      {"0 9 * * MON/2"},
		"0 9 13 * 1|2026-10-12 09:00 Asia/Shanghai":         {"0 9 13 * 1"},
		"workdays 0 9 * * *|2026-10-10 09:00 Asia/Shanghai": {"workdays 09:00", "工作日 9:00", "每个工作日早9点", "0 9 * * workdays", "workdays 0 9 * * 1-5", "Working days at 9am"},
		"30 9 * * 1-5|2026-10-09 09:30 America/New_York":    {"30 9 * * 1-5 America/New_York", "CRON_TZ=America/New_York 30 9 * * 1-5", "workdays 9:30 America/New_York"},
	} {
		for _, when := range spellings {
			got, err := r.read(when)
			if text := fmt.Sprintf("%s|%s %s", got.rule, got.first.Format(stamp), got.first.Location()); text != want || err != nil {
				t.Errorf("%q is %s (%v), want %s", when, text, err, want)
			}
		}
	}
	for when, cause := range map[string]string{
		"": "write it like", "soon": "write it like", "2026-10-14": "write it like", "workdays": "write it like", "25:00": "write it like", "10ms": "write it like",
		"03/04/2027 09:00": "write it like", "2027-03-04 09:00 EST": "write it like", "in 9999999999999 days": "write it like", "@daily": "write it like",
		"2026-10-09 20:00": "has passed", "every 10s": "once a minute", "0 0 9 * * *": "five fields", "0 9 30 2 *": "never", "61 9 * * *": "61",
		"0 9 * * * America/Gotham": "no zone", "09:00 UTC+8": "no zone",
	} {
		if got, err := r.read(when); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gave %v and %v, want %q", when, got, err, cause)
		}
	}
}

func runsOf(t *testing.T, c calendar, rule Rule, from time.Time, count int) string {
	var runs []string
	for range count {
		next, err := rule.next(c, from, from)
		if err != nil {
			t.Fatal(err)
		}
		from, runs = next, append(runs, next.Format("01-02 15:04-07"))
	}
	return strings.Join(runs, " ")
}

func TestRunsAcrossChangesOfClocksAndHolidays(t *testing.T) {
	const york, shanghai = "America/New_York", "Asia/Shanghai"
	owners := calendar{Holidays: []string{"2099-01-01", "2026-10-10"}, Workdays: []string{"2099-01-03"}}
	for _, c := range []struct {
		calendar
		rule             Rule
		zone, from, want string
	}{
		{rule: "30 9 * * 1-5", zone: york, from: "2027-03-12 00:00", want: "03-12 09:30-05 03-15 09:30-04 03-16 09:30-04"},
		{rule: "30 2 * * *", zone: york, from: "2027-03-13 00:00", want: "03-13 02:30-05 03-14 03:00-04 03-15 02:30-04"},
		{rule: "30 1 * * *", zone: york, from: "2027-11-06 00:00", want: "11-06 01:30-04 11-07 01:30-04 11-08 01:30-05"},
		{rule: "0 0 * * *", zone: "America/Havana", from: "2027-03-12 12:00", want: "03-13 00:00-05 03-14 01:00-04 03-15 00:00-04"},
		{rule: "workdays 0 9 * * *", zone: shanghai, from: "2026-09-30 10:00", want: "10-08 09:00+08 10-09 09:00+08 10-10 09:00+08"},
		{owners, "workdays 0 9 * * *", shanghai, "2026-09-30 10:00", "10-08 09:00+08 10-09 09:00+08 10-12 09:00+08"},
		{rule: "workdays 0 9 * * *", zone: shanghai, from: "2098-12-31 10:00", want: "01-01 09:00+08 01-02 09:00+08 01-05 09:00+08"},
		{owners, "workdays 0 9 * * *", shanghai, "2098-12-31 10:00", "01-02 09:00+08 01-03 09:00+08 01-05 09:00+08"},
	} {
		if got := runsOf(t, c.calendar, c.rule, in(t, c.zone, c.from), 3); got != c.want {
			t.Errorf("%s from %s in %s: %s, want %s", c.rule, c.from, c.zone, got, c.want)
		}
	}
	if far := in(t, shanghai, "2099-06-01 00:00"); (calendar{}).covers(far) || !owners.covers(far) || !(calendar{}).covers(in(t, shanghai, "2027-06-01 00:00")) {
		t.Error("a year is covered only if the library or the owner has it")
	}
}

func TestADailyRuleRunsOnceOnEachDayInAnyZone(t *testing.T) {
	standin.Property(t, 40, func(t *rapid.T) {
		zone := rapid.SampledFrom([]string{"America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "America/Santiago", "Africa/Casablanca", "Pacific/Chatham"}).Draw(t, "zone")
		rule := Rule(fmt.Sprintf("%d %d * * *", rapid.IntRange(0, 59).Draw(t, "minute"), rapid.IntRange(0, 4).Draw(t, "hour")))
		at := in(t, zone, "2026-12-31 12:00")
		for day := 1; day <= 365; day++ {
			next, err := rule.next(calendar{}, at, at.Add(time.Duration(day%5)*20*time.Minute)) // as if it had been started a little late
			if at = next; err != nil || at.YearDay() != day {
				t.Fatalf("run %d is at %v (%v)", day, at, err)
			}
		}
	})
}

func TestAnyTextIsAFutureTimeOrAnError(t *testing.T) {
	r := reader{now: in(t, "Asia/Shanghai", "2026-10-09 21:00")}
	words := strings.Split("every|@every|in|workdays|每天|9:00|0|9|*|*/0|1-5|L|?|#|h|2h|半|点|pm|UTC|TZ=|a/b|2027-01-05|T|-|cron|明天| | | ", "|")
	standin.Property(t, 3000, func(t *rapid.T) {
		when := strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 0, 10).Draw(t, "when"), rapid.SampledFrom([]string{"", " "}).Draw(t, "gap"))
		if got, err := r.read(when); err == nil {
			if r.now.Sub(got.first) > justMissed || got.rule.words(english()) == "" {
				t.Fatalf("%q is %v", when, got)
			}
		}
	})
}

func FuzzWhen(f *testing.F) {
	for _, when := range []string{"2026-10-14T19:30:00+08:00[Asia/Shanghai]", "in 1 hour and 30 minutes", "明天晚上9点半", "每隔2个小时", "*/5 9-17 1,15 jan-mar mon", "workdays 09:00 America/New_York"} {
		f.Add(when)
	}
	f.Fuzz(func(t *testing.T, when string) {
		r := reader{now: in(t, "Asia/Shanghai", "2026-10-09 21:00")}
		got, err := r.read(when)
		if err != nil {
			return
		}
		if r.now.Sub(got.first) > justMissed || got.rule.words(english()) == "" {
			t.Fatalf("it is %v", got)
		}
		if got.rule == "" {
			return
		}
		if second, err := got.rule.next(r.calendar, got.first, got.first); err == nil && second.Sub(got.first) < shortestSpan {
			t.Fatalf("it runs at %v, and again at %v", got.first, second)
		}
	})
}
