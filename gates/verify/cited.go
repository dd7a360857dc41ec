package verify

import (
	"net/netip"
	"strings"
)

const (
	// domainEndings tell a link with no scheme from code such as req.body/req.query.
	domainEndings = "com|org|net|edu|gov|io|dev|ai|app|co|me|info|news|blog|tech|xyz|tv|be|ly|" +
		"cn|hk|tw|jp|uk|de|fr|eu|example|test"
	// exampleHosts are reserved for illustrations.
	exampleHosts = "example.com|example.org|example.net"
	// modulePaths start Go import paths that are no pages. Those on codeHosts may be either.
	modulePaths = "golang.org/x/|google.golang.org/|go.uber.org/|modernc.org/|k8s.io/"
	codeHosts   = "github.com/|gitlab.com/|codeberg.org/"

	citingWords       = "see|source|sources|reference|references|来源|來源|出处|参考|详见|参见|见"
	importingWords    = "import|go get|go install|module|package|docker pull|导入"
	illustratingWords = "like|example|e.g.|such as|for instance|scheme|query|比如|例如|示例|形如|像|格式"

	// cueReach is how many bytes around a link are searched for those words.
	cueReach = 60
)

// citedLinks returns each link that a draft offers as a real page.
// In code, that is only a span that holds a link alone and is cited.
func citedLinks(draft string) []Claim {
	var links []Claim
	add := func(link string, start int) {
		// A scheme with no host after it is talk about schemes.
		if a := parseAddress(link); isWordAt(a.host, 0) && strings.Contains(a.host, ".") && !a.isPrivate() {
			links = append(links, Claim{Text: link, Start: start, End: start + len(link), Kind: Link})
		}
	}
	var before string
	end := 0
	for piece, isCode := range segments(draft) {
		start := end
		end += len(piece)
		if isCode {
			body := strings.Trim(piece, "` ")
			if endsWithCue(before, citingWords) && body != "" && linkStartingAt(body, 0) == body && !startsWithAny(body, codeHosts) {
				add(body, start+strings.Index(piece, body))
			}
			continue
		}
		before = piece
		for i := 0; i < len(piece); i++ {
			if link := linkStartingAt(piece, i); link != "" {
				if !isOnlyShown(piece[:i], link, piece[i+len(link):]) {
					add(link, start+i)
				}
				i += len(link) - 1
			}
		}
	}
	return links
}

// linkStartingAt returns the link at s[i], if it has a scheme, "www." or a
// host and a path. A bare domain only names a site.
func linkStartingAt(s string, i int) string {
	if startsLink(s[i:]) {
		return linkAt(s[i:])
	}
	if !isAlnum(s[i]) || i > 0 && (isPathByte(s[i-1]) || s[i-1] == '@') {
		return ""
	}
	end := endOfHost(s, i)
	host := s[i:end]
	dot := strings.LastIndexByte(host, '.')
	if dot < 0 {
		return ""
	}
	hasPath := end+1 < len(s) && s[end] == '/' && (isWordAt(s, end+1) || s[end+1] == '@' || s[end+1] == '?')
	isSite := hasPath && listed(domainEndings, host[dot+1:]) && host == lowerASCII(host) // not Socket.io/Node
	isWWW := strings.HasPrefix(host, "www.") && looksLikeHost(host[len("www."):])
	if !isSite && !isWWW || startsWithAny(s[i:], modulePaths) {
		return ""
	}
	return linkAt(s[i:])
}

// isOnlyShown reports whether a link is an import path or an illustration.
func isOnlyShown(before, link, after string) bool {
	if !startsLink(link) && endsWithCue(before, importingWords) {
		return true
	}
	if !endsWithCue(parseAddress(link).hostName(), exampleHosts) || endsWithCue(before, citingWords) || strings.HasSuffix(before, "](") {
		return false
	}
	around := before[max(0, len(before)-cueReach):] + " " + after[:min(len(after), cueReach)]
	return mentionsAny(lowerASCII(around), illustratingWords)
}

// endsWithCue reports whether the last words of s are an entry of a list like "a|b|c".
func endsWithCue(s, list string) bool {
	s = strings.TrimRight(s[max(0, len(s)-cueReach):], " \n:：*(<\"")
	for cue := range strings.SplitSeq(list, "|") {
		if endsWithName(s, cue) {
			return true
		}
	}
	return false
}

// isPrivate reports whether the address is on the reader's own machine or
// network, as in instructions. Such a link cites nothing.
func (a address) isPrivate() bool {
	name := a.hostName()
	if ip, err := netip.ParseAddr(name); err == nil {
		return ip.IsPrivate() || ip.IsLoopback() || ip.IsUnspecified()
	}
	return listed("localhost|local|lan", name[strings.LastIndexByte(name, '.')+1:])
}
