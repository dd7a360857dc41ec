package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"reins/internal/bell"
)

func newReload(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:   "reload",
		Short: "Have the running bot read its settings again",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := opts.dataDir()
			if err != nil {
				return err
			}
			if err := reloadBell(dir).Ring(cmd.Context()); errors.Is(err, bell.ErrNobody) {
				return fmt.Errorf("no `reins run` is using %s; the next one reads the settings when it starts", dir)
			} else if err != nil {
				return fmt.Errorf("the settings were not reloaded: %w", err)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "The new settings are in force.")
			return err
		},
	}
}

func reloadBell(dir string) bell.Bell { return bell.Bell(filepath.Join(dir, "locks", "reload")) }
