package pages

import (
	"context"
	"slices"
	"sync"
	"time"

	"reins/internal/store"
	"reins/tasks"
)

const (
	daysCharted = 14
	// countingTime is how long a page waits for its charts. The days that are left follow live.
	countingTime = 25 * time.Millisecond
	// restFactor keeps the counting of today to a small share of the time, however long it takes.
	restFactor = 20
)

// calendar keeps each day's figures, so that no task's path has to.
type calendar struct {
	sync.Mutex
	days map[int64]countedDay // by the day's start
}

type countedDay struct {
	tasks.Figures
	goodUntil time.Time // zero for a day that is over
}

func (c *calendar) on(day time.Time) (countedDay, bool) {
	c.Lock()
	defer c.Unlock()
	counted, found := c.days[day.Unix()]
	return counted, found
}

func (c *calendar) keep(day time.Time, counted countedDay) {
	c.Lock()
	defer c.Unlock()
	if c.days == nil {
		c.days = map[int64]countedDay{}
	}
	c.days[day.Unix()] = counted
}

// chartedDays gives the start of each day, oldest first.
func (p *Pages) chartedDays() (days []time.Time) {
	midnight := p.Commands.Office.Budget.Midnight()
	for back := daysCharted; back > 0; back-- {
		days = append(days, midnight.AddDate(0, 0, -back))
	}
	return days
}

// countDays counts what is missing or old, newest first, until ctx ends. Each day is a read of its own.
func (p *Pages) countDays(ctx context.Context) {
	for _, day := range slices.Backward(p.chartedDays()) {
		began, end := time.Now(), day.AddDate(0, 0, 1)
		counted, found := p.calendar.on(day)
		if found && (counted.goodUntil.IsZero() || began.Before(counted.goodUntil)) {
			continue
		}
		err := p.DB.Read(ctx, func(tx *store.Tx) (err error) {
			counted.Figures, err = tasks.FiguresBetween(ctx, tx, day, end)
			return err
		})
		if err != nil {
			if ctx.Err() == nil {
				p.console.Log.Error("the charts could not be counted", "err", err)
			}
			return
		}
		if counted.goodUntil = began.Add(restFactor * time.Since(began)); began.Sub(end) > time.Minute { // by then its last commit is in
			counted.goodUntil = time.Time{}
		}
		p.calendar.keep(day, counted)
	}
}
