// Package setup turns the owner's answers into settings, whether they come from
// questions, flags or the console. An answer is tested before it is saved, and
// a stored key never follows to another address.
package setup

import (
	"context"
	"slices"

	"reins/configs"
	"reins/internal/checkup"
	"reins/selfmodify/probe"
	"reins/selfmodify/settings"
)

// Setup changes one settings file.
type Setup struct {
	settings.Editor
	probe.Prober
	// Untested saves answers with no call, and with variables that are not set yet.
	Untested bool
	// IsLive reports whether a running bot serves a channel, or may.
	IsLive func(channel string) bool
}

// Answer is one part of the set-up. A field that is left empty keeps what the file has.
type Answer interface {
	change(u Setup, now present) (change, error)
}

// present is the file before an answer. Its settings lack what unset variables would give.
type present struct {
	configs.Settings
	has func(key string) bool
}

// change is an answer's edits, and how to tell that they work.
type change struct {
	edits   []settings.Edit
	check   string
	needs   configs.Need
	reads   []string         // the tables that the test needs
	risks   []checkup.Result // told even if the answer is refused
	instant bool             // the test makes no call
	test    func(context.Context, configs.Settings) []checkup.Result
}

// set leaves a key alone if the text is empty.
func (c *change) set(key, text string) {
	if text != "" {
		c.edits = append(c.edits, settings.Text(key, text))
	}
}

// replace empties a key that is no longer wanted, since removing it would take its comment along.
func (c *change) replace(now present, key, text string) {
	if text != "" || now.has(key) {
		c.edits = append(c.edits, settings.Text(key, text))
	}
}

func (u Setup) present() (now present, err error) {
	if now.Settings, err = configs.Load(configs.Source{Path: u.Source.Path, Data: u.Source.Data, Channels: u.Source.Channels}, 0); err == nil {
		now.has, err = u.Has()
	}
	return now, err
}

// draft returns an error for an answer that is not valid.
func (u Setup) draft(answer Answer, earlier []settings.Edit) (c change, s configs.Settings, _ error) {
	now, err := u.present()
	if err == nil {
		c, err = answer.change(u, now)
	}
	if u.Untested {
		c.needs = 0
	}
	if err == nil {
		s, err = u.Preview(slices.Concat(earlier, c.edits), c.needs, c.reads...)
	}
	return c, s, err
}

// Apply saves all of the answers or, if one is not valid or fails its test, none.
func (u Setup) Apply(ctx context.Context, answers ...Answer) (results []checkup.Result, _ error) {
	var edits []settings.Edit
	var tests []probe.Test
	var risks []checkup.Result
	for _, answer := range answers {
		c, s, err := u.draft(answer, edits)
		if risks = append(risks, c.risks...); err != nil {
			return risks, err
		}
		if edits = append(edits, c.edits...); !u.Untested || c.instant {
			tests = append(tests, c.bound(ctx, s))
		}
	}
	if results = append(probe.Together(configs.Settings{}, tests...), risks...); checkup.AnyFailed(results) {
		return results, ctx.Err()
	}
	return results, u.Save(edits)
}

func (c change) bound(ctx context.Context, s configs.Settings) probe.Test {
	return func() []checkup.Result { return probe.Together(s, func() []checkup.Result { return c.test(ctx, s) }) }
}
