package ledger

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"reins/bot/wechat/protocol"
	"reins/internal/standin"
)

// group reads "name:abc", where each letter is a member.
func group(id, spelled string) protocol.Contact {
	name, members, _ := strings.Cut(spelled, ":")
	contact := protocol.Contact{ID: "@@" + id, Name: name, Members: []protocol.Contact{{ID: "@self", Name: "bot"}}}
	for _, member := range members {
		contact.Members = append(contact.Members, protocol.Contact{Name: string(member)})
	}
	return contact
}

func TestWhatIsOfferedAfterAFreshLogin(t *testing.T) {
	for name, c := range map[string]struct{ enabled, ignored, after, want string }{
		"the same group":                   {"study:abcd", "", "study:abce other:xyz", "0=0"},
		"two with the same members":        {"study:abcd chat:abcd", "", "study:abcd chat:abcd", "1=1 0=0"},
		"only the name":                    {"study:abcd", "", "study:xy", "0?0"},
		"renamed":                          {"study:abcd", "", "reading:abcd", "0?0"},
		"renamed, and its name taken":      {"study:abcd", "", "reading:abcd study:x", "0?0 0?1"},
		"an impostor beside it":            {"study:abcd", "", "study:abcd study:abc", "0?0 0?1"},
		"two of one name":                  {"study:abc study:xyz", "", "study:xyz study:abc", "0?1 1?0"},
		"only one of two is seen":          {"study:abc study:abc", "", "study:abc", "0?0 1?0"},
		"a namesake that was never in use": {"study:abc", "study:abc", "study:abc", "0?0"},
		"no names":                         {":ab", "", ":ab :xy", "0?0"},
		"a group that was never in use":    {"", "study:abc", "study:abc", ""},
	} {
		l, _ := Load(nil)
		keep, index := map[string]bool{}, map[string]int{}
		for i, spelled := range strings.Fields(c.enabled) {
			id := l.See(group(fmt.Sprint("old", i), spelled), "@self").ID
			keep[id], index[id] = true, i
		}
		if c.ignored != "" {
			l.See(group("ignored", c.ignored), "@self")
		}
		l.Detach(keep, "")
		for i, spelled := range strings.Fields(c.after) {
			index[l.See(group(fmt.Sprint("new", i), spelled), "@self").ID] = i
		}
		got, want := map[string]bool{}, map[string]bool{}
		for _, m := range l.Matches() {
			got[fmt.Sprintf("%d%s%d", index[m.Lost.ID], map[bool]string{true: "=", false: "?"}[m.Clear], index[m.Found.ID])] = true
		}
		for match := range strings.FieldsSeq(c.want) {
			want[match] = true
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %s (= is clear)", name, got, c.want)
		}
	}
}

// world drives a ledger at random, and knows which ids the owner has given to which.
type world struct {
	*Ledger
	login  int
	stored map[string][]byte
	given  map[string]string // our id, by platform id
	labels map[int]string
}

func (w *world) see(t *rapid.T) {
	spelled := rapid.SampledFrom([]string{"a", "b", ""}).Draw(t, "name") + ":" + rapid.SampledFrom([]string{"pqr", "pqrs", "x"}).Draw(t, "members")
	contact := group(fmt.Sprint(w.login, "-", rapid.IntRange(0, 3).Draw(t, "group")), spelled)
	blank, _ := Load(nil)
	if w.given[contact.ID] == "" {
		w.given[contact.ID] = blank.IDOf(contact.ID)
	}
	w.See(contact, "@self")
}

func (w *world) logIn(t *rapid.T) {
	keep := map[string]bool{}
	for _, p := range w.Peers(func(p *Peer) bool { return p.Candidate == nil }) {
		keep[p.ID] = rapid.IntRange(0, 4).Draw(t, "enabled") > 0
	}
	w.Detach(keep, "")
	w.login++
	clear(w.given)
}

func (w *world) decide(t *rapid.T) {
	matches := w.Matches()
	if len(matches) == 0 {
		t.Skip("nothing is on offer")
	}
	if m := rapid.SampledFrom(matches).Draw(t, "match"); rapid.Bool().Draw(t, "yes") {
		w.given[m.Found.Platform] = m.Lost.ID
		w.Attach(m.Lost, m.Found)
	} else {
		w.Refuse(m)
	}
	w.Settle()
}

func (w *world) check(t *rapid.T) {
	w.Offer()
	for platform, id := range w.given {
		if w.IDOf(platform) != id || w.Peer(id).Platform != platform {
			t.Fatalf("%s is %s, and the owner made it %s", platform, w.IDOf(platform), id)
		}
	}
	for _, m := range w.Matches() {
		pair := m.Lost.ID + m.Found.ID
		if before := w.labels[m.Label]; m.Label < 1 || before != "" && before != pair {
			t.Fatalf("label %d names %s, and before that %s", m.Label, pair, before)
		}
		w.labels[m.Label] = pair
		namesakes := w.Peers(func(p *Peer) bool {
			return p.Platform == "" && p.Name == m.Found.Name && m.Found.Candidate.Labels[p.ID] != refused
		})
		if m.Clear && len(namesakes) != 1 {
			t.Fatalf("a match is clear among %d lost groups of its name", len(namesakes))
		}
	}
	maps.Copy(w.stored, w.Changes())
	maps.DeleteFunc(w.stored, func(_ string, value []byte) bool { return value == nil })
	reloaded, err := Load(w.stored)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(w.peers, reloaded.peers) + cmp.Diff(w.live, reloaded.live) + cmp.Diff(w.lastLabel, reloaded.lastLabel); diff != "" {
		t.Fatalf("a restart would change the ledger:\n%s", diff)
	}
}

func TestOnlyTheOwnerMovesAnID(t *testing.T) {
	standin.Property(t, 60, func(t *rapid.T) {
		w := &world{stored: map[string][]byte{}, given: map[string]string{}, labels: map[int]string{}}
		w.Ledger, _ = Load(nil)
		t.Repeat(map[string]func(*rapid.T){"see": w.see, "see another": w.see, "log in": w.logIn, "decide": w.decide, "": w.check})
	})
}
