package page

import (
	"iter"
	"strconv"
	"strings"
)

// scripts are the texts of a page's scripts. They run to megabytes, which is
// too much for a regular expression, and are only searched for literals.
type scripts []string

// assignments yields what follows each "name =" and "name:".
func (s scripts) assignments(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, rest := range s {
			for {
				before, after, found := strings.Cut(rest, name)
				if !found {
					break
				}
				rest = after
				stands := before == "" || strings.ContainsAny(before[len(before)-1:], " \t\r\n;,{") || strings.HasSuffix(before, "window.")
				after = strings.TrimLeft(after, " ")
				if stands && after != "" && (after[0] == '=' || after[0] == ':') && !yield(strings.TrimLeft(after[1:], " ")) {
					return
				}
			}
		}
	}
}

// value is the first string that is given to a variable, or empty.
func (s scripts) value(name string) string {
	for rest := range s.assignments(name) {
		for _, wrapper := range []string{"window.title = ", "JsDecode(", "htmlDecode("} {
			rest = strings.TrimPrefix(rest, wrapper)
		}
		if end := literalEnd(rest); end > 0 {
			return strings.TrimSpace(unescapeScript(rest[1:end]))
		}
	}
	return ""
}

// length counts the objects in the first array that is given to a variable.
func (s scripts) length(name string) (objects int) {
	for rest := range s.assignments(name) {
		if !strings.HasPrefix(rest, "[") {
			continue
		}
		for i, depth := 1, 1; i < len(rest) && depth > 0; i++ {
			switch rest[i] {
			case '{', '[':
				if depth++; depth == 2 {
					objects++
				}
			case '}', ']':
				depth--
			default:
				i += literalEnd(rest[i:])
			}
		}
		break
	}
	return objects
}

// literalEnd is where the string that opens text is closed, or 0 if none opens it.
func literalEnd(text string) int {
	if text == "" || text[0] != '"' && text[0] != '\'' {
		return 0
	}
	i := 1
	for ; i < len(text) && text[i] != text[0]; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return min(i, len(text))
}

// unescapeScript undoes a JavaScript string's escapes, such as \x0a.
func unescapeScript(text string) string {
	var plain strings.Builder
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, 0)
		if err != nil { // a backslash that only protects what follows it
			text = text[1:]
			continue
		}
		plain.WriteRune(r)
		text = rest
	}
	return plain.String()
}
