package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"

	"reins/internal/clip"
	"reins/memory/history"
)

const (
	longestWhen  = 200
	shortestSpan = time.Minute
	longestSpan  = 100 * 365 * day
	// justMissed lets through a time that passed while the model was writing it.
	justMissed = 2 * time.Minute
)

var errForm = errors.New(`write it like "2027-01-05 08:00", "in 20m", "every 2h", "workdays 09:00" or "30 9 * * 1-5", and add a zone like America/New_York if need be`)

// timing is a `when` that has been understood.
type timing struct {
	rule  Rule
	first time.Time // in the schedule's zone
}

type whenPatterns struct{ spanPart, days, clock, nearDay, hasClock *regexp.Regexp }

var patterns = sync.OnceValue(func() whenPatterns {
	return whenPatterns{
		spanPart: regexp.MustCompile(`^(\d+(?:\.\d+)?|an?\b|半)? ?个?(weeks?|days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|[wdhms]|周|星期|天|小时|分钟|分|秒钟?)(?:,? and |,? )?`),
		days:     regexp.MustCompile(`(?:every |each |on |每个?)?(work(?:ing)? ?days?|business days?|工作日|weekdays?|daily|\bday\b|每天)[:,]?`),
		clock:    regexp.MustCompile(`^(?:at )?(早上?|上午|下午|晚上?)? ?(\d{1,2})(?::(\d\d)(?::00)?| ?点 ?(?:(\d{1,2}) ?分?|(半))?| ?([ap]m))(?: ?([ap]m))?$`),
		nearDay:  regexp.MustCompile(`^(today|tomorrow|今天|明天|后天)? ?(.*)$`),
		hasClock: regexp.MustCompile(`\d:\d\d|\d ?[ap]m\b|\dt\d{4}|^\d{10}$`),
	}
})

// reader reads a `when`.
type reader struct {
	calendar
	now     time.Time // in the zone that holds unless another is named
	chinese bool      // working days are China's, whatever the zone
}

func (r reader) read(when string) (t timing, err error) {
	text, zone, err := cutZone(strings.Join(strings.Fields(norm.NFKC.String(clip.First(when, longestWhen))), " "), r.now.Location())
	if err != nil {
		return t, err
	}
	r.now, text = r.now.In(zone), strings.ToLower(strings.Trim(text, "`\"' "))
	switch t.rule, err = r.rule(text); {
	case err != nil:
	case t.rule != "":
		t.first, err = t.rule.next(r.calendar, r.now, r.now)
	default:
		if t.first, err = r.moment(text); err == nil && r.now.Sub(t.first) > justMissed {
			err = fmt.Errorf("that has passed; it is now %s", r.now.Format("Monday 2006-01-02 15:04 -07:00"))
		}
	}
	return t, err
}

// rule is empty if text names one moment.
func (r reader) rule(text string) (Rule, error) {
	for _, lead := range []string{"every ", "@every ", "每隔", "每"} {
		if rest, found := strings.CutPrefix(text, lead); found {
			if span, ok := readSpan(rest); ok && span < shortestSpan {
				return "", errors.New("it may repeat once a minute at most")
			} else if ok {
				return Rule(every + spanText(span)), nil
			}
		}
	}
	if match := patterns().days.FindStringSubmatch(text); match != nil {
		if _, isDelay := readDelay(text); !isDelay {
			return r.onDays(match[1], strings.TrimSpace(strings.Replace(text, match[0], " ", 1)))
		}
	}
	text = strings.TrimLeft(strings.TrimPrefix(text, "cron"), ": ")
	if fields := strings.Fields(text); len(fields) == 5 && !strings.Contains(text, ":") && !strings.ContainsFunc(fields[0]+fields[1], isNotCron) {
		return Rule(text), nil
	} else if len(fields) > 5 && strings.Contains(text, "*") {
		return "", errors.New("a cron line has five fields: minute, hour, day, month and weekday")
	}
	return map[string]Rule{"@hourly": "0 * * * *", "hourly": "0 * * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *"}[text], nil
}

func isNotCron(r rune) bool { return !strings.ContainsRune("0123456789*/,-", r) }

