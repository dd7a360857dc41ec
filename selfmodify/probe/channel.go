package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/checkup"
	"reins/tasks"
)

// Standing is what the database says of the channels.
type Standing struct {
	Live    []tasks.ChannelHealth // those that a running bot serves, on any node
	Unowned []string              // those that wait for `reins pair`
}

// Health is a running bot's word for a channel, if one serves it.
func (s Standing) Health(channel string) (tasks.ChannelHealth, bool) {
	if i := slices.IndexFunc(s.Live, func(h tasks.ChannelHealth) bool { return h.Channel == channel }); i >= 0 {
		return s.Live[i], true
	}
	return tasks.ChannelHealth{}, false
}

// Channels tests each one that is configured. It takes a running bot's word for its connection, and makes none beside it.
func (p Prober) Channels(ctx context.Context, s configs.Settings, known Standing, reach checkup.Reach) []checkup.Result {
	var tests []Test
	for _, c := range s.Channels.Configured() {
		tests = append(tests, func() (results []checkup.Result) {
			if h, live := known.Health(c.Name); live {
				results = append([]checkup.Result{p.health(h)}, p.Channel(ctx, c, checkup.HandsOff)...)
			} else {
				results = p.Channel(ctx, c, reach)
			}
			if results = append(results, p.Risk(c)...); slices.Contains(known.Unowned, c.Name) {
				results = append(results, checkup.Warn("owner", fmt.Sprintf(p.Probe.NoOwner, c.Name), p.Probe.FixNoOwner))
			}
			return results
		})
	}
	if tests == nil {
		return []checkup.Result{checkup.Warn("channels", p.Probe.NoChannel, p.Probe.FixNoChannel)}
	}
	return Together(s, tests...)
}

// Channel tests one channel's settings.
func (p Prober) Channel(ctx context.Context, c configs.Channel, reach checkup.Reach) (results []checkup.Result) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if probed, ok := c.Settings.(checkup.Probed); ok {
		results = probed.Probe(ctx, checkup.Kit(p), reach)
	}
	switch {
	case results != nil || reach == checkup.HandsOff:
		return results
	case reach == checkup.Beside:
		return []checkup.Result{checkup.Skip(c.Name, p.Probe.LeftAlone)}
	}
	return []checkup.Result{checkup.Skip(c.Name, p.Probe.AwaitsScan)}
}

// Risk is the warning that goes with a channel wherever it is set up or tested, if it has one.
func (p Prober) Risk(c configs.Channel) []checkup.Result {
	risk, advice, _ := strings.Cut(c.Form.Risk.In(p.Language), "\n")
	if risk == "" {
		return nil
	}
	return []checkup.Result{checkup.Warn(c.Name, risk, advice)}
}

func (p Prober) health(h tasks.ChannelHealth) checkup.Result {
	h.Link = "" // whoever scans first may become the owner, and a report gets pasted around
	said := strings.ReplaceAll(h.Line(p.Phrases), "`", "")
	switch h.State {
	case chat.Up:
		return checkup.Pass(h.Channel, p.Probe.Live)
	case chat.WaitingForScan:
		return checkup.Warn(h.Channel, said, p.Probe.FixScan)
	}
	return checkup.Fail(h.Channel, said, p.Probe.FixLive)
}
