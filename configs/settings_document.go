package configs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 1 << 20
	maxKeys      = 10_000
	topLevel     = "" // the table of the keys above the first header, and of the tables themselves
)

// key is the place of one value.
type key struct{ table, name string }

func (k key) String() string {
	if k.table == topLevel {
		return k.name
	}
	return k.table + "." + k.name
}

// document is a settings file that is valid TOML. Without a file it has only a path.
type document struct {
	path    string
	text    []byte
	values  map[key]any
	order   []key          // as in the file
	offsets map[key]int    // where each key first appears in text
	entries map[string]int // how many tables of each list have been located
}

func readDocument(src Source) (*document, error) {
	doc := &document{path: src.Path, values: map[key]any{}, offsets: map[key]int{}, entries: map[string]int{}}
	// Lstat, because a link to nowhere is a broken file rather than an absent one.
	if _, err := os.Lstat(cmp.Or(src.Staged, src.Path)); errors.Is(err, fs.ErrNotExist) && !src.Required && src.Draft == nil {
		return doc, nil
	}
	var err error
	if src.Draft != nil {
		doc.text = bytes.TrimPrefix(src.Draft, []byte("\ufeff"))
	} else if doc.text, err = ReadText(cmp.Or(src.Staged, src.Path)); err != nil {
		return nil, fmt.Errorf("read settings: %w", err)
	}
	// Decoding takes time quadratic in the keys: many seconds for a megabyte of them.
	if bytes.Count(doc.text, []byte("="))+bytes.Count(doc.text, []byte("[")) > maxKeys {
		return nil, fmt.Errorf("%s has too many keys to be a settings file", src.Path)
	}
	var root map[string]any
	if err := toml.Unmarshal(doc.text, &root); err != nil {
		return nil, doc.syntaxError(err)
	}
	for name, value := range root {
		doc.values[key{topLevel, name}] = value
		doc.addMembers(name, value)
		entries, _ := value.([]any)
		for i, entry := range entries {
			doc.addMembers(entryName(name, i), entry)
		}
	}
	if err := doc.locateKeys(); err != nil {
		return nil, doc.syntaxError(err)
	}
	return doc, nil
}

func (d *document) addMembers(table string, value any) {
	if members, ok := value.(map[string]any); ok && table != topLevel {
		for member, value := range members {
			d.values[key{table, member}] = value
		}
	}
}

// entryName names one of a list of tables, counting from 1 as people do.
func entryName(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index+1) }

// ReadText returns a settings file as UTF-8, without a byte-order mark.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than 1 MB, so it is not a settings file", path)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// locateKeys parses the text a second time, since decoding keeps no positions.
func (d *document) locateKeys() error {
	var parser unstable.Parser
	parser.Reset(d.text)
	var header []string
	for parser.NextExpression() {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			d.locate(header, node)
		} else {
			header = d.locate(nil, node)
			if node.Kind == unstable.ArrayTable && len(header) == 1 {
				header = d.nextEntry(header[0], node)
			}
		}
	}
	return parser.Error()
}

// locate records the keys that node names below path, and returns the path that
// they lead to. Settings are two levels deep, so it looks no further.
func (d *document) locate(path []string, node *unstable.Node) []string {
	for parts := node.Key(); len(path) < 2 && parts.Next(); {
		k := key{topLevel, string(parts.Node().Data)}
		if len(path) == 1 {
			k.table = path[0]
		}
		if _, seen := d.offsets[k]; !seen {
			d.offsets[k] = int(parts.Node().Raw.Offset)
			d.order = append(d.order, k)
		}
		path = append(slices.Clip(path), k.name)
	}
	if len(path) == 1 && node.Kind == unstable.KeyValue {
		d.locateInline(path, node.Value())
		for items := node.Value().Children(); node.Value().Kind == unstable.Array && items.Next(); {
			d.locateInline(d.nextEntry(path[0], node), items.Node())
		}
	}
	return path
}

func (d *document) locateInline(path []string, value *unstable.Node) {
	for members := value.Children(); value.Kind == unstable.InlineTable && members.Next(); {
		d.locate(path, members.Node())
	}
}

// nextEntry records that node begins another table of a list, and returns its path.
func (d *document) nextEntry(list string, node *unstable.Node) []string {
	name, parts := entryName(list, d.entries[list]), node.Key()
	d.entries[list]++
	parts.Next()
	d.offsets[key{topLevel, name}] = int(parts.Node().Raw.Offset)
	return []string{name}
}

// offset finds a key or, if the file lacks it, its table.
func (d *document) offset(k key) (int, bool) {
	offset, ok := d.offsets[k]
	if !ok {
		offset, ok = d.offsets[key{topLevel, k.table}]
	}
	return offset, ok
}

// place returns "file:line: key", or nothing for a key that the file has no place for.
func (d *document) place(k key) string {
	offset, ok := d.offset(k)
	if !ok {
		return ""
	}
	return fmt.Sprintf("%s:%d: %s: ", d.path, bytes.Count(d.text[:offset], []byte("\n"))+1, k)
}
