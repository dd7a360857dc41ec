package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"reins/selfmodify/scorecard"
	"reins/selfmodify/self"
)

func newEval() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval [BINARY]",
		Short: "Score this binary, or another against it, on scripted scenarios",
		Long: "Run scripted scenarios through a binary's real engine. It needs no settings, data or model.\n" +
			"It fails if this binary loses a mark or, given BINARY, if that loses one which this one wins.",
		Args: cobra.MaximumNArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "print every mark as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ours, scored, err := binaries(args)
		if err != nil {
			return err
		}
		card, err := scorecard.Score(cmd.Context(), scored)
		if err != nil {
			return err
		}
		if *asJSON {
			err = json.NewEncoder(cmd.OutOrStdout()).Encode(card)
		} else {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), card)
		}
		lost := card.Lost()
		if err == nil && len(lost) > 0 && scored != ours { // a full score cannot be lower
			var own scorecard.Card
			if own, err = scorecard.Score(cmd.Context(), ours); err == nil {
				lost = card.Behind(own)
			}
		}
		if err == nil && len(lost) > 0 {
			err = fmt.Errorf("the score is lower than it must be, by %d; first: %s", len(lost), lost[0])
		}
		return err
	}
	return cmd
}

// binaries returns this one's path, and that of the one which args names, or else this one's again.
func binaries(args []string) (ours, named string, err error) {
	if ours, err = os.Executable(); err != nil || len(args) == 0 {
		return ours, ours, err
	}
	if named, err = filepath.Abs(args[0]); err == nil {
		_, err = exec.LookPath(named)
	}
	return ours, named, err
}

// newRehearse is for the pipeline, which runs it in the sandbox.
func newRehearse(opts *options) *cobra.Command {
	return &cobra.Command{
		Use: self.RehearseCommand + " BINARY COPY", Hidden: true, Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			log, err := opts.logger(cmd, slog.LevelWarn)
			ours, candidate, failed := binaries(args)
			data, notAbsolute := filepath.Abs(args[1])
			if err := errors.Join(err, failed, notAbsolute); err != nil {
				return err
			}
			return self.Rehearse(cmd.Context(), ours, candidate, data, log)
		},
	}
}
