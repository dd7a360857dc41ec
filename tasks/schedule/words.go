package schedule

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"reins/configs"
	"reins/gates/verify"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
)

const (
	stamp = "2006-01-02 15:04"

	shownToTask  = 5
	longestLabel = 60
)

// moment words when a schedule is due, as in "Oct 14 (Wed) 19:30".
func (k *Keeper) moment(p *configs.Phrases, s Schedule) string {
	at, layout := s.due(), p.DayLayout
	if at.Year() != time.Now().In(at.Location()).Year() {
		layout = p.DayAndYearLayout
	}
	weekday := strings.Fields(p.Weekdays)[at.Weekday()]
	if _, workdays := s.Rule.cronLine(); workdays && isWeekend(at) {
		weekday += p.MakeUpDay
	}
	return fmt.Sprintf(p.Moment, at.Format(layout), weekday, at.Format("15:04"))
}

func zoneWords(p *configs.Phrases, s Schedule) string {
	switch {
	case isBeijingTime(s.Zone):
		return p.BeijingTime
	case strings.Contains(s.Zone, "/") && !strings.HasPrefix(s.Zone, "Etc/"):
		return fmt.Sprintf(p.ZoneTime, strings.ReplaceAll(path.Base(s.Zone), "_", " "))
	}
	return strings.TrimSuffix(s.due().Format("UTC-07:00"), "+00:00")
}

// words puts the common rules into words, and shows any other as it is.
func (r Rule) words(p *configs.Phrases) string {
	if span, ok := r.span(); ok {
		return fmt.Sprintf(p.EverySpan, p.Span(span))
	}
	line, workdays := r.cronLine()
	times := fmt.Sprintf(p.ByCron, line)
	var minute, hour int
	var date, weekday string
	if _, err := fmt.Sscanf(line, "%d %d %s * %s", &minute, &hour, &date, &weekday); err == nil {
		clock := fmt.Sprintf("%02d:%02d", hour, minute)
		_, notOneDate := strconv.Atoi(date)
		oneDay, notOneDay := strconv.Atoi(weekday)
		switch {
		case workdays && date+weekday == "**":
			times = clock
		case date+weekday == "**":
			times = fmt.Sprintf(p.EveryDay, clock)
		case date == "*" && (weekday == "1-5" || weekday == "mon-fri"):
			times = fmt.Sprintf(p.EveryWeekday, clock)
		case date == "*" && notOneDay == nil:
			times = fmt.Sprintf(p.EveryWeek, strings.Fields(p.Weekdays)[oneDay%7], clock)
		case weekday == "*" && notOneDate == nil:
			times = fmt.Sprintf(p.EveryMonth, date, clock)
		}
	}
	if workdays {
		return fmt.Sprintf(p.EveryWorkday, times)
	}
	return times
}

// confirmation is made from the stored row alone.
func (k *Keeper) confirmation(p *configs.Phrases, s Schedule) string {
	if s.runsOnce() {
		return fmt.Sprintf(p.SetOnce, k.moment(p, s), zoneWords(p, s), s.ID) + pausedNote(p, s)
	}
	text := fmt.Sprintf(p.SetRepeating, s.ID, s.Rule.words(p), zoneWords(p, s), k.moment(p, s)) + pausedNote(p, s)
	if s.Kind == Watch {
		text = fmt.Sprintf(p.SetWatch, literal.Span(s.Source)) + p.Space + text
	}
	if _, workdays := s.Rule.cronLine(); workdays {
		for _, at := range []time.Time{s.due(), s.due().AddDate(0, 1, 0)} {
			if !k.calendar().covers(at) {
				return text + p.Space + fmt.Sprintf(p.NoCalendar, at.Year())
			}
		}
	}
	return text
}

func pausedNote(p *configs.Phrases, s Schedule) string {
	if s.State == Active {
		return ""
	}
	return p.Space + fmt.Sprintf(p.PausedSchedule, s.ID)
}

// label says what a schedule is for. A job's text is the model's and has had no verdict, so its maker's request stands in.
func (s Schedule) label() string {
	request, _, _ := strings.Cut(s.Given, "\n")
	if s.Kind == Reminder || strings.Contains(request, s.Text) {
		request = ""
	}
	return cmp.Or(request, s.Text)
}

// Times says when a schedule runs, as Markdown.
func (k *Keeper) Times(p *configs.Phrases, s Schedule) string {
	switch {
	case s.Kind == Webhook:
		return literal.Span("/hooks/" + s.Source)
	case s.runsOnce():
		return k.moment(p, s) + " " + zoneWords(p, s)
	case s.State != Active:
		return s.Rule.words(p) + " " + zoneWords(p, s)
	}
	return s.Rule.words(p) + " " + zoneWords(p, s) + p.Apart + fmt.Sprintf(p.NextRun, k.moment(p, s))
}

// Line is a schedule in brief, for a list in a chat.
func (k *Keeper) Line(tx *store.Tx, p *configs.Phrases, s Schedule) (string, error) {
	parts := []string{fmt.Sprint(s.ID, " ", p.ScheduleKinds[string(s.Kind)], p.Colon, literal.Span(clip.Line(s.label(), longestLabel)), "\n  ", k.Times(p, s))}
	if s.State != Active {
		parts = append(parts, p.SchedulePaused)
	}
	last, err := LastRun(tx, s)
	if note := p.LastRuns[string(last)]; note != "" {
		parts = append(parts, note)
	}
	return strings.Join(parts, p.Apart), err
}

// facts is a schedule's times, in the forms that the model and the verifier both read.
func (s Schedule) facts() string {
	facts := strings.TrimSpace(string(s.Kind) + " " + s.Source)
	if s.Rule != "" {
		facts += ", repeats " + string(s.Rule)
	}
	if s.State != Active {
		return facts + ", paused"
	} else if s.Kind == Webhook {
		return facts
	}
	return facts + ", due " + s.due().Format("Monday "+stamp) + " (" + s.Zone + ")"
}

// Stored is for worker.Worker: the asker's next few schedules in this chat.
func (k *Keeper) Stored(tx *store.Tx, t tasks.Task) (stored []verify.Stored, _ error) {
	if t.Kind != tasks.Answer || t.Sender == "" {
		return nil, nil
	}
	own, err := Soonest(tx, t.Chat, t.Sender, shownToTask+1)
	for i, s := range own {
		if s.Task == t.ID { // a task that is resumed has it in its own log
			continue
		}
		item := verify.Stored{ID: strconv.FormatInt(s.ID, 10), Effect: toolcall.Schedule, Text: s.facts() + ": " + clip.Line(s.label(), longestLabel)}
		if i == shownToTask {
			item.ID, item.Text = "list", "there are more, which list_schedules shows"
		}
		stored = append(stored, item)
	}
	return stored, err
}
