package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"reins/internal/store"
)

const listedByDefault = 200

// window is the part of a long listing that is printed. A person gets the newest
// rows; --json gets all, since a script would take a part for the whole.
type window struct {
	cmd         *cobra.Command
	rows        string // what they are
	all, asJSON *bool
	last        int64 // 0 for all
	shown       int64
}

func addWindow(cmd *cobra.Command, rows string, asJSON *bool) *window {
	w := &window{cmd: cmd, rows: rows, asJSON: asJSON, all: cmd.Flags().Bool("all", false, "all of them, as --json gives by default")}
	cmd.Flags().Int64Var(&w.last, "last", 0, fmt.Sprintf("only the newest `N` (default %d)", listedByDefault))
	cmd.MarkFlagsMutuallyExclusive("all", "last")
	return w
}

func (w *window) list(opts *options, write func(*store.Tx, io.Writer, *time.Location) error) error {
	if w.last < 0 {
		return fmt.Errorf("--last needs a count of %s, such as 20", w.rows)
	}
	isDefault := !*w.all && !*w.asJSON && !w.cmd.Flags().Changed("last")
	if isDefault {
		w.last = listedByDefault
	}
	err := opts.list(w.cmd, write)
	if isDefault && w.shown == listedByDefault {
		w.cmd.PrintErrf("These are the newest %d %s; --all lists every one.\n", listedByDefault, w.rows)
	}
	return err
}
