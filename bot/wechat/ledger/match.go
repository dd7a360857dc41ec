package ledger

import "slices"

const (
	refused = -1

	// A group under another name is a match if it shares this much of its members.
	leastShared   = 3
	renamedShare  = 0.8
	familiarShare = 0.5 // under the same name, this much makes it familiar
)

// Match is a guess that a new chat is a lost one.
type Match struct {
	Lost, Found *Peer
	Label       int  // by which the owner names it; 0 until it is offered
	Shared      int  // members
	Clear       bool // a group with the same name, most of the same members, and no namesake
}

// Renamed reports whether the match rests on members alone.
func (m Match) Renamed() bool { return m.Lost.Name != m.Found.Name || m.Lost.Name == "" }

func (m Match) share() float64 {
	return float64(m.Shared) / float64(max(len(m.Lost.Members), len(m.Found.Members), 1))
}

func (m Match) familiar() bool { return !m.Renamed() && m.share() >= familiarShare }

func compare(lost, found *Peer) (m Match, likely bool) {
	m = Match{Lost: lost, Found: found}
	if found.Candidate != nil {
		m.Label = found.Candidate.Labels[lost.ID]
	}
	if lost.Platform != "" || lost.IsGroup() != found.IsGroup() || m.Label == refused {
		return m, false
	}
	needed := 0 // every pair of groups is compared, so most must be given up early
	if m.Renamed() {
		needed = int(renamedShare * float64(max(len(lost.Members), len(found.Members))))
	}
	for a, b := lost.Members, found.Members; len(a) > 0 && len(b) > 0; {
		switch {
		case m.Shared+min(len(a), len(b)) < needed:
			return m, false
		case a[0].Name < b[0].Name:
			a = a[1:]
		case a[0].Name > b[0].Name:
			b = b[1:]
		default:
			a, b, m.Shared = a[1:], b[1:], m.Shared+1
		}
	}
	if !lost.IsGroup() {
		return m, !m.Renamed() || lost.Remark != "" && lost.Remark == found.Remark
	}
	unnamed := lost.Name == "" && found.Name == ""
	return m, !m.Renamed() || m.share() >= renamedShare && (m.Shared >= leastShared || unnamed)
}

func (l *Ledger) resemblesAny(found *Peer) bool {
	for _, lost := range l.peers {
		if _, likely := compare(lost, found); likely {
			return true
		}
	}
	return false
}

// Resembles reports whether a person has the name of a lost one.
func (l *Ledger) Resembles(name, remark string) bool {
	return l.resemblesAny(&Peer{Name: name, Remark: remark})
}

// Matches lists what the owner could attach. It leaves out a match that better
// ones make pointless, and those for the owner's own DM.
func (l *Ledger) Matches() (all []Match) {
	candidates := l.Peers(func(p *Peer) bool { return p.Candidate != nil })
	namesakes, familiar, clearly := map[*Peer]int{}, map[*Peer]bool{}, map[*Peer]bool{}
	for _, lost := range l.Lost() {
		for _, found := range candidates {
			m, likely := compare(lost, found)
			if !likely || lost.Owner {
				continue
			}
			if all = append(all, m); !m.Renamed() {
				namesakes[lost]++
				namesakes[found]++
			}
			if m.familiar() {
				familiar[lost], familiar[found] = true, true
			}
		}
	}
	for i, m := range all {
		if m.familiar() && !m.Lost.Twin && namesakes[m.Lost] == 1 && namesakes[m.Found] == 1 {
			all[i].Clear, clearly[m.Lost], clearly[m.Found] = true, true, true
		}
	}
	return slices.DeleteFunc(all, func(m Match) bool {
		return !m.Clear && (clearly[m.Lost] || clearly[m.Found]) || !m.familiar() && familiar[m.Lost] && familiar[m.Found]
	})
}

// Offer labels the matches, and reports whether any is new. A label is never
// used twice, and a match that is offered as unclear stays so.
func (l *Ledger) Offer() (news bool) {
	for _, m := range l.Matches() {
		if !m.Clear && !m.Lost.Twin {
			m.Lost.Twin, l.dirty[m.Lost.ID] = true, true
		}
		if m.Label == 0 {
			l.lastLabel++
			l.label(m, l.lastLabel)
			news = true
		}
	}
	return news
}

// Refuse records the owner's word that a match is wrong.
func (l *Ledger) Refuse(m Match) { l.label(m, refused) }

func (l *Ledger) label(m Match, label int) {
	c := m.Found.Candidate
	if c.Labels == nil {
		c.Labels = map[string]int{}
	}
	c.Labels[m.Lost.ID], l.dirty[m.Found.ID] = label, true
}

// Namesakes guesses which members of a lost group are which of a new one, by
// the names that one member bears on each side. It maps our old ids to the new.
func (l *Ledger) Namesakes(lost, found *Peer) map[string]string {
	before, after := soleBearers(lost), soleBearers(found)
	heirs := map[string]string{}
	for name, old := range before {
		if old != "" && after[name] != "" {
			heirs[old] = l.IDOf(after[name])
		}
	}
	return heirs
}

// Aliases lists all our ids that may turn out to be a candidate's, and those that may be of someone who speaks there.
func (l *Ledger) Aliases(found *Peer, speaker string) (chats, people []string) {
	chats, people = []string{found.ID}, []string{l.IDOf(speaker)}
	place := slices.IndexFunc(found.Members, func(m Member) bool { return m.ID == speaker })
	for _, lost := range l.peers {
		if _, likely := compare(lost, found); !likely {
			continue
		}
		if chats = append(chats, lost.ID); !lost.IsGroup() {
			people = append(people, lost.ID)
		}
		for _, member := range lost.Members {
			if place >= 0 && member.Name == found.Members[place].Name {
				people = append(people, member.ID)
			}
		}
	}
	return chats, people
}

// soleBearers gives an empty id for a name that several bear.
func soleBearers(group *Peer) map[uint32]string {
	ids := map[uint32]string{}
	for _, member := range group.Members {
		if _, taken := ids[member.Name]; taken {
			member.ID = ""
		}
		ids[member.Name] = member.ID
	}
	return ids
}
