package main

import (
	"errors"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"reins/bot/room"
	"reins/bot/slack"
	"reins/bot/terminal"
	"reins/internal/chat"
)

func newMemory(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "memory", Short: "Load, search, export and erase what was said",
		Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newMemoryImport(opts), newMemorySearch(opts), newMemoryExport(opts), newMemoryErase(opts))
	return cmd
}

// chatNamed is the chat that a name in a file or a flag stands for: a full id
// such as slack:C123, a bare Slack channel id, or else a room in the terminal.
func chatNamed(name string) (chat.ID, error) {
	name = strings.TrimSpace(norm.NFKC.String(name))
	channel, address, _ := strings.Cut(name, ":")
	channel, address = strings.ToLower(channel), strings.TrimSpace(address)
	switch {
	case isSlackChannel(name):
		return chat.NewID(slack.Name, name), nil
	case address == "":
	case channel == slack.Name:
		return chat.NewID(channel, strings.ToUpper(address)), nil
	case adapterNamed(channel).Read != nil || channel == room.Name:
		return chat.NewID(channel, address), nil
	case channel == terminal.Name:
		if address = strings.ToLower(address); strings.HasPrefix(address, "dm/") {
			return chat.NewID(channel, address), nil
		}
		name = strings.TrimPrefix(address, "room/")
	}
	if name == "" || strings.ContainsFunc(name, unicode.IsControl) {
		return "", errors.New("a chat needs a name, on one line")
	}
	return terminal.Room(name), nil
}

// isSlackChannel asks for a digit, so that a room can be called GARDENERS.
func isSlackChannel(name string) bool {
	const digits = "0123456789"
	return len(name) >= 9 && strings.ContainsAny(name[:1], "CDG") && strings.ContainsAny(name, digits) &&
		strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"+digits) == ""
}

// accountNamed is the account that speaks under a name in a live chat.
func accountNamed(in chat.ID, name string) chat.UserID {
	if in.Channel() == terminal.Name {
		if place, err := terminal.NewPlace(nil, &name); err == nil {
			return place.Sender
		}
	}
	return chat.UserID(name)
}
