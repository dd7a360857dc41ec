package gates

import (
	"cmp"
	"time"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/llm"
	"reins/internal/store"
)

const (
	warnAt = 0.8
	// leastForMember keeps a member's default share large enough for a few long tasks.
	leastForMember = 500_000
)

// Amount is tokens, and money in millionths. In a cap, 0 means none.
type Amount struct{ Tokens, Cost int64 }

func (a Amount) times(share float64) Amount {
	scale := func(n int64) int64 { return max(min(n, 1), int64(min(float64(n)*share, 1<<62))) }
	return Amount{scale(a.Tokens), scale(a.Cost)}
}

func (a Amount) reaches(limit Amount) bool {
	return limit.Tokens > 0 && a.Tokens >= limit.Tokens || limit.Cost > 0 && a.Cost >= limit.Cost
}

func (a Amount) or(fallback Amount) Amount {
	return Amount{cmp.Or(a.Tokens, fallback.Tokens), cmp.Or(a.Cost, fallback.Cost)}
}

// Allowance is one subject's budget for today.
type Allowance struct {
	Subject    Subject
	Spent, Cap Amount
}

func allowanceColumns(a *Allowance) []any {
	return []any{&a.Subject, &a.Spent.Tokens, &a.Spent.Cost, &a.Cap.Tokens, &a.Cap.Cost}
}

const allowanceFields = `subject, tokens, cost, token_cap, cost_cap`

// Payer is whose budgets a model call counts against.
type Payer struct {
	Chat    chat.ID
	Account chat.Account
}

// Allowances are the three budgets that bind a Payer.
type Allowances struct{ Day, Chat, Member Allowance }

// Budget counts every model call against the day, the chat and the member.
type Budget struct {
	Limits configs.Limits
	Zone   *time.Location
}

func (b Budget) today() string { return time.Now().In(b.Zone).Format(time.DateOnly) }

// Midnight is when today's budgets reset.
func (b Budget) Midnight() time.Time {
	year, month, day := time.Now().In(b.Zone).Date()
	return time.Date(year, month, day+1, 0, 0, 0, 0, b.Zone)
}

// Allowances returns a payer's budgets as they stand.
func (b Budget) Allowances(tx *store.Tx, p Payer) (Allowances, error) {
	const row = `SELECT ` + allowanceFields + ` FROM spending WHERE day = $1 AND subject = `
	rows, err := store.All(tx, allowanceColumns, row+`'' UNION ALL `+row+`$2 UNION ALL `+row+`$3`, b.today(), OfChat(p.Chat), OfAccount(p.Account))
	return b.withCaps(p, rows), err
}

// On returns the whole bot's budget on a day.
func (b Budget) On(tx *store.Tx, day time.Time) (Allowance, error) {
	rows, err := store.All(tx, allowanceColumns, `SELECT `+allowanceFields+` FROM spending WHERE day = $1 AND subject = ''`, day.Format(time.DateOnly))
	return b.withCaps(Payer{}, rows).Day, err
}

// withCaps fills in the caps that the owner has not set for the day.
func (b Budget) withCaps(p Payer, rows []Allowance) Allowances {
	all := Allowances{Chat: Allowance{Subject: OfChat(p.Chat)}, Member: Allowance{Subject: OfAccount(p.Account)}}
	for _, row := range rows {
		for _, a := range []*Allowance{&all.Day, &all.Chat, &all.Member} {
			if a.Subject == row.Subject {
				*a = row
			}
		}
	}
	day := all.Day.Cap.or(Amount{b.Limits.DailyTokens, int64(b.Limits.DailyCost * 1e6)})
	share := func(tokens int64) Amount {
		return Amount{tokens, day.times(float64(tokens) / float64(day.Tokens)).Cost}
	}
	all.Day.Cap = day
	all.Chat.Cap = all.Chat.Cap.or(share(cmp.Or(b.Limits.ChatDailyTokens, max(1, day.Tokens/2))))
	all.Member.Cap = share(cmp.Or(b.Limits.MemberDailyTokens, max(leastForMember, day.Tokens/10)))
	return all
}

// UsedUp returns a budget that stops a payer, if there is one. The owner is
// bound by the day's alone, and only the owner may spend its last part.
func (b Budget) UsedUp(tx *store.Tx, p Payer, role Role) (Subject, bool, error) {
	all, err := b.Allowances(tx, p)
	switch {
	case err != nil:
		return Everyone, true, err
	case role == Owner:
		return Everyone, all.Day.Spent.reaches(all.Day.Cap), nil
	case all.Day.Spent.reaches(b.withoutReserve(all.Day.Cap)):
		return Everyone, true, nil
	case all.Chat.Spent.reaches(all.Chat.Cap):
		return all.Chat.Subject, true, nil
	}
	return all.Member.Subject, role == Member && all.Member.Spent.reaches(all.Member.Cap), nil
}

func (b Budget) withoutReserve(day Amount) Amount {
	return day.times(1 - float64(b.Limits.OwnerReserve)/100)
}

// Charge counts a call. It returns the budgets of the day and the chat that
// this call brought near their end, of which the owner should hear.
func (b Budget) Charge(tx *store.Tx, p Payer, usage llm.Usage) (nearlySpent []Allowance, err error) {
	// A row at a time: for several, or for RETURNING, SQLite builds a temporary table.
	for _, subject := range []Subject{Everyone, OfChat(p.Chat), OfAccount(p.Account)} {
		if err := tx.Exec(`
			INSERT INTO spending (day, subject, tokens, cost) VALUES ($1, $2, $3, $4)
			ON CONFLICT (day, subject) DO UPDATE SET tokens = spending.tokens + $3, cost = spending.cost + $4`,
			b.today(), subject, usage.Tokens(), usage.Cost); err != nil {
			return nil, err
		}
	}
	all, err := b.Allowances(tx, p)
	for _, a := range []Allowance{all.Day, all.Chat} {
		mark := a.Cap.times(warnAt)
		if a.Subject == Everyone {
			mark = b.withoutReserve(mark)
		}
		if before := (Amount{a.Spent.Tokens - usage.Tokens(), a.Spent.Cost - usage.Cost}); a.Spent.reaches(mark) && !before.reaches(mark) {
			nearlySpent = append(nearlySpent, a)
		}
	}
	return nearlySpent, err
}

// SetCap changes a subject's cap for today. A part that is 0 stays as it was.
func (b Budget) SetCap(tx *store.Tx, subject Subject, limit Amount) error {
	return tx.Exec(`
		INSERT INTO spending (day, subject, token_cap, cost_cap) VALUES ($1, $2, $3, $4)
		ON CONFLICT (day, subject) DO UPDATE SET
			token_cap = COALESCE(NULLIF($3, 0), spending.token_cap), cost_cap = COALESCE(NULLIF($4, 0), spending.cost_cap)`,
		b.today(), subject, limit.Tokens, limit.Cost)
}

// TopChats lists the chats that have spent the most today.
func (b Budget) TopChats(tx *store.Tx, n int) ([]chat.ID, error) {
	return store.All(tx, store.Value[chat.ID],
		`SELECT subject FROM spending WHERE day = $1 AND subject <> '' AND subject NOT LIKE '@%' AND tokens > 0 ORDER BY tokens DESC LIMIT $2`, b.today(), n)
}
