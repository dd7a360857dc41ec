package wecom

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"reins/bot"
	"reins/internal/checkup"
)

// errRefused means that a probe's id or secret is wrong.
var errRefused = errors.New("refused (853000)")

// Probe implements checkup.Probed.
func (s Settings) Probe(ctx context.Context, p checkup.Kit, reach checkup.Reach) []checkup.Result {
	if reach < checkup.Knock {
		return nil
	}
	switch err := knock(ctx, s, reach == checkup.SignIn, p.Log); {
	case errors.Is(err, errRefused):
		return []checkup.Result{checkup.Fail(Name, "wecom.bot_id, wecom.secret: "+err.Error(), p.Probe.FixWeCom)}
	case err != nil:
		return []checkup.Result{checkup.Fail(Name, err.Error(), fmt.Sprintf(p.Probe.FixNetwork, "wecom.url"))}
	case reach == checkup.Knock:
		return []checkup.Result{checkup.Warn(Name, p.Probe.WeComReached, p.Probe.FixWeComUntested)}
	}
	return []checkup.Result{checkup.Pass(Name, p.Probe.WeComWorks)}
}

// knock connects and hangs up. Signing in is the only test of the secret, and
// it evicts any program that is connected as the bot.
func knock(ctx context.Context, settings Settings, signIn bool, log *slog.Logger) error {
	s, err := dial(ctx, settings.URL, log)
	if err != nil {
		return err
	}
	var reading sync.WaitGroup
	defer reading.Wait()
	defer s.conn.Close()
	if !signIn {
		return nil
	}
	reading.Go(func() { _ = s.read(func(frame) error { return nil }) }) // the call below reports a failure
	if err = s.ask(ctx, cmdSubscribe, credentials{settings.BotID, settings.Secret}); bot.CodeOf(err) == codeBadSecret {
		return errRefused
	}
	return err
}
