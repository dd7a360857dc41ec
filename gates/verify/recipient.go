package verify

import (
	"slices"
	"strings"
	"unicode/utf8"

	"reins/internal/clip"
	"reins/internal/lazy"
	"reins/internal/toolcall"
)

// namesRecipient reports whether an order to send is for someone whom the reply itself would not reach.
func (c imperative) namesRecipient() bool {
	if c.verb.is(han) {
		return c.namesRecipientInChinese()
	}
	if c.verb.deed == didRelay && !c.relaysNews() {
		return false
	}
	expected := true // right after the verb, or after "to"
	for i, t := range c.after[:len(c.after)-1] {
		// Not the start of a title, as in "Email Marketing tips".
		standsAlone := c.verb.deed == didRelay || c.after[i+1].is(known|boundary|isFile) || c.isMention(c.after[i+1])
		if expected && (t.is(recipient) || c.isName(t) && standsAlone) {
			return true
		}
		expected = c.textOf(t) == "to" || expected && t.is(determiner)
	}
	return false
}

func (c imperative) namesRecipientInChinese() bool {
	switch {
	case rolesIn(c.lead)&asker != 0 || rolesIn(c.near())&asker != 0 || c.after[0].is(self):
		return false
	case (rolesIn(c.lead)|rolesIn(c.after))&recipient != 0:
		return true
	case !c.verb.is(recipient):
		return false
	case c.verb.deed == didRelay:
		return !c.after[0].is(someone) // 告诉你
	}
	return c.isMarked() || rolesIn(c.after)&later != 0 && rolesIn(c.after)&unsettles == 0
}

// relaysNews tells "let the lead know" from "let the lead decide", and "tell
// the lead we are late" from "tell the lead about Go".
func (c imperative) relaysNews() bool {
	return c.says(c.near(), "know") || !c.verb.is(modal) && !c.says(c.near(), "about|from")
}

// isName reports whether a word is a mention, an address or a capitalised name.
func (p *passage) isName(t token) bool {
	word := p.textOf(t)
	isCapitalised := len(word) > 1 && 'A' <= word[0] && word[0] <= 'Z' && word[1] >= 'a'
	return isCapitalised && !t.is(known) || p.isMention(t) || t.end < len(p.text) && p.text[t.end] == '@'
}

func (p *passage) isAddressee(t token) bool {
	return p.isName(t) || t.start > 0 && p.text[t.start-1] == '#'
}

func (p *passage) isMention(t token) bool { return t.start > 0 && p.text[t.start-1] == '@' }

// channels returns each #channel, and each group as in 在运营群.
func (p *passage) channels() (names []string) {
	for _, m := range channelName().FindAllStringSubmatch(p.lower, maxSearches) {
		names = append(names, m[1]+m[2])
	}
	return names
}

var channelName = lazy.Regexp(channelPattern)

// maxNameRunes is the longest Chinese name that is looked for.
const maxNameRunes = 6

// recipients returns the people and channels that a verb of sending names.
func (p *passage) recipients(verb token, before, after []token) (names []string) {
	if verb.is(han) {
		return p.recipientsInChinese(slices.Concat(before, []token{verb}, after), len(before))
	}
	if rolesIn(before)&be != 0 && rolesIn(before)&(determiner|thing) == 0 && rolesIn(after)&place == 0 && !p.says([]token{verb}, verbsOfThings) { // "Ann has been told"
		for _, t := range before {
			if p.isName(t) {
				names = append(names, p.textOf(t))
			}
		}
		return names
	}
	expected := true // right after the verb, after "to", or after "and"
	for _, t := range after {
		switch {
		case expected && p.isAddressee(t):
			name, _, _ := strings.Cut(p.text[t.start:], " ")
			names, expected = append(names, strings.TrimRight(name, ".,;:!?*)\n")), false
		case p.textOf(t) == "to" && !expected:
			names, expected = nil, true // what came first was the thing sent
		default:
			expected = p.textOf(t) == "to" || t.is(and) && len(names) > 0 || expected && t.is(filler) || p.textOf(t) == "in" && len(names) == 0 && strings.HasPrefix(p.text[t.end:], " #")
		}
	}
	return names
}

