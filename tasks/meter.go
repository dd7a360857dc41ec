package tasks

import (
	"reins/internal/llm"
	"reins/internal/store"
)

// Meter hears of what a process has done, once that is on disk. It must not block.
type Meter interface {
	Ended(Task, Status)
	Stepped(Step)
	Called(Call)
	Spent(llm.Usage)
	Attempted(Letter)
}

// Measure has a meter hear of this process's work. It comes before any work.
func (p *Process) Measure(m Meter) { p.meter = m }

func (p *Process) tell(tx *store.Tx, news func(Meter)) {
	if p != nil && p.meter != nil {
		tx.AfterCommit(func() { news(p.meter) })
	}
}

// SaveCall writes how one of the task's calls stands.
func (l *Lease) SaveCall(tx *store.Tx, c Call) error {
	l.process.tell(tx, func(m Meter) { m.Called(c) })
	return SaveCall(tx, l.ID, c)
}
