package reflection

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"reins/internal/lazy"
	"reins/internal/store"
	"reins/memory"
	"reins/tasks"
)

const (
	mostTidied = 10
	alike      = 0.5 // of a note's pairs of letters are in the one that replaces it
)

type stale struct {
	Note  id     `json:"note"`
	Until string `json:"until"`
}

var digits = lazy.Regexp(`\d+`)

// reconcile closes the notes that code agrees are duplicates or past their date.
// Their history stays, and a note that the model leaves out is kept.
func (n *night) reconcile(tx *store.Tx, b brief, t thoughts) (err error) {
	open, closed := maps.Clone(b.notes), 0
	retire := func(number id) {
		note := open[number]
		delete(open, number)
		versions, failed := memory.History(tx, note.Chat, note.Number)
		if err = cmp.Or(err, failed); err == nil && closed < mostTidied && len(versions) > 0 && versions[len(versions)-1].ID == note.ID {
			by := memory.Author{Chat: note.Chat, Direct: note.Direct, User: "reflection", Name: "reflection", IsOwner: true, Now: time.Now()}
			_, err = memory.Retire(tx, by, note.Number, time.Time{})
			closed++
		}
	}
	for _, d := range slices.Concat(copies(b.Notes, open), t.Duplicates) {
		if keep, drop := open[d.Keep], open[d.Drop]; keep.ID != 0 && drop.ID != 0 && keep.ID != drop.ID && covers(keep, drop) {
			retire(d.Drop)
		}
	}
	for _, s := range t.Stale {
		until, failed := time.ParseInLocation(time.DateOnly, s.Until, n.zone())
		if note := open[s.Note]; failed == nil && isPast(note, until) {
			retire(s.Note)
		}
	}
	if err != nil || closed == 0 {
		return err
	}
	before, err := tasks.Mark(tx, markTidied+b.Day)
	earlier, _ := strconv.Atoi(before) // 0 if there is no mark
	return cmp.Or(err, tasks.SetMark(tx, markTidied+b.Day, strconv.Itoa(earlier+closed)))
}

// copies finds, with no model, the notes that differ only in case, width and punctuation.
func copies(shown []shownNote, notes map[id]memory.Note) (found []overlap) {
	first := map[string]id{}
	for _, s := range shown {
		text := string(letters(notes[s.ID].Text))
		if earlier, ok := first[text]; ok {
			found = append(found, overlap{Keep: earlier, Drop: s.ID})
		} else {
			first[text] = s.ID
		}
	}
	return found
}

// letters keeps the signs that can carry the meaning, as in C# or -5.
func letters(text string) []rune {
	return slices.DeleteFunc([]rune(strings.ToLower(norm.NFKC.String(text))), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`.,;:!?'"()。、“”‘’「」`, r)
	})
}

func numbersIn(text string) (numbers []int) {
	for _, run := range digits().FindAllString(norm.NFKC.String(text), -1) {
		number, _ := strconv.Atoi(run) // one too large stands as the largest
		numbers = append(numbers, number)
	}
	return numbers
}

// covers reports whether one note may stand for another. Only its author's or
// the owner's can, since "I" differs, and no member may displace another's word.
func covers(keep, drop memory.Note) bool {
	if keep.Author != drop.Author && !keep.ByOwner {
		return false
	}
	kept, dropped, shared := string(letters(keep.Text)), letters(drop.Text), 0
	for i := 1; i < len(dropped); i++ {
		if strings.Contains(kept, string(dropped[i-1:i+1])) {
			shared++
		}
	}
	numbers := numbersIn(keep.Text)
	losesANumber := slices.ContainsFunc(numbersIn(drop.Text), func(n int) bool { return !slices.Contains(numbers, n) })
	return float64(shared) >= alike*float64(len(dropped)-1) && !losesANumber
}

// isPast needs a date that lay ahead when the note was written, that the note names, and that is over.
func isPast(note memory.Note, until time.Time) bool {
	end := until.AddDate(0, 0, 1)
	return note.ID != 0 && end.After(note.LearnedAt.Time) && end.Before(time.Now()) && slices.Contains(numbersIn(note.Text), until.Day())
}
