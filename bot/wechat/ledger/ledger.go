// Package ledger gives WeChat's chats ids that outlast a login. The platform's
// own do not, and anyone can take a name. So after a fresh login a known chat
// is lost until the owner says which of the new ones it is; names and members
// only suggest the answer. It does no I/O, and is not safe for concurrent use.
package ledger

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"reins/bot/wechat/content"
	"reins/bot/wechat/protocol"
)

const (
	// Prefix begins the keys under which a ledger is stored.
	Prefix = "ledger/"

	labelKey = Prefix + "label"
	peerKeys = Prefix + "peer/"
	idBytes  = 6
	examples = 3
)

// Peer is a group, or a person in a DM.
type Peer struct {
	ID       string
	Platform string `json:",omitempty"` // empty while it is lost
	Name     string
	Remark   string   `json:",omitempty"`
	Members  []Member `json:",omitempty"` // in the order of their names

	Owner bool `json:",omitempty"` // it is lost, and was the owner: only a pairing code attaches it
	Twin  bool `json:",omitempty"` // another has borne its name
	// Inherits are candidates from earlier logins, whose held messages wait with this lost chat.
	Inherits []string `json:",omitempty"`

	Candidate *Candidate `json:",omitempty"`
	Merged    bool       `json:",omitempty"` // it turned out to be a lost chat; it is kept for letters already addressed to it
}

// Member is someone in a group.
type Member struct {
	Name uint32 // a checksum
	ID   string // the platform's, or ours once the group is lost
}

// Candidate is what is kept of a new chat while it may be a lost one.
type Candidate struct {
	Labels   map[string]int `json:",omitempty"` // by lost id: the label of a match that was offered, or refused
	Examples []string       `json:",omitempty"` // some members' names
	Held     int            `json:",omitempty"` // how many messages it has had
}

// IsGroup tells a group from a person.
func (p *Peer) IsGroup() bool { return strings.HasPrefix(p.ID, "g") }

// Ledger is all the peers.
type Ledger struct {
	peers     map[string]*Peer
	live      map[string]*Peer // by platform id
	lastLabel int
	dirty     map[string]bool
}

// Load reads what Changes gave.
func Load(stored map[string][]byte) (*Ledger, error) {
	l := &Ledger{peers: map[string]*Peer{}, live: map[string]*Peer{}, dirty: map[string]bool{}}
	for key, value := range stored {
		var err error
		if key == labelKey {
			err = json.Unmarshal(value, &l.lastLabel)
		} else {
			p := &Peer{}
			err = json.Unmarshal(value, p)
			if l.peers[p.ID] = p; p.Platform != "" && !p.Merged {
				l.live[p.Platform] = p
			}
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", key, err)
		}
	}
	return l, nil
}

// Changes returns what must be stored since the last call. A nil value deletes its key.
func (l *Ledger) Changes() map[string][]byte {
	changes := map[string][]byte{}
	for id := range l.dirty {
		changes[labelKey] = fmt.Append(nil, l.lastLabel)
		if changes[peerKeys+id] = nil; l.peers[id] != nil {
			changes[peerKeys+id], _ = json.Marshal(l.peers[id]) // plain data cannot fail
		}
	}
	clear(l.dirty)
	return changes
}

// IDOf is our id for a platform's. It needs no entry, so a group's members have none.
func (l *Ledger) IDOf(platform string) string {
	if p := l.live[platform]; p != nil {
		return p.ID
	}
	digest, initial := sha256.Sum256([]byte(platform)), "u"
	if content.IsGroup(platform) {
		initial = "g"
	}
	return initial + hex.EncodeToString(digest[:idBytes])
}

// IsID reports whether text has the shape of our ids.
func IsID(text string) bool {
	return len(text) == 1+2*idBytes && strings.ContainsAny(text[:1], "gu") && strings.Trim(text[1:], "0123456789abcdef") == ""
}

// Peer returns nil for an id that has no entry.
func (l *Ledger) Peer(id string) *Peer { return l.peers[id] }

// Peers lists those that fit, in a fixed order.
func (l *Ledger) Peers(fits func(*Peer) bool) []*Peer {
	all := slices.DeleteFunc(slices.Collect(maps.Values(l.peers)), func(p *Peer) bool { return !fits(p) })
	slices.SortFunc(all, func(a, b *Peer) int { return strings.Compare(a.Name+" "+a.ID, b.Name+" "+b.ID) })
	return all
}

