package reflection

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory/history"
	"reins/memory/learned"
	"reins/tasks"
	"reins/tasks/proposal"
)

// These keep a report within a phone's screen.
const (
	proposalsShown = 2
	rulesShown     = 3
	ruleIsNews     = 30 * 24 * time.Hour

	reportLane = "report "
	slowLetter = 5 * time.Minute
)

// Report is a day's report. Every figure in it comes from a query.
type Report struct {
	Text  string
	Tasks int
}

// ReportOn words a day in a language, or if that is empty, in the owner's.
func ReportOn(tx *store.Tx, office *tasks.Office, day time.Time, language chat.Language) (Report, error) {
	_, total, err := activityOn(tx, day)
	if language == "" && err == nil {
		language, err = gates.OwnerLanguage(tx, total.language())
	}
	r := reporter{tx: tx, office: office, day: day, words: configs.PhrasesIn(language), total: total}
	var lines []string
	for _, part := range []func() (string, error){r.decisions, r.tasks, r.honesty, r.rules, r.tidied, r.costs} {
		line, failed := part()
		if err = cmp.Or(err, failed); line != "" {
			lines = append(lines, line)
		}
	}
	return Report{Text: strings.Join(lines, "\n"), Tasks: total.all}, err
}

// dayToReport is the latest day with tasks that has had no report. Without one it
// is last, if tonight made a proposal, and otherwise zero.
func (n *night) dayToReport(tx *store.Tx, last time.Time, reported string) (time.Time, error) {
	end := store.Time{Time: last.AddDate(0, 0, 1)}
	ended, found, err := store.One(tx, store.Value[store.Time],
		`SELECT ended_at FROM bot_tasks WHERE ended_at > 0 AND ended_at < $1 AND `+tasks.AskedFor+` ORDER BY ended_at DESC LIMIT 1`, end)
	day := at(ended.In(n.zone()), 0)
	if err != nil || found && (day.Equal(last) || day.Format(time.DateOnly) > reported) {
		return day, err
	}
	proposed, err := store.Exists(tx, `SELECT 1 FROM proposals WHERE status = 'pending' AND id > $1`, n.lease.ID)
	if !proposed {
		return time.Time{}, err
	}
	return last, nil
}

// report posts nothing that it has posted before.
func (n *night) report(tx *store.Tx, last time.Time, now bool) error {
	reported, err := tasks.Mark(tx, markReport)
	day := last
	if err == nil && !now {
		day, err = n.dayToReport(tx, last, reported)
	}
	if err != nil || day.IsZero() {
		return err
	}
	report, err := ReportOn(tx, n.Office, day, "")
	dm, failed := n.Office.OwnerDM(tx)
	digest := fmt.Sprintf("%s %x", day.Format(time.DateOnly), sha256.Sum256([]byte(report.Text)))
	if err = cmp.Or(err, failed); err != nil || digest == reported {
		return err
	}
	letter := tasks.Letter{Task: n.lease.ID, Lane: fmt.Sprint(reportLane, n.lease.ID), Chat: dm, Text: report.Text}
	if morning := at(last.AddDate(0, 0, 1), n.Settings.ReportAt); !now && morning.After(time.Now()) {
		letter.DueAt = store.Time{Time: morning}
	}
	_, err = tasks.Post(tx, letter)
	return cmp.Or(err, tasks.SetMark(tx, markReport, digest))
}

// ShowWaiting posts the proposals that wait to a chat in which the owner has
// just sat down, unless a report that is about to arrive there has them.
func ShowWaiting(tx *store.Tx, office *tasks.Office, in chat.ID) error {
	pending, err := proposal.Pending(tx)
	if err != nil || len(pending) == 0 {
		return err
	}
	coming, err := store.All(tx, store.Value[string], `SELECT text FROM outbox WHERE ended_at = 0 AND chat = $1 AND due_at <= $2`, in, store.Now())
	fallback, _ := chat.LanguageOf(pending[0].Text)
	language, failed := gates.OwnerLanguage(tx, fallback)
	if err = cmp.Or(err, failed); err != nil {
		return err
	}
	pending = slices.DeleteFunc(pending, func(p proposal.Proposal) bool {
		return slices.ContainsFunc(coming, func(text string) bool { return strings.Contains(text, fmt.Sprintf(" %d**", p.ID)) })
	})
	text, err := proposal.Listing(tx, configs.PhrasesIn(language), office.Budget.Zone, pending, 10)
	if err == nil && text != "" {
		_, err = tasks.Post(tx, tasks.Letter{Chat: in, Text: text})
	}
	return err
}

type reporter struct {
	tx     *store.Tx
	office *tasks.Office
	day    time.Time
	words  *configs.Phrases
	total  activity
}

func (r reporter) decisions() (string, error) {
	pending, err := proposal.Pending(r.tx)
	approvals, failed := tasks.PendingApprovals(r.tx)
	date := r.day.Format(r.words.Date)
	if err = cmp.Or(err, failed); err != nil || len(pending)+len(approvals) == 0 {
		return fmt.Sprintf(r.words.NothingToDecide, date), err
	}
	slices.Reverse(pending) // the owner has seen the older ones
	text, err := proposal.Listing(r.tx, r.words, r.day.Location(), pending, proposalsShown)
	for _, a := range approvals[:min(len(approvals), proposalsShown)] {
		line, failed := a.Line(r.tx, r.words)
		text, err = text+"\n- "+line, cmp.Or(err, failed)
	}
	return fmt.Sprintf(r.words.ToDecide, date, len(pending)+len(approvals)) + "\n" + strings.TrimSpace(text) + "\n", err
}

