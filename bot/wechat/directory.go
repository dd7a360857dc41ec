package wechat

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"reins/bot/wechat/content"
	"reins/bot/wechat/protocol"
)

const (
	namesLast = 10 * time.Minute // after this, a mention has its group's names checked
	// Members can cause look-ups by what they type, so each group's are paced.
	lookUpEvery, lookUpBurst = 10 * time.Second, 3
)

// directory is what one session knows of names. Only its listener uses it.
type directory struct {
	channel *Channel
	session *protocol.Session
	rooms   map[string]*room // by platform id
}

// room is a group or a DM.
type room struct {
	name      string
	service   bool
	members   map[string]string // what each is called there, by platform id
	names     content.Names
	fetchedAt time.Time
	changed   bool
	lookUps   *rate.Limiter
}

// heard is a message with all that only its moment can tell. It can be stored.
type heard struct {
	Raw                  content.Raw
	ChatName, SenderName string
	Mentions             content.Mentions
	QuotesBot            bool

	members map[string]string // the room's, which never change; a held message loses them
}

func newDirectory(c *Channel, session *protocol.Session) *directory {
	return &directory{channel: c, session: session, rooms: map[string]*room{}}
}

// read leaves out history, noise, and what the account itself said.
func (d *directory) read(ctx context.Context, news *protocol.News, since int64) (all []heard, err error) {
	for _, id := range news.Changed {
		d.markChanged(id)
	}
	self := d.session.Self.ID
	for _, raw := range news.Messages {
		if raw.RecentChats != "" && d.channel.missesChats() {
			if err := d.meetGroups(ctx, strings.Split(raw.RecentChats, ",")); err != nil {
				return nil, err
			}
		}
		said := content.Read(raw)
		if said.Kind == content.GroupChange {
			d.markChanged(raw.From)
			continue
		}
		if said.Kind == content.Noise || said.Sender == self || !strings.HasPrefix(raw.From, "@") || raw.Time < since {
			continue
		}
		r, err := d.roomFor(ctx, raw.From, said)
		if err != nil {
			return nil, err
		}
		if !r.service {
			all = append(all, heard{
				Raw: raw, ChatName: r.name, SenderName: r.members[said.Sender], Mentions: r.names.Find(said.Text),
				QuotesBot: said.Quote != nil && r.names.IsBot(said.Quote.Name), members: r.members,
			})
		}
	}
	return all, nil
}

func (d *directory) markChanged(id string) {
	if r := d.rooms[id]; r != nil {
		r.changed = true
	}
}

// roomFor looks a room up again if a message hints that its names are out of date.
func (d *directory) roomFor(ctx context.Context, id string, said content.Said) (*room, error) {
	if r := d.rooms[id]; r != nil {
		_, listed := r.members[said.Sender]
		found := r.names.Find(said.Text)
		usesNames := found.Bot || found.Others || found.Unknown || said.Quote != nil
		doubtful := r.changed || !listed || content.IsGroup(id) && (found.Unknown || usesNames && time.Since(r.fetchedAt) > namesLast)
		if r.changed && usesNames || doubtful && r.lookUps.Allow() {
			r.changed = true // so that a failed look-up is tried again
		} else {
			return r, nil
		}
	}
	if err := d.lookUp(ctx, id); err != nil {
		return nil, err
	}
	if d.rooms[id] == nil {
		d.note(protocol.Contact{ID: id})
	}
	d.rooms[id].changed = false
	return d.rooms[id], nil
}

// lookUp goes on without the names that WeChat refuses for good, or one group could stop them all.
func (d *directory) lookUp(ctx context.Context, ids ...string) error {
	contacts, err := d.session.Contacts(ctx, ids...)
	for _, contact := range contacts {
		d.note(contact)
	}
	return d.unlessHarmless(err)
}

func (d *directory) unlessHarmless(err error) error {
	if protocol.Passing(err) || protocol.Ended(err) {
		return err
	}
	d.channel.log.Warn("WeChat gave no names", "err", err)
	return nil
}

func (d *directory) note(contact protocol.Contact) {
	self := d.session.Self
	r := &room{
		name: contact.Name, service: contact.Service, fetchedAt: time.Now(),
		members: map[string]string{contact.ID: contact.Name}, lookUps: rate.NewLimiter(rate.Every(lookUpEvery), lookUpBurst),
	}
	if before := d.rooms[contact.ID]; before != nil {
		r.lookUps = before.lookUps
	}
	var others []string
	for _, member := range contact.Members {
		if r.members[member.ID] = cmp.Or(member.Nickname, member.Name); member.ID != self.ID {
			others = append(others, r.members[member.ID])
		}
	}
	r.names = content.NewNames(cmp.Or(r.members[self.ID], self.Name), self.Name, others)
	if d.rooms[contact.ID] = r; !contact.Service {
		d.channel.locked(func() { d.channel.ledger.See(contact, self.ID) })
	}
}

func (d *directory) meetGroups(ctx context.Context, ids []string) error {
	slices.Sort(ids)
	return d.lookUp(ctx, slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return !content.IsGroup(id) || d.rooms[id] != nil })...)
}

// meetAll looks at each group that the login lists, and each friend who may be a lost one.
func (d *directory) meetAll(ctx context.Context) error {
	book, err := d.session.AddressBook(ctx)
	if err := d.unlessHarmless(err); err != nil {
		return err
	}
	ids := strings.Split(d.session.RecentChats, ",")
	for _, contact := range book {
		var wanted bool
		d.channel.locked(func() { wanted = d.channel.ledger.Resembles(contact.Name, contact.Remark) })
		if ids = append(ids, contact.ID); wanted && !content.IsGroup(contact.ID) && contact.ID != d.session.Self.ID {
			d.note(contact)
		}
	}
	return d.meetGroups(ctx, ids)
}
