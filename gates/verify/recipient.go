package verify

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

func (p *passage) isMention(t token) bool { return t.start > 0 && p.text[t.start-1] == '@' }
