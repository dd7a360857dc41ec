package main

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"reins/bot"
	"reins/bot/terminal"
	"reins/configs"
)

func newChat(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Chat with the bot in the terminal",
		Long: "Chat with the bot in the terminal. In a DM every line is a request. In a room, a line\n" +
			"with @reins is a request and any other line is background talk.",
		Example: "  reins chat\n  echo '@reins what is 2+2?' | reins chat --room study --as member",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("chat reads standard input, as in: echo hello | reins chat")
			}
			return nil
		},
	}
	room := cmd.Flags().String("room", "", "join the room `NAME`")
	cmd.Flags().Bool("dm", false, "talk to the bot alone (the default)")
	member := cmd.Flags().String("as", "", "speak as the member `NAME`, not as the owner")
	cmd.MarkFlagsMutuallyExclusive("room", "dm")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		// An empty --as, as from an unset variable, must not make the owner.
		place, err := terminal.NewPlace(ifGiven(cmd, "room", room), ifGiven(cmd, "as", member))
		if err != nil {
			return err
		}
		channel := &terminal.Channel{Place: place, Language: localLanguage(), In: cmd.InOrStdin(), Out: cmd.OutOrStdout()}
		return opts.with(cmd, configs.NeedModel, slog.LevelWarn, func(a *app) error {
			if isTerminal(channel.In) {
				channel.Hints = cmd.ErrOrStderr()
			}
			return a.withEngine(cmd.Context(), place.Chat, func(e *engine) error { return e.chat(cmd.Context(), channel) })
		})
	}
	return cmd
}

func (e *engine) chat(ctx context.Context, channel *terminal.Channel) error {
	channel.Idle = e.idle
	e.consultChannels()
	return e.serve(ctx, e.hub.Open(func(host bot.Host) bot.Channel {
		channel.Host = host
		return channel
	}))
}

func ifGiven(cmd *cobra.Command, flag string, value *string) *string {
	if cmd.Flags().Changed(flag) {
		return value
	}
	return nil
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
