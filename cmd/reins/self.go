package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"reins/selfmodify/coding"
	"reins/selfmodify/self"
	"reins/selfmodify/settings"
	"reins/selfmodify/swap"
)

// probation is what a keeper tells its candidate.
type probation struct {
	on       bool
	settings string
}

func (p *probation) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.BoolVar(&p.on, swap.ProbationFlag, false, "")
	flags.StringVar(&p.settings, swap.SettingsFlag, "", "")
	flags.Lookup(swap.ProbationFlag).Hidden, flags.Lookup(swap.SettingsFlag).Hidden = true, true
}

func (a *app) swapKeeper() swap.Keeper {
	executable, _ := os.Executable() // without it, a swap fails and says so
	return swap.Keeper{DB: a.db, Log: a.log, Self: a.settings.Self, Executable: cmp.Or(executable, os.Args[0]), SettingsPath: a.settingsPath}
}

// runOnProbation serves under the keeper's lock, for as long as the keeper holds standard input open.
func (a *app) runOnProbation(ctx context.Context, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // however it ends
		stop()
	}()
	return a.withEngine(ctx, "", func(e *engine) error {
		var answering sync.WaitGroup
		defer answering.Wait()
		defer stop()
		answering.Go(func() {
			if e.process.AwaitServing(ctx, 1) != nil {
				return
			}
			if unfollow, err := swap.Answer(ctx, a.db); err == nil {
				<-ctx.Done()
				unfollow()
			}
		})
		return e.serveChannels(ctx, out)
	})
}

func (e *engine) swapper() swap.Keeper {
	k := e.swapKeeper()
	k.AtTerminal = e.only != ""
	return k
}

func (e *engine) changer() settings.Changer {
	return settings.Changer{Keeper: e.swapper(), HTTP: e.http, Channels: channelKinds()}
}

// withOwnGates makes the repository that holds reins's source the way in which it changes itself.
func (e *engine) withOwnGates(r coding.Repo) coding.Repo {
	if r.Name != e.settings.Self.Repository {
		return r
	}
	return self.Pipeline{Keeper: e.swapper()}.Extend(r)
}