// Lost lists the chats that wait to be attached.
func (l *Ledger) Lost() []*Peer { return l.Peers(func(p *Peer) bool { return p.Platform == "" }) }

// LostOwner returns the owner's DM if it is lost.
func (l *Ledger) LostOwner() *Peer {
	for _, p := range l.peers {
		if p.Owner {
			return p
		}
	}
	return nil
}

// See notes how a chat looks now. Only at first sight can it become a
// candidate, so renaming a chat that is in use does not get it held.
func (l *Ledger) See(contact protocol.Contact, self string) *Peer {
	seen := Peer{ID: l.IDOf(contact.ID), Platform: contact.ID, Name: contact.Name, Remark: contact.Remark}
	var names []string
	for _, member := range contact.Members {
		if member.ID != self {
			seen.Members = append(seen.Members, Member{crc32.ChecksumIEEE([]byte(member.Name)), member.ID})
			names = append(names, member.Name)
		}
	}
	slices.SortStableFunc(seen.Members, func(a, b Member) int { return cmp.Compare(a.Name, b.Name) })
	p := l.live[contact.ID]
	switch {
	case p == nil:
		p = &seen
		if l.resemblesAny(p) {
			p.Candidate = &Candidate{Examples: slices.Clone(names[:min(len(names), examples)])}
		}
		l.peers[p.ID], l.live[p.Platform] = p, p
	case p.Name == seen.Name && p.Remark == seen.Remark && slices.Equal(p.Members, seen.Members):
		return p
	}
	p.Name, p.Remark, p.Members, l.dirty[p.ID] = seen.Name, seen.Remark, seen.Members, true
	return p
}

// Hold counts a candidate's message, and returns its place in their order.
func (l *Ledger) Hold(candidate *Peer) int {
	c := candidate.Candidate
	c.Held, l.dirty[candidate.ID] = c.Held+1, true
	return c.Held
}

// Detach is a fresh login: the chats to keep are lost, and the rest forgotten.
// It returns the candidates whose held messages nobody can now claim.
func (l *Ledger) Detach(keep map[string]bool, owner string) (unclaimed []string) {
	inherited := map[string]bool{}
	for _, m := range l.Matches() {
		if m.Clear && keep[m.Lost.ID] {
			m.Lost.Inherits, inherited[m.Found.ID] = append(m.Lost.Inherits, m.Found.ID), true
		}
	}
	bearers := map[string]int{}
	for _, p := range l.live {
		if p.Candidate == nil && p.IsGroup() {
			bearers[p.Name]++
		}
	}
	for id, p := range l.peers {
		l.dirty[id] = true
		if p.Candidate != nil && !inherited[id] {
			unclaimed = append(unclaimed, id)
		}
		p.Owner = id == owner || p.Owner && owner == ""
		if !keep[id] && !p.Owner || p.Merged || p.Candidate != nil {
			unclaimed = append(unclaimed, p.Inherits...)
			delete(l.peers, id)
			continue
		}
		if p.Platform == "" {
			p.Twin = p.Twin || bearers[p.Name] > 0
		} else {
			p.Platform, p.Twin = "", bearers[p.Name] > 1
			for i, member := range p.Members {
				p.Members[i].ID = l.IDOf(member.ID)
			}
		}
	}
	clear(l.live)
	return unclaimed
}

// Attach makes a live chat the lost one. It returns the ids under which messages are held for it, oldest first.
func (l *Ledger) Attach(lost, found *Peer) (held []string) {
	held = slices.Concat(lost.Inherits, []string{found.ID})
	*lost = Peer{ID: lost.ID, Platform: found.Platform, Name: found.Name, Remark: found.Remark, Members: found.Members}
	*found = Peer{ID: found.ID, Platform: found.Platform, Merged: true}
	l.live[lost.Platform], l.dirty[lost.ID], l.dirty[found.ID] = lost, true, true
	return held
}

// Settle makes ordinary chats of the candidates that nothing lost resembles any more, and returns their ids.
func (l *Ledger) Settle() (settled []string) {
	for _, p := range l.live {
		if p.Candidate != nil && !l.resemblesAny(p) {
			p.Candidate, l.dirty[p.ID], settled = nil, true, append(settled, p.ID)
		}
	}
	return settled
}
