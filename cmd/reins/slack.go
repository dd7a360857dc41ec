package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"reins/bot/slack"
	"reins/configs"
)

func newSlack() *cobra.Command {
	cmd := &cobra.Command{Use: "slack", Short: "Set up the Slack app", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(&cobra.Command{
		Use:   "manifest",
		Short: "Print the app's manifest and, on standard error, a link that creates the app",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := fmt.Fprint(cmd.OutOrStdout(), configs.SlackManifest); err != nil {
				return err
			}
			cmd.PrintErrf("\n1. Create the app, and install it; that gives slack.bot_token:\n\n%s\n\n"+
				"2. Under Basic Information, make an app-level token with connections:write; that is slack.app_token.\n"+
				"3. Start `reins run`, and /invite @reins to a channel.\n", slack.CreationLink())
			return nil
		},
	})
	return cmd
}
