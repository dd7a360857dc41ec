package slack

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/slack-go/slack"

	"reins/bot"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/sleep"
)

const (
	longestName  = 40
	listedPages  = 10 // of people, at the start; the rest are looked up when they speak
	nameLife     = 24 * time.Hour
	namesEvery   = time.Second
	namesWaiting = 256
	mostNames    = 10_000
)

// entry is a person or a channel. Its name is empty if Slack would not say.
type entry struct {
	name    string
	team    string // of a person
	shared  bool   // of a channel: with another company
	private bool   // of a channel, whose name other chats must not learn
	since   time.Time
}

// sighting is an id that was met in a chat.
type sighting struct {
	id string
	in chat.ID
}

// names answers from memory at once, and notes what it lacks for a look-up later.
// A name is only ever shown.
type names struct {
	mu      sync.Mutex
	known   map[string]entry
	waiting map[sighting]bool
	wake    chan struct{}
}

func (n *names) get(id string) entry {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.known[id]
}

func (n *names) meet(id string, in chat.ID) entry {
	n.mu.Lock()
	defer n.mu.Unlock()
	e := n.known[id]
	if time.Since(e.since) > nameLife && len(n.waiting) < namesWaiting {
		n.waiting[sighting{id, in}] = true
		sleep.Wake(n.wake)
	}
	return e
}

func (n *names) put(id string, e entry) {
	n.mu.Lock()
	defer n.mu.Unlock()
	e.name, e.since = tidyName(e.name), time.Now()
	if n.known[id] = e; len(n.known) > mostNames {
		n.forgetOlderHalf()
	}
}

// forgetOlderHalf spares the shared channels, since who is answered there depends on the mark.
func (n *names) forgetOlderHalf() {
	ids := slices.SortedFunc(maps.Keys(n.known), func(a, b string) int { return n.known[a].since.Compare(n.known[b].since) })
	for _, id := range ids[:len(ids)/2] {
		if !n.known[id].shared {
			delete(n.known, id)
		}
	}
}

func (n *names) putUser(u *slack.User) {
	n.put(u.ID, entry{name: cmp.Or(u.Profile.DisplayName, u.Profile.RealName, u.RealName, u.Name), team: u.TeamID})
}

func (n *names) putChannel(c *slack.Channel) {
	n.put(c.ID, entry{name: c.Name, shared: c.IsExtShared, private: c.IsPrivate})
}

// noteShared takes an event's word that its channel is shared with another company.
func (n *names) noteShared(id string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	e := n.known[id]
	e.shared = true
	n.known[id] = e
}

// label names a channel for the owner, as Markdown.
func (n *names) label(id string) string { return literal.Span("#" + cmp.Or(n.get(id).name, id)) }

// tidyName leaves nothing that could pass for an id in brackets, a link or markup:
// a name is its bearer's text, and it goes into what other people have said.
func tidyName(name string) string {
	return clip.First(strings.Join(strings.FieldsFunc(name, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("-_'", r)
	}), " "), longestName)
}

// labelled gives each bare mention of a person or a public channel its name, where that is known.
func (n *names) labelled(text string, in chat.ID) string {
	pieces := strings.Split(text, "<")
	for i, piece := range pieces[1:] {
		inside, after, closed := strings.Cut(piece, ">")
		inside = strings.TrimSuffix(inside, "|")
		id, isID := idIn(inside, "UWCG")
		var e entry
		switch {
		case closed && isID && inside == "@"+id:
			e = n.meet(id, in)
		case closed && isID && inside == "#"+id:
			e = n.get(id)
		}
		if e.name != "" && !e.private {
			pieces[i+1] = inside + "|" + e.name + ">" + after
		}
	}
	return strings.Join(pieces, "<")
}

// listPeople learns most names before their bearers speak.
func (c *Channel) listPeople(ctx context.Context) {
	page := c.api.GetUsersPaginated(slack.GetUsersOptionLimit(pageSize))
	for range listedPages {
		more := false
		err := c.try(ctx, method{"users.list", 20}, func(ctx context.Context) (err error) {
			page, err = page.Next(ctx)
			more = !page.Done(err)
			return page.Failure(err)
		})
		if err != nil || !more {
			return
		}
		for i := range page.Users {
			c.names.putUser(&page.Users[i])
		}
	}
}

// keepNames looks up what was met without a name, and mends what was stored meanwhile.
func (c *Channel) keepNames(ctx context.Context, _ struct{}) {
	if !sleep.For(ctx, namesEvery) { // so that a quick reply has gone first
		return
	}
	c.names.mu.Lock()
	waiting := c.names.waiting
	c.names.waiting = map[sighting]bool{}
	c.names.mu.Unlock()

	var found []bot.Name
	for s := range waiting {
		isPerson := s.id != s.in.Address()
		if time.Since(c.names.get(s.id).since) > nameLife {
			c.lookUp(ctx, s.id, isPerson)
		}
		if e := c.names.get(s.id); e.name != "" && isPerson {
			found = append(found, bot.Name{In: s.in, User: chat.UserID(s.id), Text: shownName(e.name, c.isOutsider(e.team, s.in.Address()))})
		} else if e.name != "" {
			found = append(found, bot.Name{In: s.in, Text: "#" + e.name})
		}
	}
	if len(found) == 0 {
		return
	}
	if err := c.host.Commit(ctx, bot.Batch{Names: found}); err != nil && ctx.Err() == nil {
		c.log.Warn("some messages keep an id in place of a name", "err", err)
	}
}

// lookUp leaves an id that fails for now to be tried when it is next met.
func (c *Channel) lookUp(ctx context.Context, id string, isPerson bool) {
	m := method{"conversations.info", 40}
	if isPerson {
		m = method{"users.info", 60}
	}
	err := c.try(ctx, m, func(ctx context.Context) error {
		if isPerson {
			user, err := c.api.GetUserInfoContext(ctx, id)
			if err == nil {
				c.names.putUser(user)
			}
			return err
		}
		channel, err := c.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id})
		if err == nil {
			c.names.putChannel(channel)
		}
		return err
	})
	if code := codeOf(err); code == "user_not_found" || code == "channel_not_found" {
		c.names.put(id, entry{})
	}
}

// isOutsider reports whether a team is another company's. Within an Enterprise
// Grid, colleagues are in other teams too.
func (c *Channel) isOutsider(team, channel string) bool {
	self := c.identity()
	return team != "" && team != self.TeamID && team != self.EnterpriseID && (self.EnterpriseID == "" || c.names.get(channel).shared)
}

func shownName(name string, outsider bool) string {
	if outsider {
		return name + " (external)"
	}
	return name
}
