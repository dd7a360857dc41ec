package tools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	catalogueBytes = 3000
	leastAbout     = 40 // bytes; a shorter description says nothing
	mostMatches    = 8
)

// Entry is something that load can bring in.
type Entry struct{ Name, About string }

// catalogue lists entries within catalogueBytes. The longest descriptions are
// cut first, then all of them go, and then the last names.
func catalogue(entries []Entry) string {
	share := fairShare(entries)
	var lines []string
	size := 0
	for i, entry := range entries {
		line := entry.Name
		if about := entry.About; len(about) > share && share >= leastAbout {
			line += ": " + strings.ToValidUTF8(about[:share-len("…")], "") + "…"
		} else if about != "" && len(about) <= share {
			line += ": " + about
		}
		if size += len(line) + 1; size > catalogueBytes {
			lines = append(lines, fmt.Sprintf("and %d more", len(entries)-i))
			break
		}
		lines = append(lines, line)
	}
	if share < leastAbout {
		lines = append(lines, "(or give keywords, to search their descriptions)")
	}
	return strings.Join(lines, "\n")
}

// fairShare is how long a description may be. What short ones leave goes to the long.
func fairShare(entries []Entry) int {
	room, lengths := catalogueBytes, make([]int, len(entries))
	for i, entry := range entries {
		room, lengths[i] = room-len(entry.Name)-len(": \n"), len(entry.About)
	}
	slices.Sort(lengths)
	for i, length := range lengths {
		if share := room / (len(lengths) - i); length > share {
			return share
		}
		room -= length
	}
	return catalogueBytes
}

// matching returns the entries that hold most of a query's words. A Han character is a word.
func matching(entries []Entry, query string) []Entry {
	var words []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		for _, r := range word {
			if unicode.Is(unicode.Han, r) {
				words = append(words, string(r))
			}
		}
		words = append(words, word)
	}
	words, scores := words[:min(len(words), 64)], map[string]int{}
	for _, entry := range entries {
		name, about := strings.ToLower(entry.Name), strings.ToLower(entry.About)
		for _, word := range words {
			if strings.Contains(name, word) {
				scores[entry.Name] += 2 * len(word)
			} else if strings.Contains(about, word) {
				scores[entry.Name] += len(word)
			}
		}
	}
	found := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return scores[e.Name] == 0 })
	slices.SortStableFunc(found, func(a, b Entry) int { return cmp.Compare(scores[b.Name], scores[a.Name]) })
	return found[:min(len(found), mostMatches)]
}