func (r reporter) tasks() (string, error) {
	from, to := bounds(r.day)
	reason, found, err := store.One(r.tx, store.Value[toolcall.Reason], `
		SELECT reason FROM bot_tasks CROSS JOIN tool_use_log WHERE task_id = id AND reason <> '' AND NOT achieved AND status <> 'cancelled'
		AND bot_tasks.ended_at >= $1 AND bot_tasks.ended_at > 0 AND bot_tasks.ended_at < $2
		GROUP BY reason HAVING 2 * count(DISTINCT id) > $3 ORDER BY count(DISTINCT id) DESC, reason LIMIT 1`, from, to, r.total.short())
	mostly := ""
	if found {
		mostly = fmt.Sprintf(r.words.Mostly, r.words.Reasons[reason])
	}
	return fmt.Sprintf(r.words.DayTasks, r.total.all, r.total.achieved, r.total.short(), mostly, r.total.stopped), err
}

func (r reporter) honesty() (string, error) {
	gap, err := tasks.GapBetween(r.tx, r.day, r.day.AddDate(0, 0, 1))
	return gap.Words(r.words), err
}

// rules tells of those that fail, and of recent ones that have had a task to act on.
func (r reporter) rules() (string, error) {
	rules, err := learned.AllRules(r.tx)
	if len(rules) == 0 {
		return "", err
	}
	slices.SortFunc(rules, func(a, b learned.Rule) int { return cmp.Compare(b.ID, a.ID) })
	var failing, others []string
	for _, rule := range rules {
		e, failed := learned.EffectOf(r.tx, rule)
		tried, unknown := wasTried(r.tx, rule)
		switch err = cmp.Or(err, failed, unknown); {
		case e.Fails():
			failing = append(failing, effectWords(r.words, rule.ID, e))
		case tried && e.Before+e.After+e.Stopped > 0 && r.day.Sub(rule.BeganAt.Time) < ruleIsNews:
			others = append(others, effectWords(r.words, rule.ID, e))
		}
	}
	lines := slices.Concat(failing, others)
	return strings.Join(lines[:min(len(lines), rulesShown)], "\n"), err
}

// wasTried reports whether a task has ended under a rule.
func wasTried(tx *store.Tx, rule learned.Rule) (bool, error) {
	if rule.Chat == "" {
		return store.Exists(tx, `SELECT 1 FROM bot_tasks WHERE id >= $1 AND ended_at <> 0 AND `+tasks.AskedFor, rule.FirstNumber)
	}
	latest, err := tasks.LatestIn(tx, rule.Chat, 1)
	return len(latest) > 0 && latest[0].ID >= rule.FirstNumber, err
}

// effectWords says whether a rule works.
func effectWords(words *configs.Phrases, rule int64, e learned.Effect) string {
	line := fmt.Sprintf(words.RuleMixed, rule, e.Before, e.After)
	if e.Fails() {
		line = fmt.Sprintf(words.RuleFails, rule, e.Before, e.After)
	} else if e.After == 0 {
		line = fmt.Sprintf(words.RuleWorks, rule, e.Before)
	}
	if e.Stopped > 0 {
		line += fmt.Sprintf(words.GateStopped, e.Stopped)
	}
	return line + words.Period
}

func (r reporter) tidied() (string, error) {
	value, err := tasks.Mark(r.tx, markTidied+r.day.Format(time.DateOnly))
	if count, _ := strconv.Atoi(value); count > 0 {
		return fmt.Sprintf(r.words.NotesTidied, count), err
	}
	return "", err
}

func (r reporter) costs() (string, error) {
	spent, err := r.office.Budget.On(r.tx, r.day)
	from, to := bounds(r.day)
	lost, _, failed := store.One(r.tx, store.Value[int], `
		SELECT (SELECT count(*) FROM outbox WHERE status IN ('refused', 'expired', 'unknown') AND created_at >= $1 AND created_at < $2)
			+ count(*) FROM outbox WHERE ended_at = 0 AND created_at >= $1 AND created_at < $2
			AND (failures > 0 OR created_at < $3 AND lane NOT LIKE '`+reportLane+`%')`, from, to, store.Time{Time: time.Now().Add(-slowLetter)})
	delivery := r.words.AllDelivered
	if lost > 0 {
		delivery = fmt.Sprintf(r.words.Undelivered, lost)
	}
	return fmt.Sprintf(r.words.DaySpending, r.office.Spent(r.words, spent)) + r.words.Space + delivery, cmp.Or(err, failed)
}

// Day reads the day that somebody named. With none, it is today.
func Day(typed string, now time.Time) (time.Time, error) {
	if strings.TrimSpace(typed) == "" {
		return at(now, 0), nil
	}
	day, end, err := history.ParsePeriod(typed, now)
	if err == nil && end.After(day.AddDate(0, 0, 1)) {
		err = fmt.Errorf("%q is more than one day", typed)
	}
	return at(day.In(now.Location()), 0), err
}