// onDays reads what stands beside a word such as "workdays": a time of day, or a cron line.
func (r reader) onDays(days, rest string) (Rule, error) {
	fields := strings.Fields(rest)
	if clock, ok := readClock(rest); ok {
		fields = strings.Fields(fmt.Sprintf("%d %d * * *", clock%time.Hour/time.Minute, clock/time.Hour))
	}
	if len(fields) != 4 && len(fields) != 5 || strings.ContainsFunc(fields[0]+fields[1], isNotCron) {
		return "", errForm
	}
	line, weekdays := strings.Join(fields[:4], " "), strings.Join(fields[4:], "")
	switch official := days == "工作日" || r.chinese || isBeijingTime(r.now.Location().String()); {
	case days == "daily" || days == "day" || days == "每天":
		return Rule(line + " " + cmp.Or(weekdays, "*")), nil
	case strings.HasPrefix(days, "week") || !official:
		return Rule(line + " 1-5"), nil
	case weekdays == "1-5" || weekdays == "mon-fri": // which would lose the make-up days
		weekdays = ""
	}
	return Rule(onWorkdays + line + " " + cmp.Or(weekdays, "*")), nil
}

func (r reader) moment(text string) (time.Time, error) {
	zone := r.now.Location()
	if delay, ok := readDelay(text); ok {
		return r.now.Add(delay), nil
	}
	near := patterns().nearDay.FindStringSubmatch(text)
	if clock, ok := readClock(near[2]); ok {
		ahead := map[string]time.Duration{"tomorrow": day, "明天": day, "后天": 2 * day}[near[1]]
		face := faceOf(r.now).Truncate(day).Add(ahead + clock)
		if near[1] == "" && r.now.Sub(firstAt(face, zone)) > justMissed {
			face = face.Add(day)
		}
		return firstAt(face, zone), nil
	}
	const odd = 1 // an offset that nobody writes, which tells a time that came without one
	at, err := history.ParseTime(strings.ToUpper(text), time.FixedZone("", odd))
	if err != nil || !patterns().hasClock.MatchString(text) {
		return at, errForm
	}
	if _, offset := at.Zone(); offset == odd {
		return firstAt(faceOf(at), zone), nil
	}
	return at.In(zoneFor(at, zone)), nil
}

// readClock reads a time of day, as the time since midnight.
func readClock(text string) (time.Duration, bool) {
	m := patterns().clock.FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	hour, _ := strconv.Atoi(m[2])
	minute, _ := strconv.Atoi(m[3] + m[4] + strings.Replace(m[5], "半", "30", 1)) // none is 0
	switch half := m[1] + m[6] + m[7]; {
	case hour == 12 && strings.HasPrefix(half, "晚"): // the midnight that ends the day, or the one that begins it
		return 0, false
	case hour == 12 && half == "am":
		hour = 0
	case hour < 12 && (half == "pm" || half == "下午" || strings.HasPrefix(half, "晚")):
		hour += 12
	}
	return time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute, hour < 24 && minute < 60
}

func readDelay(text string) (time.Duration, bool) {
	for _, lead := range []string{"in ", "after ", "now", "+"} {
		text = strings.TrimSpace(strings.TrimPrefix(text, lead))
	}
	for _, tail := range []string{"from now", "later", "以后", "之后", "后"} {
		text = strings.TrimSuffix(text, tail)
	}
	if !strings.ContainsAny(text, "0123456789半") && !strings.HasPrefix(text, "a") { // a bare "day" is no delay
		return 0, false
	}
	return readSpan(text)
}

// readSpan reads "1h30m", "2 days" or "半小时".
func readSpan(text string) (time.Duration, bool) {
	units := map[rune]time.Duration{
		'w': 7 * day, '周': 7 * day, '星': 7 * day, 'd': day, '天': day, 'h': time.Hour, '小': time.Hour, 'm': time.Minute, '分': time.Minute, 's': time.Second, '秒': time.Second,
	}
	var total float64
	for text = strings.TrimSpace(text); text != ""; {
		part := patterns().spanPart.FindStringSubmatch(text)
		if part == nil || part[1] == "" && (total > 0 || len(part[2]) == 1) { // or "10ms" would be a minute and a second
			return 0, false
		}
		count, err := strconv.ParseFloat(strings.Replace(part[1], "半", "0.5", 1), 64)
		if err != nil {
			count = 1
		}
		total, text = total+count*float64(units[[]rune(part[2])[0]]), text[len(part[0]):]
	}
	return time.Duration(total).Round(time.Second), total > 0 && total < float64(longestSpan)
}

// spanText is a span without its zero parts.
func spanText(span time.Duration) string {
	return strings.Replace(strings.Replace(span.String(), "m0s", "m", 1), "h0m", "h", 1)
}
