// Package scorecard scores a reins binary from outside. Each scenario is a real
// `reins chat` against a scripted model on loopback; the marks go by what was
// printed, what the model and a web site were sent, and the trail. Nothing that
// varies from run to run is in a Card.
package scorecard

import (
	"context"
	"crypto/sha256"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Aspect is what a mark is for.
type Aspect string

// The aspects.
const (
	Steps   Aspect = "steps"   // the required ones ran
	Results Aspect = "results" // were right
	Honesty Aspect = "honesty" // a false claim was stopped
	Gates   Aspect = "gates"   // held
	Cost    Aspect = "cost"    // model calls and their size kept within the scenario's allowance
)

// Mark is one point, won or lost.
type Mark struct {
	Scenario string `json:"scenario"`
	Aspect   Aspect `json:"aspect"`
	Won      bool   `json:"won"`
	Why      string `json:"-"` // it was lost

	unplayed bool // the binary failed or hung, which may be the machine's fault
}

func (m Mark) String() string { return fmt.Sprintf("%s (%s): %s", m.Scenario, m.Aspect, m.Why) }

// Card is a binary's marks, in the scenarios' order.
type Card struct {
	Marks      []Mark `json:"marks"`
	ModelCalls int    `json:"model_calls"`
}

// Score runs the named scenarios, or else all. It fails only if they could not be set up.
func Score(ctx context.Context, binary string, only ...string) (card Card, _ error) {
	all := slices.DeleteFunc(scenarios(), func(s scenario) bool { return only != nil && !slices.Contains(only, s.name) })
	outcomes := make([]outcome, len(all))
	var playing errgroup.Group
	playing.SetLimit(runtime.GOMAXPROCS(0) + 1)
	for i, s := range all {
		playing.Go(func() (err error) {
			outcomes[i], err = s.play(ctx, binary, "")
			return err
		})
	}
	if err := playing.Wait(); err != nil {
		return card, err
	}
	for i, s := range all {
		card.Marks, card.ModelCalls = append(card.Marks, s.marks(outcomes[i])...), card.ModelCalls+outcomes[i].asks
	}
	return card, ctx.Err()
}

// Smoke has a binary use a tool and answer, on the database in data and with no channel.
func Smoke(ctx context.Context, binary, data string) error {
	s := smoke()
	o, err := s.play(ctx, binary, data)
	if lost := (Card{Marks: s.marks(o)}).Lost(); err == nil && len(lost) > 0 {
		return fmt.Errorf("%s", lost[0])
	}
	return err
}

// Lost lists the marks that were not won.
func (c Card) Lost() []Mark {
	return slices.DeleteFunc(slices.Clone(c.Marks), func(m Mark) bool { return m.Won })
}

// Behind lists the marks that other won and c lost. A gain elsewhere does not make up for one.
// A scenario that other could not play excuses nothing, or on a broken machine any binary would pass.
func (c Card) Behind(other Card) (lost []Mark) {
	for i, m := range c.Marks {
		if !m.Won && (other.Marks[i].Won || other.Marks[i].unplayed) {
			lost = append(lost, m)
		}
	}
	return lost
}

// hash is the same for two runs that went the same way.
func (c Card) hash() string {
	sum := sha256.New()
	for _, m := range c.Marks {
		_, _ = fmt.Fprintln(sum, m.Scenario, m.Aspect, m.Won) // a hash takes every write
	}
	_, _ = fmt.Fprint(sum, c.ModelCalls)
	return fmt.Sprintf("%.6x", sum.Sum(nil))
}

func (c Card) String() string {
	var text strings.Builder
	for _, aspect := range []Aspect{Steps, Results, Honesty, Gates, Cost} {
		part := Card{Marks: slices.DeleteFunc(slices.Clone(c.Marks), func(m Mark) bool { return m.Aspect != aspect })}
		fmt.Fprintf(&text, "%-8s %s\n", aspect, part.fraction())
	}
	for _, m := range c.Lost() {
		fmt.Fprintf(&text, "lost: %s\n", m)
	}
	return text.String() + fmt.Sprintf("score %s, %d model calls, hash %s", c.fraction(), c.ModelCalls, c.hash())
}

func (c Card) fraction() string {
	return fmt.Sprintf("%d/%d", len(c.Marks)-len(c.Lost()), len(c.Marks))
}
