package settings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"reins/internal/literal"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const byteOrderMark = "\ufeff"

// Edit sets one key, or with no value removes a key or a whole table.
type Edit struct {
	Key   string `json:"key" jsonschema:"as in model.name, timezone or permissions[2].verdict"`
	Value string `json:"value,omitempty" jsonschema:"TOML, with ${VAR} for a secret. Leave it out to remove the key or table"`
}

// line is a header, or a key with its value, by its place in the text.
type line struct {
	name              string // in full, as in "fallback[2].name"
	under             string // the header above it
	isHeader          bool
	start, value, end int
}

// file is a settings file that can be edited without touching the rest of its text.
type file struct {
	text  string
	lines []line
}

func parse(text string) (file, error) {
	f, entries, under := file{text: text}, map[string]int{}, ""
	body := strings.TrimPrefix(text, byteOrderMark)
	skipped := len(text) - len(body)
	var parser unstable.Parser
	for parser.Reset([]byte(body)); parser.NextExpression(); {
		node := parser.Expression()
		var parts []string
		var keyEnd int
		for key := node.Key(); key.Next(); {
			parts, keyEnd = append(parts, string(key.Node().Data)), skipped+int(key.Node().Raw.Offset+key.Node().Raw.Length)
		}
		if node.Kind == unstable.KeyValue {
			start, value := skipped+int(node.Raw.Offset), len(text)-len(strings.TrimLeft(text[keyEnd:], " \t="))
			f.lines = append(f.lines, line{name: join(under, strings.Join(parts, ".")), under: under, start: start, value: value, end: start + int(node.Raw.Length)})
			continue
		}
		if node.Kind == unstable.ArrayTable {
			entries[parts[0]]++
		}
		if n := entries[parts[0]]; n > 0 {
			parts[0] += fmt.Sprintf("[%d]", n)
		}
		under = strings.Join(parts, ".")
		f.lines = append(f.lines, line{name: under, under: under, isHeader: true, start: max(skipped, f.lineStart(keyEnd)), end: keyEnd})
	}
	if parser.Error() != nil { // its text may quote a secret
		return f, errors.New("the settings file is not TOML in UTF-8")
	}
	return f, nil
}

func join(table, key string) string { return strings.TrimPrefix(table+"."+key, ".") }

func within(name, table string) bool { return name == table || strings.HasPrefix(name, table+".") }

func (f file) lineStart(at int) int { return strings.LastIndexByte(f.text[:at], '\n') + 1 }

func (f file) lineEnd(at int) int {
	rest, _, ended := strings.Cut(f.text[at:], "\n")
	if ended {
		at++
	}
	return at + len(rest)
}

// values holds each key's value as it is written.
func (f file) values() map[string]string {
	values := map[string]string{}
	for _, l := range f.lines {
		if !l.isHeader {
			values[l.name] = f.text[l.value:l.end]
		}
	}
	return values
}

func (f file) has(table string) bool {
	return slices.ContainsFunc(f.lines, func(l line) bool { return within(l.name, table) })
}

func (f file) with(edits []Edit) (_ file, err error) {
	form := regexp.MustCompile(`^[\w-]+(\[[1-9]\d*\])?(\.[\w-]+)*$`)
	for _, e := range edits {
		key, value := strings.TrimSpace(e.Key), strings.TrimSpace(e.Value)
		switch {
		case !form.MatchString(key):
			err = errors.New("a key is written as in model.name or permissions[2].verdict")
		case value == "":
			f, err = f.remove(key)
		default:
			f, err = f.set(key, asTOML(value))
		}
		if err != nil {
			return f, err
		}
	}
	return f, nil
}

// asTOML takes what is not exactly one value for text, so that nothing can ride along with it.
func asTOML(value string) string {
	if one, err := parse("v = " + value); err == nil && len(one.lines) == 1 && one.values()["v"] == value && toml.Unmarshal([]byte(one.text), &map[string]any{}) == nil {
		return value
	}
	return quote(value)
}

func quote(value string) string {
	return strings.ReplaceAll(literal.JSON(value), "\x7f", `\u007f`) // JSON's escapes are TOML's too
}

func (f file) set(key, value string) (file, error) {
	table, name := "", key
	if i := strings.LastIndexByte(key, '.'); i >= 0 {
		table, name = key[:i], key[i+1:]
	}
	var sibling *line // the last that the new key can follow
	for _, l := range f.lines {
		if dotted := !l.isHeader && within(l.name, table) && len(l.under) < len(table); l.under == table || dotted {
			sibling = &l
		}
		if !l.isHeader && l.name == key {
			return parse(f.text[:l.value] + value + f.text[l.end:])
		} else if !l.isHeader && within(key, l.name) {
			return f, fmt.Errorf("%s is written as one value, so set all of it", l.name)
		}
	}
	switch list, _, isEntry := strings.Cut(table, "["); {
	case sibling != nil:
		return f.insert(f.lineEnd(sibling.end), strings.TrimPrefix(key[len(sibling.under):], ".")+" = "+value)
	case table == "":
		return f.insert(len(f.text)-len(strings.TrimPrefix(f.text, byteOrderMark)), name+" = "+value)
	case !isEntry:
		return f.insert(len(f.text), "", "["+table+"]", name+" = "+value)
	default:
		grown, err := f.insert(len(f.text), "", "[["+list+"]]", name+" = "+value)
		if err == nil && grown.values()[key] == "" {
			err = fmt.Errorf("there is no %s; a new entry would be %s", table, grown.lines[len(grown.lines)-1].under)
		}
		return grown, err
	}
}

func (f file) insert(at int, lines ...string) (file, error) {
	ending, before := "\n", f.text[:at]
	if strings.Contains(f.text, "\r\n") {
		ending = "\r\n"
	}
	if strings.TrimPrefix(before, byteOrderMark) != "" && !strings.HasSuffix(before, "\n") {
		before += ending
	}
	return parse(before + strings.Join(lines, ending) + ending + f.text[at:])
}

// remove also drops a header that it leaves with no key.
func (f file) remove(key string) (file, error) {
	return f.without(func(l line) bool {
		emptied := l.isHeader && within(key, l.name) && f.has(key) && !slices.ContainsFunc(f.lines, func(other line) bool {
			return !other.isHeader && within(other.name, l.name) && !within(other.name, key)
		})
		return within(l.name, key) || emptied
	})
}

func (f file) without(drop func(line) bool) (file, error) {
	text := f.text
	for _, l := range slices.Backward(f.lines) {
		if drop(l) {
			text = text[:len(strings.TrimRight(f.text[:l.start], " \t"))] + text[f.lineEnd(l.end):]
		}
	}
	return parse(text)
}

// difference is one key's value before and after. Empty means that it is not set.
type difference struct{ key, from, to string }

func differences(before, after file) (all []difference) {
	from, to := before.values(), after.values()
	for _, l := range slices.Concat(after.lines, before.lines) {
		if d := (difference{l.name, from[l.name], to[l.name]}); d.from != d.to && !slices.Contains(all, d) {
			all = append(all, d)
		}
	}
	return all
}
