package verify

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"reins/gates/verify/quantity"
	"reins/internal/toolcall"
)

const (
	codeExtensions = "go|py|js|jsx|ts|tsx|rs|java|kt|swift|cs|c|h|cpp|rb|php|sh"
	fileExtensions = "md|txt|csv|tsv|json|jsonl|yaml|yml|toml|ini|conf|cfg|env|log|xml|html|css|pdf|doc|docx|xls|xlsx|" +
		"ppt|pptx|png|jpg|svg|zip|ics|mod|ipynb|sql|tex|rst|gitignore|" + codeExtensions
	targetWrappers = "`\"'“”‘’「」『』《》 "
	maxNameBytes   = 255
)

// target is what a claim says that its action was done to.
type target struct {
	kind targetKind
	name string
	// aliases is the evidence around a person's name, which may give their address.
	aliases string
}

type targetKind uint8

const (
	noTarget targetKind = iota
	aFile
	aLink
	aCommand
	aPerson
	aTime // the name is a sentence that says when
	anID
)

func isPathByte(c byte) bool { return isAlnum(c) || c == '.' || c == '/' || c == '_' || c == '-' }

// endOfFileName steps over the ASCII part of a file name that starts at s[i].
func endOfFileName(s string, i int) int {
	if i > 0 && isPathByte(s[i-1]) {
		return i
	}
	end := i
	for end < len(s) && isPathByte(s[end]) {
		end++
	}
	name := strings.TrimRight(s[i:end], ".-_")
	ext := path.Ext(name)
	isProduct := ext == ".js" && 'A' <= name[0] && name[0] <= 'Z' // Node.js
	if ext == "" || isProduct || !listed(fileExtensions, ext[1:]) {
		return i
	}
	return i + len(name)
}

// targetRole says whether the whole of a quotation or code span names a target.
func targetRole(s string) role {
	ext := path.Ext(s)
	switch {
	case s == "" || strings.ContainsAny(s, " ，"):
		return 0
	case startsLink(s):
		return isLink
	case ext != "" && listed(fileExtensions, ext[1:]):
		return isFile
	}
	return 0
}

// targetOf returns what a token names. Chinese gives no sign of where a file
// name starts, so the name may have other words before it: see endsWithName.
func (p *passage) targetOf(t token) target {
	name := strings.Trim(p.textOf(t), targetWrappers)
	switch isWrapped := t.is(quoted | inCode); {
	case isWrapped && t.is(isFile):
		return target{kind: aFile, name: name}
	case isWrapped && t.is(isLink):
		return target{kind: aLink, name: name}
	case isWrapped:
		return target{kind: aCommand, name: name}
	case t.is(isLink):
		return target{kind: aLink, name: linkAt(p.text[t.start:min(len(p.text), t.start+maxLinkBytes)])}
	}
	start := t.start
	for start > 0 && t.end-start < maxNameBytes {
		r, width := utf8.DecodeLastRuneInString(p.text[:start])
		if !isHan(r) && !isPathByte(p.text[start-1]) {
			break
		}
		start -= width
	}
	return target{kind: aFile, name: p.text[start:t.end]}
}

// touchedBy reports whether a call worked on the target or, if the call only
// looked, was shown it.
func (t target) touchedBy(call *loggedCall) bool {
	switch t.kind {
	case aPerson:
		return t.isRecipientOf(call)
	case aTime:
		return call.Effect != toolcall.Schedule || quantity.Said(t.name).Fits(call.times())
	case anID: // a call that names no id of that kind may have reached it some other way
		return strings.Contains(call.lowerArgs(), t.name) || strings.Contains(call.lowerOutput(), t.name) || !holdsIDLike(call.lowerArgs(), t.name)
	case aLink:
		return call.links().has(t.name)
	case aFile:
		if file := call.path(); endsWithName(path.Base(t.name), path.Base(file)) {
			return sameFolder(path.Dir(t.name), path.Dir(file))
		}
		name := lowerASCII(lastWordOf(path.Base(t.name)))
		return mentionsName(call.lowerArgs(), name) || !call.writesFile() && mentionsName(call.lowerOutput(), name)
	case aCommand:
		args := call.lowerArgs()
		for part := range strings.FieldsSeq(lowerASCII(t.name)) {
			if isLetter(part[0]) && !strings.Contains(args, part) {
				return false
			}
		}
	}
	return true
}

// endsWithName reports whether s is name, or ends in it at a word's edge.
func endsWithName(s, name string) bool {
	before, ok := strings.CutSuffix(lowerASCII(s), lowerASCII(name))
	return ok && !isWordAt(before, len(before)-1) && !strings.HasSuffix(before, "-")
}

// sameFolder lets either side leave out leading folders.
func sameFolder(a, b string) bool {
	return a == "." || b == "." || endsWithName(a, b) || endsWithName(b, a)
}

// lastWordOf drops the Chinese words before an ASCII file name.
func lastWordOf(name string) string {
	start := len(name)
	for start > 0 && isPathByte(name[start-1]) {
		start--
	}
	if isWordAt(name, start) {
		return name[start:]
	}
	return name
}

func mentionsName(text, name string) bool {
	for end := 0; name != ""; {
		i := strings.Index(text[end:], name)
		if end += i + len(name); i < 0 || !isWordAt(text, end-len(name)-1) && !isWordAt(text, end) {
			return i >= 0
		}
	}
	return false
}

func (p *passage) targets(kinds role) (targets []target) {
	for _, t := range p.tokens {
		if t.is(kinds) {
			targets = append(targets, p.targetOf(t))
		}
	}
	return slices.Compact(targets)
}

func (t target) describe() string {
	switch t.kind {
	case noTarget:
		return "the job that the reply names"
	case aTime:
		return "that time"
	}
	return brief(t.name)
}
