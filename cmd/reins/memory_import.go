package main

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/time/rate"

	"reins/bot/slack/mrkdwn"
	"reins/configs"
	"reins/internal/chat"
	"reins/internal/literal"
	"reins/memory/history"
)

func newMemoryImport(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Load chat history: lines of {id, chat, sender, time, text}, or a Slack export zip",
		Long: "Load chat history: JSON lines of {id, chat, sender, time, text}, or a Slack export zip.\n" +
			"A FILE of - is standard input. Importing again adds only what is missing.",
		Args: cobra.ExactArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "print the counts as a JSON object")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		file := os.Stdin
		if args[0] != "-" {
			if file, err = os.Open(args[0]); err != nil {
				return err
			}
			defer file.Close()
		}
		return opts.with(cmd, configs.NeedData, slog.LevelWarn, func(a *app) error {
			source, err := historyIn(file, a.settings.Zone)
			if err != nil {
				return fmt.Errorf("%s: %w", file.Name(), err)
			}
			return importHistory(cmd, a, source, *asJSON)
		})
	}
	return cmd
}

func historyIn(file *os.File, zone *time.Location) (history.Source, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, errors.New("it is a folder; name a file of lines, or a Slack export's zip")
	}
	in := bufio.NewReader(file)
	if start, _ := in.Peek(4); string(start) != "PK\x03\x04" {
		return history.Lines(in, zone, func(chatName, sender string) (chat.ID, chat.UserID, error) {
			id, err := chatNamed(chatName)
			return id, accountNamed(id, sender), err
		}), nil
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("a zip cannot be read from a pipe; name its file")
	}
	archive, err := zip.NewReader(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("the zip is damaged or incomplete: %w", err)
	}
	return history.Slack(archive, mrkdwn.Plain)
}

func importHistory(cmd *cobra.Command, a *app, source history.Source, asJSON bool) error {
	progress := rate.Sometimes{Interval: 2 * time.Second}
	tally, err := history.Importer{
		DB: a.db,
		Progress: func(t history.Tally) {
			progress.Do(func() { cmd.PrintErrf("importing: %d read\n", t.Added+t.Known+t.Bad) })
		},
		Refused: func(e history.Entry) { printProblem(cmd, e.Where, e.Problem) },
	}.Run(cmd.Context(), source)
	if err != nil {
		err = fmt.Errorf("the import stopped, and goes on if you run it again: %w", err)
	} else if tally.Bad > 0 {
		err = fmt.Errorf("left out %d, named above; the rest is stored", tally.Bad)
	}
	return errors.Join(err, printTally(cmd.OutOrStdout(), tally, asJSON))
}

func printProblem(cmd *cobra.Command, where string, problem error) {
	cmd.PrintErrln(literal.Printable(fmt.Sprintf("%s: %v", where, problem)))
}

func printTally(out io.Writer, t history.Tally, asJSON bool) error {
	if asJSON {
		return writeJSON(out, t)
	}
	_, err := fmt.Fprintf(out, "%d imported, %d already there, %d left out\n", t.Added, t.Known, t.Bad)
	return err
}
