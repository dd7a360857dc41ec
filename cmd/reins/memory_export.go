package main

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/history"
)

func newMemoryExport(opts *options) *cobra.Command {
	cmd := &cobra.Command{Use: "export", Short: "Print messages and notes, as lines that import reads back", Args: cobra.NoArgs}
	name := cmd.Flags().String("chat", "", "only this chat")
	cmd.Flags().Bool("json", true, "print one JSON object a line, as it always does")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return opts.report(cmd, func(tx *store.Tx, out io.Writer, zone *time.Location) error {
			chats, err := memory.Chats(tx)
			if err == nil && cmd.Flags().Changed("chat") {
				var only chat.ID
				if only, err = chatNamed(*name); err == nil && !slices.Contains(chats, only) {
					err = fmt.Errorf("nothing of %s is on record", only)
				}
				chats = []chat.ID{only}
			}
			for i := 0; i < len(chats) && err == nil; i++ {
				err = history.Export(tx, chats[i], zone, func(line history.Exported) error { return writeJSON(out, line) })
			}
			return err
		})
	}
	return cmd
}
