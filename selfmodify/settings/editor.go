package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"reins/configs"
	"reins/selfmodify/swap"
)

const heading = "# Settings for reins. `reins init` changes them, and `reins doctor` tests them.\n"

// Text sets a key to a text, even one that looks like a number.
func Text(key, text string) Edit { return Edit{key, quote(text)} }

// Editor changes the settings file for the owner at the terminal or in the
// console, who need not be asked. Each call begins from the file as it then is.
type Editor struct{ Source configs.Source }

func (e Editor) edited(edits []Edit) (file, error) {
	text, err := configs.ReadText(e.Source.Path)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = []byte(heading), nil
	}
	f, unparsed := parse(string(text))
	if err := cmp.Or(err, unparsed); err != nil {
		return f, err
	}
	return editing(edits)(f)
}

func (f file) load(source configs.Source, needs configs.Need) (configs.Settings, error) {
	source.Draft = append([]byte{}, f.text...)
	return configs.Load(source, needs)
}

// Has returns a test of whether the file has a key or a table.
func (e Editor) Has() (func(key string) bool, error) {
	f, err := e.edited(nil)
	return f.has, err
}

// Preview returns the settings that the edits would give. It reads only the
// tables that are named, if any are, so that a fault elsewhere is no obstacle.
func (e Editor) Preview(edits []Edit, needs configs.Need, tables ...string) (configs.Settings, error) {
	f, err := e.edited(edits)
	if err == nil && tables != nil {
		f, err = f.without(func(l line) bool {
			return !slices.ContainsFunc(tables, func(table string) bool { return within(l.name, table) })
		})
	}
	if err != nil {
		return configs.Settings{}, err
	}
	s, err := f.load(e.Source, needs)
	if err != nil { // a draft's line numbers are not the file's
		err = errors.New(regexp.MustCompile(`(?m)^`+regexp.QuoteMeta(strings.ToValidUTF8(e.Source.Path, ""))+`:\d+: `).ReplaceAllString(err.Error(), ""))
	}
	return s, err
}

// DatabaseURL takes settings that cannot be read for SQLite's, unless they show a sign of a server.
func (e Editor) DatabaseURL() (string, error) {
	s, err := e.Preview(nil, 0, "database")
	if text, _ := configs.ReadText(e.Source.Path); err != nil && (bytes.Contains(text, []byte("postgres")) || strings.Contains(err.Error(), "database")) {
		return "", err
	}
	return s.Database.URL, nil
}

// Save writes the edits, unless the file would then be one that no command reads.
func (e Editor) Save(edits []Edit) error {
	f, err := e.edited(edits)
	if err == nil {
		_, err = f.load(e.Source, 0)
	}
	if err == nil {
		err = swap.WriteSettings(e.Source.Path, strings.NewReader(f.text))
	}
	if err != nil {
		return fmt.Errorf("saving the settings: %w", err)
	}
	return nil
}
