package memory

import (
	"cmp"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"reins/internal/chat"
	"reins/internal/store"
)

// Each recall adds 1 to a note's heat. A resident note needs no recalling, so
// the marks are far apart: one that has moved in stays for a month at least.
const (
	halfLife = 14 * 24 * time.Hour
	hot      = 2.5
	cold     = 0.5
	hottest  = 16

	openProposals = 3 // in one chat
)

// Consent is the owner's word on a member's note becoming resident.
type Consent string

// Only Asked is not final.
const (
	Asked    Consent = "asked"
	Admitted Consent = "admitted"
	Declined Consent = "declined"
	Outdated Consent = "outdated" // the note changed or cooled before the owner answered
)

// Proposal asks the owner to let a member's note become resident. It is bound
// to one version, so a yes covers only the text that was shown.
type Proposal struct {
	ID      int64
	Note    Note
	Consent Consent
}

func (n Note) heatAt(now time.Time) float64 {
	return n.heat * math.Exp2(-float64(max(0, now.Sub(n.warmedAt.Time)))/float64(halfLife))
}

// Warm records that a note was recalled. The prompt changes only at the next Rebalance.
func Warm(tx *store.Tx, in chat.ID, number int64, now time.Time) error {
	n, found, err := lastVersion(tx, in, number)
	if !found {
		return err
	}
	return tx.Exec(`UPDATE notes SET heat = $2, warmed_at = $3 WHERE message_id = $1`, n.ID, min(n.heatAt(now)+1, hottest), store.Time{Time: now})
}

// Rebalance is the nightly step. In each chat it makes the hottest notes
// resident, within the room that Resident will be given, and lets cold ones go.
// It returns the proposals that are new, so a repeat changes and returns nothing.
func Rebalance(tx *store.Tx, now time.Time, room int) (proposals []Proposal, err error) {
	chats, err := store.All(tx, store.Value[chat.ID], `SELECT DISTINCT chat FROM notes ORDER BY chat`)
	if err != nil {
		return nil, err
	}
	for _, in := range chats {
		notes, err := store.All(tx, noteColumns, selectNotes+`AND n.chat = $1 AND m.role = 'note' AND n.held_from <= $2`, in, store.Time{Time: now})
		if err != nil {
			return nil, err
		}
		slices.SortFunc(notes, func(a, b Note) int {
			return cmp.Or(cmp.Compare(b.heatAt(now), a.heatAt(now)), cmp.Compare(a.Number, b.Number))
		})
		if err := arrange(tx, in, notes, now, room); err != nil {
			return nil, err
		}
		made, err := propose(tx, notes, now)
		if err != nil {
			return nil, err
		}
		proposals = append(proposals, made...)
	}
	return proposals, nil
}

func arrange(tx *store.Tx, in chat.ID, hottestFirst []Note, now time.Time, room int) error {
	_, room, err := instructionsWithin(tx, in, room)
	toList := listedNotes
	for _, n := range hottestFirst {
		var at place
		switch length := utf8.RuneCountInString(n.residentLine()); {
		case n.mayReside(now) && length <= room:
			at, room = resident, room-length
		case n.ByOwner && toList > 0:
			at, toList = listed, toList-1
		}
		if at != n.place {
			err = cmp.Or(err, tx.Exec(`UPDATE notes SET place = $2 WHERE message_id = $1`, n.ID, at))
		}
	}
	return err
}

func (n Note) mayReside(now time.Time) bool {
	if n.consent == Admitted || n.place == resident {
		return n.heatAt(now) >= cold
	}
	return n.ByOwner && n.heatAt(now) >= hot
}

// propose leaves out notes made in a DM, which the owner has not asked to see.
func propose(tx *store.Tx, hottestFirst []Note, now time.Time) (made []Proposal, err error) {
	waiting := 0
	for _, n := range hottestFirst {
		switch {
		case n.consent == Asked && n.heatAt(now) < cold:
			err = cmp.Or(err, tx.Exec(`UPDATE notes SET consent = $2 WHERE message_id = $1`, n.ID, Outdated))
		case n.consent == Asked:
			waiting++
		}
	}
	for _, n := range hottestFirst {
		if err != nil || n.heatAt(now) < hot || waiting+len(made) >= openProposals {
			break
		}
		if n.ByOwner || n.Direct || n.consent != "" && n.consent != Outdated {
			continue
		}
		p := Proposal{Note: n, Consent: Asked}
		if p.ID, err = store.NextNumber(tx); err == nil {
			err = tx.Exec(`UPDATE notes SET proposal = $2, consent = $3 WHERE message_id = $1`, n.ID, p.ID, Asked)
		}
		made = append(made, p)
	}
	return made, err
}

// ProposalByID reports false if the number is not a proposal's. One whose note
// has since been hidden comes without the note.
func ProposalByID(tx *store.Tx, id int64) (Proposal, bool, error) {
	n, found, err := store.One(tx, noteColumns, selectNotes+`AND n.proposal <> 0 AND n.proposal = $1`, id)
	p := Proposal{ID: id, Note: n, Consent: n.consent}
	if n.role != OpenNote && p.Consent == Asked {
		p.Consent = Outdated
	}
	if n.role == Hidden {
		p.Note = Note{}
	}
	return p, found, err
}

// Admit is the owner's yes: the note moves in at the next Rebalance. It returns
// the proposal as it stood, so any Consent but Asked means that nothing changed.
func Admit(tx *store.Tx, id int64) (Proposal, bool, error) { return decide(tx, id, Admitted) }

// Decline is the owner's no: that text is not proposed again. It returns what Admit does.
func Decline(tx *store.Tx, id int64) (Proposal, bool, error) { return decide(tx, id, Declined) }

func decide(tx *store.Tx, id int64, answer Consent) (Proposal, bool, error) {
	p, found, err := ProposalByID(tx, id)
	if p.Consent == Asked {
		err = tx.Exec(`UPDATE notes SET consent = $2 WHERE message_id = $1`, p.Note.ID, answer)
	}
	return p, found, err
}
