package configs

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"
)

// table reads typed values from one table of the file. Its complaints do not
// repeat a value, since a secret can be pasted under any key.
type table struct {
	reader  *reader
	name    string
	needed  bool // the command is going to use it
	present bool // the file has its header
	filled  bool // and at least one key under it
}

func (r *reader) table(name string, needed bool) table {
	t := table{reader: r, name: name, needed: needed}
	if name != topLevel {
		r.tables = append(r.tables, name)
		members, present := lookup[map[string]any](table{reader: r}, name, "a table, under the header ["+name+"]")
		t.present, t.filled = present, len(members) > 0
	}
	return t
}

// readEach reads the tables that share the header [[name]].
func readEach[T any](r *reader, name string, needed bool, read func(table) T) (all []T) {
	top := table{reader: r}
	wanted := "a list of tables, each under the header [[" + name + "]]"
	entries, _ := lookup[[]any](top, name, wanted)
	for i, entry := range entries {
		if _, ok := entry.(map[string]any); !ok {
			top.refuse(name, "must be %s", wanted)
			break
		}
		r.tables = append(r.tables, entryName(name, i))
		all = append(all, read(table{reader: r, name: entryName(name, i), needed: needed, present: true, filled: true}))
	}
	return all
}

func (t table) refuse(name, format string, args ...any) {
	t.reader.refuse(key{t.name, name}, fmt.Sprintf(format, args...))
}

// lookup returns a key's value, if it has one of the wanted type.
func lookup[T any](t table, name, wanted string) (T, bool) {
	k := key{t.name, name}
	t.reader.known = append(t.reader.known, k)
	raw, present := t.reader.doc.values[k]
	value, ok := raw.(T)
	if present && !ok {
		t.refuse(name, "must be %s", wanted)
	}
	return value, ok
}

func (t table) text(name, fallback string) string {
	if value, ok := lookup[string](t, name, "text in quotes"); ok {
		return t.expand(name, value)
	}
	return fallback
}

func (t table) list(name string) []string {
	const wanted = `a list of texts in quotes, as in ["a", "b"]`
	items, _ := lookup[[]any](t, name, wanted)
	var texts []string
	for _, item := range items {
		text, ok := item.(string)
		if !ok {
			t.refuse(name, "must be %s", wanted)
		}
		texts = append(texts, t.expand(name, text))
	}
	return texts
}

func (t table) flag(name string, fallback bool) bool {
	if value, ok := lookup[bool](t, name, "true or false, without quotes"); ok {
		return value
	}
	return fallback
}

func (t table) positive(name string, fallback, most int64) int64 {
	value, ok := lookup[int64](t, name, "a whole number, without quotes")
	switch {
	case !ok:
		return fallback
	case value < 1:
		t.refuse(name, "must be at least 1")
	case value > most:
		t.refuse(name, "must be at most %d", most)
	}
	return value
}

// amount is a sum of money.
func (t table) amount(name string, fallback float64) float64 {
	const most = 1e9
	value, _ := lookup[any](t, name, "")
	amount, isNumber := value.(float64)
	if whole, ok := value.(int64); ok {
		amount, isNumber = float64(whole), true
	}
	if value == nil {
		return fallback
	}
	if inRange := amount >= 0 && amount <= most; !isNumber || !inRange {
		t.refuse(name, "must be a number such as 2.5, without quotes or a currency sign")
	}
	return amount
}

func (t table) count(name string, fallback int64) int {
	return int(t.positive(name, fallback, math.MaxInt32))
}

func (t table) seconds(name string, fallback time.Duration) time.Duration {
	return time.Duration(t.count(name, int64(fallback/time.Second))) * time.Second
}

// address returns a whole address, query and all, with one of the schemes.
func (t table) address(name, fallback string, schemes ...string) string {
	address := t.text(name, fallback)
	if address == "" {
		return fallback
	}
	if parsed, err := url.Parse(address); err != nil || parsed.Hostname() == "" || !slices.Contains(schemes, parsed.Scheme) {
		t.refuse(name, "must be an address that starts with %s://", strings.Join(schemes, ":// or "))
	}
	return address
}

// baseURL returns an address to which paths can be added, or nothing.
func (t table) baseURL(name, fallback string) string {
	address, err := cleanBaseURL(t.text(name, fallback))
	if err != nil {
		t.refuse(name, "%v", err)
	}
	return address
}

func cleanBaseURL(address string) (string, error) {
	if address == "" {
		return "", nil
	}
	// The parser's own error quotes the address, which may hold a password.
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return "", errors.New("must be an address that starts with http:// or https://")
	}
	if strings.ContainsAny(address, "?# ") {
		return "", errors.New(`must not hold a space, "?" or "#", because a path is added to its end`)
	}
	address = strings.TrimSuffix(strings.TrimRight(address, "/"), "/chat/completions")
	return strings.TrimRight(address, "/"), nil
}

// expand replaces each ${VAR}, once: what a variable holds is never expanded again.
func (t table) expand(name, value string) string {
	if variable, bare := strings.CutPrefix(value, "$"); bare && isVariableName(variable) {
		if _, set := t.reader.lookupEnv(variable); set {
			t.refuse(name, "a variable needs braces: ${%s}", variable)
		}
	}
	pieces := strings.Split(value, "${")
	for i := 1; i < len(pieces); i++ {
		variable, rest, closed := strings.Cut(pieces[i], "}")
		if !closed || !isVariableName(variable) {
			t.refuse(name, `"${" must start a variable such as ${API_KEY}, with only letters, digits and _ in its name`)
			return ""
		}
		content, set := t.reader.lookupEnv(variable)
		if !t.needed && strings.TrimSpace(content) == "" {
			// The value cannot be judged here, and this command can do without it.
			t.reader.settled[key{t.name, name}] = true
		}
		if !set {
			t.refuse(name, "the environment variable %s is not set", variable)
			return ""
		}
		pieces[i] = content + rest
	}
	return strings.TrimSpace(strings.Join(pieces, ""))
}

const (
	digits   = "0123456789"
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func isVariableName(name string) bool {
	return consistsOf(strings.ToUpper(name), capitals+digits+"_")
}

func consistsOf(text, alphabet string) bool {
	return text != "" && strings.Trim(text, alphabet) == ""
}
