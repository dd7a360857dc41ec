// Package pages is what the console shows. A page is drawn from one snapshot,
// by queries that an index bounds. A button does what a chat command does, by
// the same code. All text is escaped; only the bot's own words are Markdown.
package pages

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"golang.org/x/text/width"
	g "maragu.dev/gomponents"

	"reins/bot/command"
	"reins/bot/room"
	"reins/bot/web"
	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
	"reins/tasks/tools"
)

// Pages has what the pages draw on.
type Pages struct {
	DB          *store.DB
	Commands    *command.Set
	Room        *room.Channel
	Tools       *tools.Dispatcher
	Rules       []gates.Permission   // the owner's permissions
	Permissions []configs.Permission // as the settings have them, in the same order
	Attempts    func(tx *store.Tx, task int64) ([]Attempt, error)

	console  *web.Console
	calendar calendar
}

// Mount adds every page and action.
func (p *Pages) Mount(console *web.Console) {
	p.console = console
	for _, mount := range []func(){
		p.mountOverview, p.mountRoom, p.mountTasks, p.mountDecisions, p.mountRules,
		p.mountMemory, p.mountSchedules, p.mountReports, p.mountChats, p.mountChanges,
	} {
		mount()
	}
}

// look is one drawing of a page. It keeps the first error, so that drawing need not stop to check.
type look struct {
	*Pages
	*web.Visit
	tx     *store.Tx
	words  *configs.Phrases
	office *tasks.Office
	err    error
}

func (p *Pages) look(v *web.Visit, tx *store.Tx) *look {
	return &look{Pages: p, Visit: v, tx: tx, words: v.Phrases(), office: p.Commands.Office}
}

func (l *look) check(err error) { l.err = cmp.Or(l.err, err) }

func (l *look) need(found bool, err error) bool {
	if l.check(err); !found {
		l.check(l.NotFound())
	}
	return l.err == nil
}

func (p *Pages) draw(v *web.Visit, draw func(*look) web.Page) (page web.Page, _ error) {
	err := p.DB.Read(v.Context(), func(tx *store.Tx) error {
		l := p.look(v, tx)
		page = draw(l)
		return l.err
	})
	return page, err
}

func (p *Pages) page(path string, draw func(*look) web.Page) {
	p.console.Page(path, func(v *web.Visit) (web.Page, error) { return p.draw(v, draw) })
}

func (p *Pages) live(path string, prepare func(context.Context), draw func(*look) g.Node) {
	p.console.Live("/live"+path, prepare, func(v *web.Visit, tx *store.Tx) (g.Node, error) {
		l := p.look(v, tx)
		return draw(l), l.err
	})
}

func livePart(path string, part g.Node) g.Node { return web.LivePart("/live"+path, part) }

func (p *Pages) asOwner(v *web.Visit, do func(command.Owner) error) error {
	return p.DB.Write(v.Context(), func(tx *store.Tx) error {
		owner, err := p.Commands.AsOwner(tx, room.Message(room.DM, room.Owner, ""), v.Language)
		if err != nil {
			return err
		}
		return do(owner)
	})
}

// command serves a button, and shows the command's answer on the page that had it.
func (p *Pages) command(path string, do func(command.Owner, *web.Visit) (string, error)) {
	p.console.Action(path, func(v *web.Visit) (outcome web.Outcome, _ error) {
		err := p.asOwner(v, func(owner command.Owner) (err error) {
			outcome.Notice, err = do(owner, v)
			return err
		})
		return outcome, err
	})
}

// number reads what a person typed, and gives 0 if that is no number.
func number(typed string) int64 {
	n, err := strconv.ParseInt(strings.Trim(width.Fold.String(typed), "# "), 10, 64)
	if err != nil {
		return 0
	}
	return max(n, 0)
}

func numberIn(v *web.Visit) int64 { return number(v.PathValue("n")) }

func chatIn(v *web.Visit) chat.ID { return chat.ID(v.Field("chat")) }
