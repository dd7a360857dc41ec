package verify

import (
	"iter"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// These bounds keep the cost of a hostile page linear.
const (
	maxLinkBytes   = 4096
	maxHanInLink   = 40 // readings of a link that runs on into Han text
	maxNestedLinks = 2  // links inside a link, as in a redirect
)

func startsLink(s string) bool {
	return s[0]|0x20 == 'h' && (hasPrefixFold(s, "http://") || hasPrefixFold(s, "https://"))
}

// linkAt returns the link that s starts with, without the punctuation around
// it. Han text that follows with no space is included: see readings.
func linkAt(s string) string {
	end, depth := len(s), 0
	for i, r := range s {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth < 0 || !fitsLink(r) || i > 0 && !strings.ContainsRune("=/", rune(s[i-1])) && startsLink(s[i:]) {
			end = i
			break
		}
	}
	return strings.TrimRight(s[:end], ".,;:!?'*_~(")
}

func fitsLink(r rune) bool {
	if r < utf8.RuneSelf {
		return r > ' ' && !strings.ContainsRune("<>\"`|[]\\", r)
	}
	return unicode.IsLetter(r)
}

// readings yields each place where a link may really end, shortest first.
// Chinese puts no space after a link, and a path may itself be Chinese.
func readings(link string) iter.Seq[string] {
	return func(yield func(string) bool) {
		count := 0
		for i, r := range link {
			if isHan(r) && count < maxHanInLink {
				if count++; !yield(strings.TrimRight(link[:i], ".,;:!?(")) {
					return
				}
			}
		}
		yield(link)
	}
}

// address is a link without the differences that lead to the same page.
type address struct{ host, path, query string }

func parseAddress(link string) address {
	if link != "" && startsLink(link) {
		_, link, _ = strings.Cut(link, "://")
	}
	link, _, _ = strings.Cut(link, "#")
	link, query, _ := strings.Cut(strings.ReplaceAll(link, "&amp;", "&"), "?")
	host, path, _ := strings.Cut(link, "/")
	return address{
		host:  strings.TrimPrefix(strings.ToLower(host), "www."),
		path:  unescape(strings.TrimRight(path, "/")),
		query: query,
	}
}

// hostName is the host without its port, or any Han text that runs on from it.
func (a address) hostName() string { return a.host[:endOfHost(a.host, 0)] }

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// keys yields the page, then the page with each of its parameters, so that a
// link may drop or reorder parameters but not gain one.
func (a address) keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		page := a.host + "/" + a.path
		if !yield(page) {
			return
		}
		for param := range strings.SplitSeq(a.query, "&") {
			if param != "" && !yield(page+"?"+unescape(param)) {
				return
			}
		}
	}
}

// linkSet holds the links found in some texts, each with the last text that had it.
type linkSet struct {
	whole map[string]*Source // as they were written
	parts map[string]*Source // their sites, and their shorter readings
}

func newLinkSet() linkSet { return linkSet{map[string]*Source{}, map[string]*Source{}} }

// addText adds every link in text, with or without a scheme.
func (set linkSet) addText(text string, source Source) {
	text = undoJSONEscapes(text)
	covered, nested := 0, 0
	for i := 0; i < len(text); {
		end := endOfHost(text, i)
		if i >= covered {
			nested = 0
		}
		if nested == 0 && looksLikeHost(text[i:end]) || nested <= maxNestedLinks && startsLink(text[i:]) {
			link := linkAt(text[i:min(len(text), i+maxLinkBytes)])
			set.add(link, &source)
			covered, nested = max(covered, i+len(link)), nested+1
		}
		i = max(end, i+1)
	}
}

func endOfHost(s string, i int) int {
	for i < len(s) && (isAlnum(s[i]) || s[i] == '.' || s[i] == '-') {
		i++
	}
	return i
}

func looksLikeHost(word string) bool {
	word = strings.TrimRight(word, ".")
	dot := strings.LastIndexByte(word, '.')
	return dot > 0 && (len(word)-dot > 2 && isLetter(word[dot+1]) || strings.Count(word, ".") == 3)
}

// undoJSONEscapes restores the characters of a link that encoders escape.
func undoJSONEscapes(s string) string {
	s = strings.ReplaceAll(s, `\/`, "/")
	s = strings.ReplaceAll(s, `\u0026`, "&")
	return strings.ReplaceAll(s, `\n`, "\n")
}

func (set linkSet) add(link string, source *Source) {
	for reading := range readings(link) {
		a, into := parseAddress(reading), set.parts
		if reading == link {
			into = set.whole
		}
		set.parts[a.host+"/"] = source
		for key := range a.keys() {
			into[key] = source
		}
	}
}

func (set linkSet) has(link string) bool {
	_, found := set.find(link)
	return found
}

// find looks for some reading of link in the set. Two shortened
// readings match only before any Han text and away from a slash; otherwise
// any two Chinese titles on one site would be the same page.
func (set linkSet) find(link string) (Source, bool) {
	isFirst := true
	for reading := range readings(link) {
		allowParts := reading == link || isFirst && isWordAt(reading, len(reading)-1)
		var source *Source
		for key := range parseAddress(reading).keys() {
			if source = set.whole[key]; source == nil && allowParts {
				source = set.parts[key]
			}
			if source == nil {
				break
			}
		}
		if source != nil {
			return *source, true
		}
		isFirst = false
	}
	return Source{}, false
}
