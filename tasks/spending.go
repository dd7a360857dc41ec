package tasks

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/llm"
	"reins/internal/store"
)

const leastCommands = 30 // an hour

// Refusal is a limit that a task has met.
type Refusal struct {
	Reply string
	Once  Once
	Cause string
}

// Answer tells the sender of a message, unless that has been done.
func (r *Refusal) Answer(tx *store.Tx, to chat.Message) error {
	if due, err := r.Once.Due(tx); !due || err != nil {
		return err
	}
	return Respond(tx, to, r.Reply)
}

// Payer is whose budgets the task spends.
func (t Task) Payer() gates.Payer {
	return gates.Payer{Chat: t.Chat, Account: chat.AccountOf(t.Chat, t.Sender)}
}

func hourlyTally(account chat.Account) string { return "requests " + string(account) }

// Admit counts a request against its sender's hour. It queues the task and
// returns its number, unless a limit refuses it.
func (o *Office) Admit(tx *store.Tx, t Task, standing gates.Standing) (int64, *Refusal, error) {
	refusal, err := o.OverBudget(tx, t, standing.Role)
	if err == nil && refusal == nil && standing.Role == gates.Member {
		refusal, err = o.overHourly(tx, hourlyTally(t.Payer().Account), o.Budget.Limits.MemberTasksPerHour, t.Language)
	}
	if err != nil || refusal != nil {
		return 0, refusal, err
	}
	if standing.Paused && standing.Role != gates.Owner {
		t.WaitsFor = ForResume
	}
	id, err := Enqueue(tx, t)
	return id, nil, err
}

// OverCommands counts a member's command, and returns nil if it may be answered.
func (o *Office) OverCommands(tx *store.Tx, account chat.Account, language chat.Language) (*Refusal, error) {
	return o.overHourly(tx, "commands "+string(account), max(leastCommands, o.Budget.Limits.MemberTasksPerHour), language)
}

func (o *Office) overHourly(tx *store.Tx, name string, limit int, language chat.Language) (*Refusal, error) {
	tally, err := gates.Count(tx, name, time.Now().Add(time.Hour))
	if err != nil || tally.Count <= limit {
		return nil, err
	}
	resets := tally.EndsAt.Add(time.Minute - 1).In(o.Budget.Zone).Format("15:04")
	return &Refusal{
		Reply: fmt.Sprintf(configs.PhrasesIn(language).TooManyRequests, resets),
		Once:  Once{"told of " + name, tally.EndsAt.Time}, Cause: "limits.member_tasks_per_hour is reached",
	}, nil
}

// RequestsLeft is what remains of a member's hour.
func (o *Office) RequestsLeft(tx *store.Tx, account chat.Account) (int, error) {
	tally, err := gates.Counted(tx, hourlyTally(account))
	return max(0, o.Budget.Limits.MemberTasksPerHour-tally.Count), err
}

// OverBudget returns nil if the task may call a model.
func (o *Office) OverBudget(tx *store.Tx, t Task, role gates.Role) (*Refusal, error) {
	subject, usedUp, err := o.Budget.UsedUp(tx, t.Payer(), role)
	if err != nil || !usedUp {
		return nil, err
	}
	p, midnight := configs.PhrasesIn(t.Language), o.Budget.Midnight()
	line, audience := p.MemberSpent, subject
	if subject == gates.Everyone {
		line, audience = p.DaySpent, gates.OfChat(t.Chat)
	} else if subject == gates.OfChat(t.Chat) && !t.Direct {
		line = p.ChatSpent
	}
	refusal := &Refusal{Reply: fmt.Sprintf(line, "00:00"), Cause: "the budget of " + cmp.Or(subject.String(), "the day") + " is used up"}
	all, err := o.Budget.Allowances(tx, t.Payer())
	if role == gates.Owner {
		refusal.Reply += p.Space + o.howToRaise(p, all.Day, "")
	} else { // a raised cap that runs out again is news
		refusal.Once = Once{fmt.Sprint("spent ", audience, all.Day.Cap, all.Chat.Cap), midnight}
	}
	return refusal, err
}

func (o *Office) charge(tx *store.Tx, t Task, usage llm.Usage) error {
	if usage.Tokens() == 0 {
		return nil
	}
	nearlySpent, err := o.Budget.Charge(tx, t.Payer(), usage)
	for _, a := range nearlySpent {
		if a.Subject != gates.Everyone {
			err = cmp.Or(err, o.warnOfChat(tx, t, a))
			continue
		}
		err = cmp.Or(err, o.Tell(tx, t.Language, func(p *configs.Phrases) string {
			return fmt.Sprintf(p.DayNearlySpent, o.Spent(p, a)) + p.Space + o.howToRaise(p, a, "")
		}))
	}
	return err
}

func (o *Office) warnOfChat(tx *store.Tx, t Task, a gates.Allowance) error {
	standing, err := o.Standing(tx, t.Chat, t.Sender)
	if err != nil || t.Direct && standing.Role == gates.Owner { // no chat's budget binds the owner
		return err
	}
	typed := string(t.Chat)
	if numbered, err := gates.IsOptIn(tx, t.Chat); err != nil {
		return err
	} else if numbered { // its id is no name that the owner knows
		number, err := gates.GroupNumber(tx, t.Chat)
		if typed = strconv.FormatInt(number, 10); err != nil {
			return err
		}
	}
	where, err := ChatLabel(tx, t.Chat)
	return cmp.Or(err, o.Tell(tx, t.Language, func(p *configs.Phrases) string {
		return fmt.Sprintf(p.ChatNearlySpent, where, o.Spent(p, a)) + p.Space + o.howToRaise(p, a, typed)
	}))
}

// howToRaise suggests doubling whichever cap is nearer.
func (o *Office) howToRaise(p *configs.Phrases, a gates.Allowance, ofChat string) string {
	amount := strconv.FormatInt(2*a.Cap.Tokens, 10)
	if a.Cap.Cost > 0 && float64(a.Spent.Cost)/float64(a.Cap.Cost) > float64(a.Spent.Tokens)/float64(a.Cap.Tokens) {
		amount = o.Money(2 * a.Cap.Cost)
	}
	return fmt.Sprintf(p.HowToRaise, strings.TrimSpace(ofChat+" "+amount))
}

// Spent words an allowance, as in "1,200 of 5,000 tokens, $0.40 of $2.00".
func (o *Office) Spent(p *configs.Phrases, a gates.Allowance) string {
	text := fmt.Sprintf(p.Tokens, humanize.Comma(a.Spent.Tokens), humanize.Comma(a.Cap.Tokens))
	if a.Cap.Cost > 0 {
		return text + p.Comma + fmt.Sprintf(p.Cost, o.Money(a.Spent.Cost), o.Money(a.Cap.Cost))
	}
	if a.Spent.Cost > 0 {
		return text + p.Comma + o.Money(a.Spent.Cost)
	}
	return text
}

// Money is an amount in the currency of the settings.
func (o *Office) Money(millionths int64) string {
	return fmt.Sprintf("%s%.2f", o.Budget.Limits.Currency, float64(millionths)/1e6)
}
