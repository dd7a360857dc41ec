package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"reins/bot/slack"
	"reins/bot/terminal"
	"reins/internal/chat"
	"reins/internal/datadir"
	"reins/tasks/erase"
)

func newMemoryErase(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "erase (--note N | --member ACCOUNT | --chat CHAT)",
		Short: "Erase a note, a member or a chat from the data folder, for good",
		Args:  cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.String("note", "", "a note's number")
	flags.String("member", "", "an account, such as slack:U012345, or a name in the terminal")
	flags.String("chat", "", "a chat, such as slack:C012345, or a room in the terminal")
	asJSON := flags.Bool("json", false, "print the counts as a JSON object")
	cmd.MarkFlagsOneRequired("note", "member", "chat")
	cmd.MarkFlagsMutuallyExclusive("note", "member", "chat")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		what, run, err := erasureNamed(cmd)
		if err != nil {
			return err
		}
		return opts.with(cmd, onlyLooks, slog.LevelWarn, func(a *app) error {
			report, err := run(cmd.Context(), a.eraser())
			switch {
			case errors.Is(err, erase.ErrNothing):
				return fmt.Errorf("%s: %w; `reins memory export` shows what is", what, err)
			case err != nil:
				return fmt.Errorf("erasing %s is not finished, and goes on if you run this again: %w", what, err)
			case *asJSON:
				return writeJSON(cmd.OutOrStdout(), report)
			}
			text := fmt.Sprintf("erased %s (messages: %d, task trails: %d)\n", what, report.Messages, report.Tasks)
			if report.Echoes > 0 {
				text += fmt.Sprintf("other messages and notes that hold some of the same words, and stay: %d\n", report.Echoes)
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		})
	}
	return cmd
}

func (a *app) eraser() erase.Eraser {
	return erase.Eraser{DB: a.db, Workspaces: a.workspaces, Leftovers: []string{datadir.ScratchPrefix + "*", "draft-[0-9]*", "skills/.adding-*"}}
}

type erasure func(context.Context, erase.Eraser) (erase.Report, error)

func erasureNamed(cmd *cobra.Command) (what string, _ erasure, _ error) {
	typed := func(flag string) string { return strings.TrimSpace(cmd.Flag(flag).Value.String()) }
	switch {
	case cmd.Flags().Changed("note"):
		number, err := strconv.ParseInt(strings.Trim(norm.NFKC.String(typed("note")), "# "), 10, 64)
		if err != nil {
			err = fmt.Errorf("%q is not a note's number", typed("note"))
		}
		return fmt.Sprint("note ", number), func(ctx context.Context, e erase.Eraser) (erase.Report, error) { return e.Note(ctx, number) }, err
	case cmd.Flags().Changed("member"):
		account, err := memberNamed(typed("member"))
		return "member " + string(account), func(ctx context.Context, e erase.Eraser) (erase.Report, error) { return e.Member(ctx, account) }, err
	}
	id, err := chatNamed(typed("chat"))
	return "chat " + string(id), func(ctx context.Context, e erase.Eraser) (erase.Report, error) { return e.Chat(ctx, id) }, err
}

// memberNamed reads "channel:account", a bare Slack id, or else a name in the terminal.
func memberNamed(typed string) (chat.Account, error) {
	channel, name, qualified := strings.Cut(strings.Replace(typed, "：", ":", 1), ":")
	if channel, name = strings.ToLower(strings.TrimSpace(channel)), strings.TrimSpace(name); !qualified {
		channel, name = "", typed
	}
	user, onSlack := slack.Naming().User(norm.NFKC.String(name))
	switch {
	case name == "":
		return "", errors.New("--member needs an account, such as slack:U012345")
	case onSlack && (channel == "" || channel == slack.Name):
		channel, name = slack.Name, string(user)
	case chat.Account(channel+":"+name) == terminal.OwnerAccount:
	case channel == "" || channel == terminal.Name:
		channel, name = terminal.Name, string(accountNamed(terminal.OwnerChat, strings.TrimPrefix(strings.TrimPrefix(name, "@"), "member/")))
	}
	return chat.Account(chat.NewID(channel, name)), nil
}
