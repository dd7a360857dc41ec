package schedule

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/lazy"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
	"reins/tasks/tools"
)

const (
	longestText = 2000
	mostLinks   = 20
	runsShown   = 3
)

var linkPattern = lazy.Regexp(`https?://[^\s<>"'()\[\]，。；！？、（）「」]+|[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}(?:/[\w./?=&%-]*)?`)

// draft is a schedule that a task is setting or changing.
type draft struct {
	Schedule
	keeper *Keeper
	scope  tools.Scope
	task   tasks.Task
}

func (k *Keeper) newDraft(tx *store.Tx, scope tools.Scope, s Schedule) (*draft, error) {
	task, _, err := tasks.ByID(tx, scope.Task)
	if s.Task = scope.Task; s.ID == 0 {
		s.State, s.Chat, s.Direct, s.Thread = Active, scope.Chat, scope.Direct, scope.Thread
		s.Sender, s.SenderName, s.Language = scope.Sender, scope.SenderName, scope.Language
	}
	return &draft{Schedule: s, keeper: k, scope: scope, task: task}, err
}

func isUnattended(scope tools.Scope) bool { return scope.Kind == tasks.Job || scope.Brief.Parent != 0 }

func (d *draft) setWhen(when string) error {
	k, zone := d.keeper, named(d.keeper.Zone)
	if d.ID != 0 && !strings.HasPrefix(d.Zone, "Etc/") {
		zone = d.zone()
	}
	r := reader{calendar: k.calendar(), now: store.Now().In(zone), chinese: d.Language == chat.Chinese}
	t, err := r.read(when)
	// A model that is asked for 工作日 tends to write Monday to Friday.
	meantOfficial := strings.Contains(d.task.Request, "工作日") && !strings.Contains(d.task.Request, "周五")
	if line, weekdays := strings.CutSuffix(string(t.rule), " * * 1-5"); weekdays && meantOfficial && isBeijingTime(t.first.Location().String()) {
		t.rule = Rule(onWorkdays + line + " * * *")
		t.first, err = t.rule.next(r.calendar, r.now, r.now.In(t.first.Location()))
	}
	if err != nil {
		return tools.Fail(toolcall.BadArguments, "cannot use the time %q: %w", clip.Line(when, 60), err)
	}
	if d.Rule, d.Zone, d.DueAt = t.rule, t.first.Location().String(), (store.Time{Time: t.first}); d.Rule != "" {
		d.Thread = "" // or each post would sink further into an old thread
	}
	return nil
}

func (d *draft) setText(tx *store.Tx, text string) error {
	if d.Text = strings.TrimSpace(text); d.Text == "" || utf8.RuneCountInString(d.Text) > longestText {
		return tools.Fail(toolcall.BadArguments, "the text must have 1 to %d characters", longestText)
	}
	request, own := d.task.Request, !d.scope.Brief.Tainted
	d.Brief.Bounds = d.scope.Bounds
	d.Brief.Tainted = d.scope.Tainted && (!own || !strings.Contains(request, d.Text) || strings.Contains(request, chat.Forwarded))
	if d.Kind == Reminder {
		return nil
	}
	if d.Given == "" && own {
		d.Given = clip.Line(request, longestText)
	}
	for _, link := range linkPattern().FindAllString(d.Text, mostLinks) {
		link = strings.TrimPrefix(strings.TrimPrefix(strings.TrimRight(link, ".,;:!?/"), "https://"), "http://")
		if strings.Contains(d.Given, link) {
			continue
		}
		if given, err := tasks.CameFromOutside(tx, d.Chat, link); err != nil {
			return err
		} else if given || own && strings.Contains(request, link) {
			d.Given += "\n" + link
		}
	}
	return nil
}

// check applies the limits on who may have what.
func (d *draft) check(tx *store.Tx) error {
	switch {
	case isUnattended(d.scope) && (d.Kind != Reminder || d.Rule != ""): // or one job could breed others, for ever and unasked
		return tools.Fail(toolcall.NotAllowed, "a run that nobody attends may set only a single plain reminder")
	case d.Kind == Watch && d.Rule == "":
		return tools.Fail(toolcall.BadArguments, `a watch needs a time that repeats, such as "every 1h"`)
	case d.ID != 0 || d.scope.Role != gates.Member:
		return nil
	}
	held, _, err := store.One(tx, store.Value[int], `SELECT count(*) FROM schedules WHERE sender = $1 AND chat > $2 AND chat < $3`,
		d.Sender, d.Chat.Channel()+":", d.Chat.Channel()+";")
	if limit := d.keeper.Settings.MemberLimit; held >= limit {
		return tools.Fail(toolcall.NotAllowed, `a member may have %d schedules, and this one has that many; they can say "reminders", then "cancel N"`, limit)
	}
	return err
}

// action is what the gates and the owner are shown. Its times count from the
// request, so that it is still the same action when the owner has said yes.
func (d *draft) action() toolcall.Action {
	action := toolcall.Action{Subject: d.Text, To: d.Chat}
	if d.Kind == Reminder {
		action.Speech = d.Text
	}
	if d.Kind == Watch && d.ID == 0 {
		action.Watches = d.Source
	}
	if d.Rule == "" {
		return action
	}
	var runs []string
	for at := d.task.CreatedAt.In(d.zone()); len(runs) < runsShown; {
		next, err := d.Rule.next(d.keeper.calendar(), at, at)
		if err != nil {
			break
		}
		at, runs = next, append(runs, next.Format(stamp))
	}
	times := func(language chat.Language) string {
		p := configs.PhrasesIn(language)
		return strings.ReplaceAll(d.Rule.words(p), "`", "") + " (" + d.Zone + ")" + p.Colon + strings.Join(append(runs, "…"), ", ")
	}
	action.Repeats = chat.InBoth(times)
	return action
}

// store writes the draft, unless its maker has the very same already, and reads the row back.
func (d *draft) store(tx *store.Tx) (Schedule, error) {
	s := d.Schedule
	twin, found, err := store.One(tx, columns, selectSchedules+`WHERE sender = $1 AND chat = $2 AND due_at BETWEEN $3 AND $4
		AND state || kind || rule || zone || source || text = $5 LIMIT 1`,
		s.Sender, s.Chat, store.Time{Time: s.DueAt.Add(-d.leeway())}, s.DueAt, string(Active)+string(s.Kind)+string(s.Rule)+s.Zone+s.Source+s.Text)
	switch {
	case err != nil:
	case s.ID != 0:
		err = rewrite(tx, s)
	case found:
		return twin, nil
	default:
		err = insert(tx, &s)
	}
	s, _, failed := ByID(tx, s.ID)
	return s, cmp.Or(err, failed)
}

// leeway is how much sooner a twin may be due: a span counts from whenever it was set.
func (d *draft) leeway() time.Duration {
	span, _ := d.Rule.span()
	return span
}
