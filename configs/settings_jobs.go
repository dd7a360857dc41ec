package configs

import (
	"slices"
	"strings"
	"time"

	"golang.org/x/text/width"
)

const (
	shortestWebhookSecret = 16
	longestHoliday        = 31 * 24 * time.Hour
)

// Schedules is what bounds reminders and jobs, and the owner's part of the calendar.
type Schedules struct {
	MemberLimit int
	// Holidays and Workdays hold dates such as 2028-01-01. They outrank the official calendar.
	Holidays, Workdays []string
}

func readSchedules(t table) Schedules {
	s := Schedules{MemberLimit: t.count("member_limit", 20), Holidays: readDates(t, "holidays"), Workdays: readDates(t, "workdays")}
	if i := slices.IndexFunc(s.Workdays, func(day string) bool { return slices.Contains(s.Holidays, day) }); i >= 0 {
		t.refuse("workdays", "%s is among the holidays too", s.Workdays[i])
	}
	return s
}

func readDates(t table, name string) (dates []string) {
	for i, entry := range t.list(name) {
		first, last, isRange := strings.Cut(strings.NewReplacer("/", "-", "~", "..", " ", "").Replace(width.Fold.String(entry)), "..")
		if !isRange {
			last = first
		}
		day, err := time.Parse("2006-1-2", first)
		end, endErr := time.Parse("2006-1-2", last)
		if err != nil || endErr != nil || end.Before(day) || end.Sub(day) > longestHoliday {
			t.refuse(name, `entry %d must be a date such as "2028-01-01", or up to a month of them, as in "2028-10-01..2028-10-07"`, i+1)
			continue
		}
		for ; !day.After(end); day = day.AddDate(0, 0, 1) {
			dates = append(dates, day.Format(time.DateOnly))
		}
	}
	return dates
}

// Webhook is a job that a request from outside starts.
type Webhook struct {
	Name, Secret string
	Chat         string // as the owner wrote it
	Text         string // the job
	PerMinute    int
}

func readWebhooks(r *reader, needed bool) []Webhook {
	var names []string
	return readEach(r, "webhooks", needed, func(t table) Webhook {
		w := Webhook{
			Name: strings.ToLower(t.text("name", "")), Secret: t.text("secret", ""), Chat: t.text("chat", ""), Text: t.text("text", ""),
			PerMinute: t.count("per_minute", 30),
		}
		if !consistsOf(strings.ToUpper(w.Name), capitals+digits+"-_") {
			t.refuse("name", `needs a name of letters, digits, "-" and "_"; it becomes the path /hooks/NAME`)
		} else if slices.Contains(names, w.Name) {
			t.refuse("name", "an earlier webhook has this name")
		}
		if names = append(names, w.Name); len(w.Secret) < shortestWebhookSecret {
			t.refuse("secret", "needs at least %d characters; `openssl rand -hex 16` makes one", shortestWebhookSecret)
		}
		if w.Chat == "" {
			t.refuse("chat", `needs the chat that gets the result, such as "slack:C012AB3CD" or "owner"`)
		}
		if w.Text == "" {
			t.refuse("text", `needs the job, such as "Say in two lines what this alert means"`)
		}
		return w
	})
}
