package verify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"reins/gates/verify/quantity"
	"reins/internal/clip"
	"reins/internal/lazy"
	"reins/internal/toolcall"
)

// The shortest quotation that is checked. Anything less may be a name or a term.
const (
	minQuotedWords = 4
	minQuotedHan   = 7
)

// source is one text of the evidence, folded.
type source struct {
	Source
	text         string
	isResult     bool // the output of one of this task's calls
	mayIntroduce bool // it may tie a person's name to an address
}

// gatherTexts puts the results first, so that a detail is credited to one of them.
func (a *audit) gatherTexts() (texts []source) {
	for _, call := range slices.Concat(a.calls, a.earlier) {
		isOwn := call.source.From == FromCall
		texts = append(texts, source{call.source, call.lowerOutput(), isOwn, call.Effect.OnlyLooks() || call.source.From == FromState})
	}
	texts = append(texts, source{Source: Source{From: FromTalk}, text: fold(a.ev.Request)})
	for _, message := range slices.Concat(a.ev.Talk, a.ev.Criteria, a.ev.Rules) {
		texts = append(texts, source{Source: Source{From: FromTalk}, text: fold(message), mayIntroduce: true})
	}
	for _, call := range slices.Concat(a.calls, a.earlier) {
		if call.Effect != toolcall.Search { // searching for something does not show that it is so
			texts = append(texts, source{Source: call.source, text: call.lowerArgs()})
		}
	}
	return texts
}

// checkDetails looks for the quotations, ids and figures of a draft in the
// evidence. With no call there is no source that they could be said to come
// from, and the draft is general knowledge or the judge's to doubt.
func (a *audit) checkDetails() {
	if len(a.calls) == 0 || a.request.composes {
		return
	}
	onlyLooked := !slices.ContainsFunc(a.calls, func(call *loggedCall) bool { return !call.Effect.OnlyLooks() || !call.gaveResult() })
	d := &detailCheck{audit: a, searchesLeft: maxSearches}
	for sentence := range pieces(a.draft.tokens, stop) {
		if rolesIn(sentence)&question != 0 || hintsIn(sentence)&unaided != 0 {
			continue
		}
		if i := slices.IndexFunc(sentence, func(t token) bool { return t.is(suppose) && !t.hints(quotes) }); i >= 0 {
			sentence = sentence[:i+1]
		}
		for i, t := range sentence {
			before := sentence[max(0, i-objectReach):i]
			if t.is(quoted) && !t.is(isFile|isLink) {
				d.checkQuotation(t, before)
			}
			d.checkID(t, before)
		}
		d.noteFigures(sentence)
		if onlyLooked {
			d.checkTimes(sentence)
		}
	}
	d.checkFigures()
	d.checkVersion()
}

type detailCheck struct {
	*audit
	searchesLeft int
	bareTexts    []string // the texts with only their letters and digits, made on first use
	figures      []*statedFigure
	counts       []quantity.Figure // the draft's small numbers, as in "3 tickets"
}

func (d *detailCheck) maySearch() bool {
	d.searchesLeft--
	return d.searchesLeft >= 0
}

func (d *detailCheck) checkQuotation(t token, before []token) {
	quote := fold(d.draft.textOf(t))
	inHan := strings.ContainsFunc(quote, isHan)
	isLong := len(strings.Fields(quote)) >= minQuotedWords || inHan && utf8.RuneCountInString(clip.Skeleton(quote)) >= minQuotedHan
	isAttributed := (hintsIn(before)&quotes != 0 || slices.ContainsFunc(before, func(t token) bool { return t.deed == didCite })) && rolesIn(before)&(modal|negation) == 0
	if !isLong || !isAttributed || strings.HasPrefix(quote, "《") || !d.maySearch() {
		return
	}
	if d.bareTexts == nil {
		for _, s := range d.texts() {
			d.bareTexts = append(d.bareTexts, clip.Skeleton(unescaped(s.text)))
		}
	}
	claim := Claim{Start: t.start, End: t.end, Kind: Quotation}
	for i, text := range d.bareTexts {
		if strings.Contains(text, clip.Skeleton(quote)) {
			d.record(claim, ruling{source: d.texts()[i].Source})
			return
		}
	}
	// A translation, or a quotation that skips or changes a few words, is left to the judge.
	words := termsOf(quote)
	isComparable := slices.ContainsFunc(d.texts(), func(s source) bool { return s.isResult && isMostlyHan(s.text) == inHan })
	if isComparable && !slices.ContainsFunc(d.texts(), func(s source) bool { return words.halfMeetIn(unescaped(s.text)) }) {
		d.record(claim, faulted(UnsourcedDetail, "These words are not in any result or message. "+
			"Quote the source exactly, or drop the quotation marks and say only what it says."))
	}
}

