package verify

import (
	"encoding/json"
	"path"
	"strings"
	"unicode/utf8"

	"reins/internal/toolcall"
)

const (
	fileExtensions = "md|txt|csv|tsv|json|jsonl|yaml|yml|toml|ini|conf|cfg|env|log|xml|html|css|pdf|doc|docx|xls|xlsx|" +
		"ppt|pptx|png|jpg|svg|zip|ics|go|mod|py|ipynb|js|jsx|ts|tsx|rs|java|kt|c|h|cpp|rb|php|sh|sql|tex|rst|gitignore"
	pathKeys       = "path|file|file_path|filepath|filename"
	targetWrappers = "`\"'“”‘’「」『』《》 "
	maxNameBytes   = 255
)

// target is the file, link or command that a claim names.
type target struct {
	kind role // isFile, isLink or inCode; zero if the claim names nothing
	name string
}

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
	if t.is(quoted | inCode) {
		kind := t.role & (isFile | isLink)
		if kind == 0 {
			kind = inCode
		}
		return target{kind, strings.Trim(p.textOf(t), targetWrappers)}
	}
	if t.is(isLink) {
		return target{isLink, linkAt(p.text[t.start:min(len(p.text), t.start+maxLinkBytes)])}
	}
	start := t.start
	for start > 0 && t.end-start < maxNameBytes {
		r, width := utf8.DecodeLastRuneInString(p.text[:start])
		if !isHan(r) && !isPathByte(p.text[start-1]) {
			break
		}
		start -= width
	}
	return target{isFile, p.text[start:t.end]}
}

// touchedBy reports whether a call worked on the target or, if the call only
// looked, was shown it.
func (t target) touchedBy(call *loggedCall) bool {
	switch t.kind {
	case isLink:
		return call.links().has(t.name)
	case isFile:
		if file := pathArgument(call.Record); endsWithName(path.Base(t.name), path.Base(file)) {
			return sameFolder(path.Dir(t.name), path.Dir(file))
		}
		name := lastWordOf(path.Base(t.name))
		return mentionsName(argumentText(call.Record), name) || call.Effect != toolcall.Write && mentionsName(call.Output, name)
	case inCode:
		args := argumentText(call.Record)
		for part := range strings.FieldsSeq(t.name) {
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
	for {
		before, after, found := strings.Cut(text, name)
		if !found || !isWordAt(before, len(before)-1) && !isWordAt(after, 0) {
			return found
		}
		text = after
	}
}

// stringArguments returns a call's top-level string arguments by name.
func stringArguments(call toolcall.Record) map[string]string {
	var args map[string]string
	// Arguments of other types are skipped, and malformed ones give nothing.
	_ = json.Unmarshal([]byte(call.Args), &args)
	return args
}

// pathArgument returns the file that a call was given, if any.
func pathArgument(call toolcall.Record) string {
	args := stringArguments(call)
	for key := range strings.SplitSeq(pathKeys, "|") {
		if file := args[key]; file != "" {
			return file
		}
	}
	return ""
}

// argumentText returns a call's arguments in a form that can be searched.
func argumentText(call toolcall.Record) string {
	if !strings.Contains(call.Args, `\`) {
		return call.Args
	}
	var text strings.Builder
	text.WriteString(call.Args)
	for _, value := range stringArguments(call) {
		text.WriteString("\n" + value)
	}
	return text.String()
}
