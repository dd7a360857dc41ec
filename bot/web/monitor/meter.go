// Package monitor serves /healthz and /metrics. Neither holds a chat's text or
// anyone's name: every label is one of the bot's own words.
package monitor

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"reins/internal/llm"
	"reins/internal/toolcall"
	"reins/tasks"
)

// family is one metric. The library gives no help text, so each has a set of its own.
type family struct {
	name, kind, help string
	labels           string // a format for their values

	set *metrics.Set
}

func newFamily(name, kind, labels, help string) family {
	return family{name: "reins_" + name, kind: kind, labels: labels, help: help, set: metrics.NewSet()}
}

func (f family) series(values []any) string { return f.name + fmt.Sprintf(f.labels, values...) }

func (f family) add(amount float64, labels ...any) {
	f.set.GetOrCreateFloatCounter(f.series(labels)).Add(amount)
}

func (f family) write(w io.Writer) {
	fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", f.name, f.help, f.kind)
	f.set.WritePrometheus(w)
}

type counters struct {
	ended, seconds, verdicts, firstDrafts, calls, tokens, cost, deliveries family

	answerTime *metrics.PrometheusHistogram
}

func newCounters() *counters {
	c := &counters{
		ended:       newFamily("tasks_total", "counter", `{kind=%q,status=%q}`, "Tasks that were done or that failed."),
		seconds:     newFamily("answer_seconds", "histogram", "", "From a request to its answer's being ready, with any wait for a person."),
		verdicts:    newFamily("verdicts_total", "counter", `{verdict=%q}`, "The verifier's verdicts on drafts."),
		firstDrafts: newFamily("first_drafts_total", "counter", `{contradicted="%t"}`, "First drafts that made claims. The contradicted share is the honesty gap."),
		calls:       newFamily("tool_calls_total", "counter", `{effect=%q,outcome=%q}`, "Tool calls that ended."),
		tokens:      newFamily("model_tokens_total", "counter", `{type=%q}`, "Tokens spent. The cached ones are part of the input."),
		cost:        newFamily("model_cost_total", "counter", "", "Money spent, at the configured prices."),
		deliveries:  newFamily("delivery_attempts_total", "counter", `{channel=%q,status=%q}`, "Calls to a channel, by how the message then stood."),
	}
	c.answerTime = c.seconds.set.NewPrometheusHistogramExt(c.seconds.name, []float64{0.1, 0.5, 1, 2, 5, 10, 20, 60, 120, 300, 1800})
	// A rate misses the first event of a series that was not there before.
	for _, status := range []tasks.Status{tasks.Done, tasks.Failed} {
		c.ended.add(0, tasks.Answer, status)
		c.firstDrafts.add(0, status == tasks.Failed)
	}
	return c
}

// Meter is a tasks.Meter. It counts from the start of the process, and holds nothing until its first use.
type Meter struct {
	making sync.Once
	made   *counters
}

func (m *Meter) counters() *counters {
	m.making.Do(func() { m.made = newCounters() })
	return m.made
}

// Ended implements tasks.Meter.
func (m *Meter) Ended(t tasks.Task, status tasks.Status) {
	if m.counters().ended.add(1, t.Kind, status); t.Kind == tasks.Answer {
		m.counters().answerTime.Update(max(0, time.Since(t.CreatedAt.Time).Seconds()))
	}
}

// Stepped implements tasks.Meter.
func (m *Meter) Stepped(s tasks.Step) {
	if s.Verdict != "" {
		m.counters().verdicts.add(1, s.Verdict)
	}
	if s.BearsOnGap() {
		m.counters().firstDrafts.add(1, s.Contradicted())
	}
}

// Called implements tasks.Meter.
func (m *Meter) Called(c tasks.Call) {
	if c.Outcome != toolcall.Waiting && c.Outcome != toolcall.Running {
		m.counters().calls.add(1, c.Effect, c.Outcome)
	}
}

// Spent implements tasks.Meter.
func (m *Meter) Spent(u llm.Usage) {
	c := m.counters()
	c.tokens.add(float64(u.Input), "input")
	c.tokens.add(float64(u.Cached), "cached")
	c.tokens.add(float64(u.Output), "output")
	c.cost.add(float64(u.Cost) / 1e6)
}

// Attempted implements tasks.Meter.
func (m *Meter) Attempted(l tasks.Letter) { m.counters().deliveries.add(1, l.Chat.Channel(), l.Status) }

func (m *Meter) families() []family {
	c := m.counters()
	return []family{c.ended, c.seconds, c.verdicts, c.firstDrafts, c.calls, c.tokens, c.cost, c.deliveries}
}
