package verify

import (
	"iter"
	"slices"
)

// cutAfter splits tokens after the first that has role r.
func cutAfter(tokens []token, r role) (head, rest []token) {
	for i, t := range tokens {
		if t.is(r) {
			return tokens[:i+1], tokens[i+1:]
		}
	}
	return tokens, nil
}

// cutBefore splits tokens before the first that has role r.
func cutBefore(tokens []token, r role) (head, rest []token) {
	if i := slices.IndexFunc(tokens, func(t token) bool { return t.is(r) }); i >= 0 {
		return tokens[:i], tokens[i:]
	}
	return tokens, nil
}

// cutWhile splits tokens before the first that lacks role r.
func cutWhile(tokens []token, r role) (head, rest []token) {
	for i, t := range tokens {
		if !t.is(r) {
			return tokens[:i], tokens[i:]
		}
	}
	return tokens, nil
}

func rolesIn(tokens []token) (all role) {
	for _, t := range tokens {
		all |= t.role
	}
	return all
}

func hintsIn(tokens []token) (all hint) {
	for _, t := range tokens {
		all |= t.hint
	}
	return all
}

// pieces cuts tokens into sentences or clauses.
func pieces(tokens []token, end role) iter.Seq[[]token] {
	return func(yield func([]token) bool) {
		for len(tokens) > 0 {
			var piece []token
			if piece, tokens = cutAfter(tokens, end); !yield(piece) {
				return
			}
		}
	}
}

// topicOf returns the most specific topic among tokens.
func topicOf(tokens []token) (about topic) {
	for _, t := range tokens {
		about = max(about, t.topic)
	}
	return about
}

// says reports whether one of some tokens is in a list like "a|b|c".
func (p *passage) says(tokens []token, list string) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return listed(list, p.textOf(t)) })
}

// opening is a passage's first sentence, or its first clause.
func (p *passage) opening(end role) []token {
	tokens, _ := cutAfter(p.tokens, end)
	return tokens
}
