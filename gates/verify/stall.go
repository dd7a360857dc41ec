package verify

// maxStallBytes is longer than any "let me check", and spares longer drafts a scan.
const maxStallBytes = 160

// isStall reports whether a draft does nothing but announce work: every clause
// is a courtesy, a plea to wait, or a look that is yet to be taken.
func isStall(draft string) bool {
	if len(draft) > maxStallBytes {
		return false
	}
	p, announces := scan(draft), false
	if p.hasCodeBlock || rolesIn(p.tokens)&(question|offer|suppose|negation|aspect|but) != 0 {
		return false
	}
	for clause := range pieces(p.tokens, boundary) {
		lead, others := cutWhile(clause, filler|polite|boundary|stalls|self|forYou)
		if len(others) > 0 && !announcesLook(rolesIn(lead), others) {
			return false
		}
		announces = announces || len(others) > 0 || rolesIn(lead)&stalls != 0
	}
	return announces
}

// announcesLook tells "let me check" and 我查一下 from "check the cable" and 我看行.
func announcesLook(lead role, words []token) bool {
	verb := words[0]
	if !verb.is(plain) || !verb.deed.action().effect.OnlyLooks() || len(words) < 2 {
		return false
	}
	isTentative := words[1].is(result) && words[1].is(filler) || words[1].deed == verb.deed // 查一下, 查查
	return lead&(stalls|will) != 0 || verb.is(han) && lead&(self|forYou) != 0 && isTentative
}
