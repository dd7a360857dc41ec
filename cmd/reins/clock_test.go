package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"reins/internal/standin"
)

func TestAClockThatJumpsYearsAheadAndComesBackLosesNothing(t *testing.T) {
	var s *site
	onACalendar(t, planner(standin.Always("{}")), func(c calendar) {
		s = c.site
		c.editSettings("[judge]", "[memory]\nkeep_days = 365\n[limits]\nmember_tasks_per_hour = 2\n[judge]")
		c.on("2026-10-09 21:00")
		c.asOwner(reminder("0 9 * * *", "stand up"))
		c.asOwner(reminder("every 48h", "water the plants"))
		c.on("2026-10-10 03:00")
		c.reflects()

		c.on("2036-01-01 12:00")
		c.contains("the log", c.reflects(), "in case the clock is wrong")
		c.equal("the reminders of ten years", strings.Count(c.chat("", "--room", "study"), "Reminder"), 2)
		c.asOwner(reminder("0 10 * * *", "set ahead"))
		c.as("b", reminder("0 8 * * *", "needs an OK"))
		c.contains("the owner's DM", c.chat(""), "It expires 2 h after")
		c.as("a", "one")
		c.as("a", "two")
	})
	synctest.Test(t, func(t *testing.T) { // a new bubble's clock starts again
		c := calendar{s, t}
		c.on("2026-10-10 12:00")
		out, log := standin.NewOutput(t), standin.NewOutput(t)
		c.must(c.execute(t.Context(), "", out, log, "chat"))
		c.contains("the log", log.String(), "the clock has gone back")
		time.Sleep(time.Hour)
		c.equal("the member's next hour", c.as("a", "three"), "reins: @a {}\n")
		c.contains("the request's end", c.room("2026-10-10 14:01"), "expired without the owner's answer")
		c.on("2026-10-11 03:00")
		c.reflects()
		c.equal("the next morning", c.room("2026-10-11 09:00"), "reins: @owner Reminder: stand up\n")
		c.equal("one that had not run", c.room("2026-10-11 10:00"), "reins: @owner Reminder: set ahead\n")
		c.equal("the next evening", c.room("2026-10-11 21:00"), "reins: @owner Reminder: water the plants\n")
	})
	s.contains("the first request", s.trail(1).Request, "stand up")
}
