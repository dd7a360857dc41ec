package whole

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"reins/configs"
	"reins/internal/lazy"
)

// Sizes are in bytes, which follow tokens in Chinese and English alike.
const (
	// Fits is the most that is shown as it is. The judge can see all of that too.
	Fits = 40_000
	// Limit is the most that is read in pieces.
	Limit = 750_000

	largestPiece = 25_000
	allExtracts  = 30_000
	leftOut      = " […] "
)

// Piece is a stretch of a text, and what a model picked from it.
type Piece struct {
	From, To int    // in characters
	Text     string // all of it
	Extract  string // the sentences picked, under their headings
	Err      error  // it was not read

	sentences []sentence
	under     [2]sentence // the heading and the page in which it begins
}

// Read has the model read all of a text of up to Limit bytes. A piece that
// fails spares the others, so an error means only that ctx has ended.
func Read(ctx context.Context, model Model, text string) ([]Piece, error) {
	pieces, readers := cut(text), Readers()
	for i := range pieces {
		readers.Go(func() error {
			pieces[i].Err = pieces[i].read(ctx, model, allExtracts/len(pieces))
			return context.Cause(ctx)
		})
	}
	return pieces, readers.Wait()
}

// cut makes pieces of about one size, so that they end together and earn equal shares.
func cut(text string) (pieces []Piece) {
	size := len(text) / (1 + len(text)/largestPiece)
	var p Piece
	var section, page sentence
	start, end := 0, 0
	for _, s := range sentencesOf(text) {
		p.sentences, end = append(p.sentences, s), end+len(s.text)
		if s.isPageMark() {
			page = s
		} else if s.heading {
			section = s
		}
		if end == len(text) || end-start >= size && !s.heading {
			p.Text = text[start:end]
			p.To = p.From + utf8.RuneCountInString(p.Text)
			pieces, start = append(pieces, p), end
			p = Piece{From: p.To, under: [2]sentence{section, page}}
		}
	}
	return pieces
}

func (p *Piece) read(ctx context.Context, model Model, room int) error {
	var numbered strings.Builder
	for i, s := range p.sentences {
		fmt.Fprintf(&numbered, "<%d> %s\n", i+1, strings.TrimSpace(s.text))
	}
	most := max(1, min(room, len(p.Text)/2)*len(p.sentences)/len(p.Text))
	fmt.Fprintf(&numbered, "\nGive up to %d numbers, the most important first.", most)
	reply, err := model.Ask(ctx, configs.ExtractPrompt, numbered.String())
	if err != nil {
		return err
	}
	picks := numbersIn(reply, len(p.sentences))
	if len(picks) == 0 {
		return errors.New("the model picked no sentence")
	}
	picked := map[int]bool{}
	for _, n := range picks {
		if size := len(p.sentences[n-1].text); !picked[n-1] && size <= room {
			picked[n-1], room = true, room-size
		}
	}
	p.Extract = p.extract(picked)
	return nil
}

var (
	numberList  = lazy.Regexp(`(?m)(?:^|:)[\s\[<*#-]*\d[\d \t,、;<>\[\]*–~-]*[.。]?\s*$|<\d+>`)
	numberRange = lazy.Regexp(`(\d+)(?:>? ?[–~-] ?<?(\d+))?`)
)

// numbersIn reads lists such as "3, 7-9" and marks such as "<3>". A figure in
// prose, as in a refusal, is neither.
func numbersIn(reply string, last int) (numbers []int) {
	lists := strings.Join(numberList().FindAllString(width.Fold.String(reply), -1), ",")
	for _, match := range numberRange().FindAllStringSubmatch(lists, last) {
		from, _ := strconv.Atoi(match[1]) // too large a number is out of range either way
		to, _ := strconv.Atoi(match[2])
		for n := max(from, 1); n <= min(max(from, to), last); n++ {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// extract puts each picked sentence under its heading and its page, and marks each gap.
func (p *Piece) extract(picked map[int]bool) string {
	var text strings.Builder
	pending := p.under
	for i, s := range p.sentences {
		switch {
		case s.isPageMark():
			pending[1] = s
		case s.heading:
			pending[0] = s
		}
		if !picked[i] {
			continue
		}
		if above := pending[0].text + pending[1].text; above != "" {
			text.WriteString("\n" + above)
			clear(pending[:])
		} else if !picked[i-1] {
			text.WriteString(leftOut)
		}
		if !s.heading {
			text.WriteString(s.text)
		}
	}
	return strings.TrimSpace(text.String())
}