// recipientsInChinese returns the rest of the clause from where each name starts.
func (p *passage) recipientsInChinese(clause []token, verbAt int) (names []string) {
	for i, t := range clause[:len(clause)-1] {
		if t.is(recipient) || len(names) > 0 && t.is(and) || i == verbAt+1 && t.is(place) {
			if _, rest := cutWhile(clause[i+1:], aspect|result); len(rest) > 0 && !rest[0].is(known) {
				names = append(names, p.text[rest[0].start:clause[len(clause)-1].end])
			}
		}
	}
	return names
}

// persons keeps the names that the request also uses. A Chinese name has no
// mark at its end, so it is the most that follows a word like 给 there too.
func (a *audit) persons(names []string) (targets []target) {
	// A request that is more than one order may also give the person's address.
	given := a.request.lower
	if c := a.request.command; c.passage != nil {
		given = strings.Replace(given, given[slices.Concat(c.lead, []token{c.verb})[0].start:c.after[len(c.after)-1].end], "", 1)
	} else if !strings.Contains(given, "\n") {
		given = ""
	}
	for _, name := range names {
		name = lowerASCII(name)
		if first, _ := utf8.DecodeRuneInString(name); isHan(first) {
			name = a.request.addressee(name)
		}
		if name != "" && (strings.Contains(a.request.lower, name) || strings.Contains(a.draft.lower, "#"+name)) {
			targets = append(targets, target{aPerson, name, given + a.textAround(name)})
		}
	}
	return targets
}

func (p *passage) addressee(words string) string {
	for n := maxNameRunes; n >= 2; n-- {
		name := clip.First(words, n)
		if before, _, found := strings.Cut(p.lower, name); found && endsWithCue(before, addressingWords) && utf8.RuneCountInString(name) > 1 {
			return name
		}
	}
	return ""
}

// textAround gathers what look-ups, the talk and notes say near a name.
func (a *audit) textAround(name string) string {
	const reach = 200
	var around strings.Builder
	for _, s := range a.texts() {
		if i := strings.Index(s.text, name); i >= 0 && s.mayIntroduce && around.Len() < 50*reach {
			around.WriteString(s.text[max(0, i-reach):min(len(s.text), i+reach)])
		}
	}
	return around.String()
}

// isRecipientOf reports whether a call may have gone to this person. An id or
// an address in another script cannot be compared, and so may be theirs.
func (t target) isRecipientOf(call *loggedCall) bool {
	to := strings.Trim(lowerASCII(call.argument(recipientKeys)), "[]#@ ")
	isHanName := strings.ContainsFunc(t.name, isHan)
	switch {
	case to == "" || listed(roleNames, to) || call.Effect != toolcall.Send || strings.ContainsAny(to, "0123456789") || isHanName != strings.ContainsFunc(to, isHan):
		return true
	case strings.Contains(to, t.name) || strings.Contains(t.name, to) || strings.Contains(t.aliases, to):
		return true
	case strings.Contains(call.lowerArgs(), "@"+t.name) || strings.Contains(call.lowerOutput(), t.name) && call.succeeded():
		return true
	case isHanName:
		surname := surnameIn(t.name)
		return strings.Contains(to, clip.First(t.name, 2)) || surname != "" && surnameIn(to) == "" && strings.Contains(to, surname)
	}
	isAddress := strings.Contains(to, "@") && !strings.Contains(t.name, "@")
	return to[0] == t.name[0] && isAddress || strings.HasPrefix(call.argument(recipientKeys), "#") && strings.Contains(call.lowerArgs(), t.name+",")
}

// surnameIn finds 张 in a familiar form such as 老张 or 张总.
func surnameIn(name string) string {
	first := clip.First(name, 1)
	switch rest := name[len(first):]; {
	case listed(namePrefixes, first):
		return clip.First(rest, 1)
	case startsWithAny(rest, nameTitles):
		return first
	}
	return ""
}
