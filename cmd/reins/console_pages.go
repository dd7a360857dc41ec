package main

import (
	"context"

	"reins/bot"
	"reins/bot/room"
	"reins/bot/web"
	"reins/bot/web/pages"
	"reins/internal/store"
	"reins/selfmodify/coding"
)

// mountPages adds what is behind the login.
func (e *engine) mountPages(console *web.Console) {
	(&pages.Pages{
		DB: e.db, Commands: e.commands, Room: e.room, Tools: e.worker.Tools,
		Rules: e.rules, Permissions: e.settings.Permissions, Attempts: attemptsToShow,
	}).Mount(console)
}

// openRoom makes the console's chat. It cannot fail, so it is not counted among the channels that keep `run` alive.
func (e *engine) openRoom() {
	e.hub.Consult(func(host bot.Host) bot.Channel {
		e.room = room.New(host)
		return e.room
	})
}

func (e *engine) serveRoom(ctx context.Context) error {
	return e.room.WhileAttended(ctx, bot.Courier{Process: e.process, Channel: e.room, Log: e.log}.Run)
}

func attemptsToShow(tx *store.Tx, task int64) (shown []pages.Attempt, _ error) {
	attempts, err := coding.Attempts(tx, task)
	for _, a := range attempts {
		attempt := pages.Attempt{Number: a.Number, Stage: string(a.Stage), Commit: a.Commit, Diff: a.Diff, Report: a.Report}
		for _, result := range a.Results {
			attempt.Checks = append(attempt.Checks, pages.Check(result))
		}
		for _, warning := range a.Warnings {
			attempt.Warnings = append(attempt.Warnings, pages.Warning(warning))
		}
		shown = append(shown, attempt)
	}
	return shown, err
}
