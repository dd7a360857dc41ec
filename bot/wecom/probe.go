package wecom

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"reins/bot"
	"reins/configs"
)

// ErrRefused means that a probe's id or secret is wrong.
var ErrRefused = errors.New("refused (853000)")

// Probe connects and hangs up. Signing in is the only test of the secret, and
// it evicts any program that is connected as the bot.
func Probe(ctx context.Context, settings configs.WeCom, signIn bool, log *slog.Logger) error {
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
		return ErrRefused
	}
	return err
}
