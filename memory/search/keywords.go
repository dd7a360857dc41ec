package search

import "slices"

// Terms lists what the index would hold of a text, less the words that say
// nothing of its subject. It is for matching text that the index does not have.
func Terms(text string) (terms []string) {
	for t := range tokens(fold(text)) {
		if !lexicon().empty[t.text] {
			terms = append(terms, t.term())
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}