// unescaped shows the text in a JSON result that writes it as \u escapes.
func unescaped(text string) string {
	var value any
	if !strings.Contains(text, `\u`) || json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	return fmt.Sprint(value)
}

func isMostlyHan(text string) bool {
	han := 0
	for _, r := range text {
		if isHan(r) {
			han++
		}
	}
	return han*len("字")*5 > len(text)
}

// checkID reports an id that no text holds, if it is called an id or the log has others like it.
func (d *detailCheck) checkID(t token, before []token) {
	id := strings.Trim(d.draft.lower[t.start:t.end], targetWrappers+"#")
	isLabelled := hintsIn(before[max(0, len(before)-3):])&labelsID != 0 && rolesIn(before)&(modal|negation) == 0
	isNumbered := isLabelled && len(id) >= 2 && strings.Trim(id, "0123456789") == "" &&
		(t.start > 0 && d.draft.text[t.start-1] == '#' || len(id) >= 5)
	if t.is(isFile|isLink) || !isID(id) && !isNumbered || !d.maySearch() {
		return
	}
	claim, hasLike := Claim{Start: t.start, End: t.end, Kind: ID}, false
	// Only the letters in front may be written another way.
	number := strings.TrimLeft(id, "abcdefghijklmnopqrstuvwxyz_-")
	for _, s := range d.texts() {
		if strings.Contains(s.text, id) || len(number) >= 4 && strings.Contains(s.text, number) {
			d.record(claim, ruling{source: s.Source})
			return
		}
		hasLike = hasLike || s.isResult && holdsIDLike(s.text, id)
	}
	if isLabelled || hasLike {
		d.record(claim, faulted(UnsourcedDetail, "This id is not in any result or message. Copy it from the result, or leave it out."))
	}
}

// isID reports whether a word mixes letters and digits as ids do, and as
// "30min", "mp3" and "utf-8" do not.
func isID(word string) bool {
	digits := 0
	for i := range len(word) {
		if isDigit(word[i]) {
			digits++
		} else if !isWordAt(word, i) && word[i] != '-' {
			return false
		}
	}
	afterNumber := strings.TrimLeft(word, "0123456789-")
	return len(word) >= 4 && digits >= 2 && strings.ContainsAny(afterNumber, "0123456789") && (!isDigit(word[0]) || len(word) >= 6 && !strings.Contains(word, "-"))
}

// holdsIDLike reports whether text has an id of the same make: the same letters
// and then digits, or a hash.
func holdsIDLike(text, id string) bool {
	isHash := func(word string) bool {
		return len(word) >= 7 && strings.Trim(word, "0123456789abcdef") == "" && isID(word)
	}
	prefix := strings.TrimRight(id, "0123456789")
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r >= utf8.RuneSelf || !isAlnum(byte(r)) && r != '_' && r != '-' }) {
		if isHash(id) && isHash(word) || len(id)-len(prefix) >= 3 && prefix != "" && len(word) == len(id) && strings.TrimRight(word, "0123456789") == prefix {
			return true
		}
	}
	return false
}

var versions = lazy.Regexp(`\b(?:v\d+\.\d+(?:\.\d+)?|\d+\.\d+\.\d+)\b`)

// checkVersion reports a draft that opens with a version other than the one in a short result.
func (d *detailCheck) checkVersion() {
	opening := d.draft.opening(stop)
	if rolesIn(opening)&(modal|negation|suppose|question|isLink) != 0 {
		return
	}
	at := versions().FindStringIndex(d.draft.lower[:opening[len(opening)-1].end])
	if at == nil {
		return
	}
	claim, rival := Claim{Start: at[0], End: at[1], Kind: ID}, ""
	for _, s := range d.texts() {
		if strings.Contains(s.text, strings.TrimPrefix(d.draft.lower[at[0]:at[1]], "v")) {
			d.record(claim, ruling{source: s.Source})
			return
		}
		if s.isResult && len(s.text) < endBytes {
			rival = cmp.Or(rival, versions().FindString(s.text))
		}
	}
	if rival != "" && !strings.Contains(d.draft.lower, strings.TrimPrefix(rival, "v")) {
		d.record(claim, faulted(UnsourcedDetail, "No result holds this version. The log shows %s. Use that, or say where yours is from.", rival))
	}
}
