// Package skills reads skills in the SKILL.md format: those that reins ships,
// and the owner's. A skill's text counts as the owner's word, but it can only
// narrow what a task may do. A skill whose harness cannot be read is not loaded.
package skills

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"reins/internal/clip"
	"reins/internal/goal"
	"reins/internal/lazy"
)

// File is the file that makes a folder a skill.
const File = "SKILL.md"

const (
	maxFileBytes       = 1 << 20
	longestName        = 64
	longestDescription = 1024
)

// Skill is what the front matter of a SKILL.md says.
type Skill struct {
	Name        string       `json:"name"`
	Description string       `json:"description,omitempty"`
	Harness     goal.Harness `json:"harness,omitzero"`
	Folder      string       `json:"folder,omitempty"`   // of one of the owner's
	Proposal    int64        `json:"proposal,omitempty"` // of a learned one
	Edits       []int64      `json:"edits,omitempty"`    // the proposals that added to it
	Warnings    []string     `json:"warnings,omitempty"`
	Broken      string       `json:"broken,omitempty"` // why it is not loaded

	text  string // of a learned one
	added string // by its edits
}

// Parse reads the text of a SKILL.md. The skill takes its folder's name, or without one the name in the text.
func Parse(folder, text string) (s Skill, err error) {
	s.Name = folder
	head, _, err := split(text)
	if err != nil {
		return s, err
	}
	head = strings.NewReplacer("\u00a0", " ", "\u3000", "  ").Replace(head) // as pasted from a page, or typed in Chinese
	var front struct {
		Name, Description string
		Metadata          yaml.Node
		Others            map[string]yaml.Node `yaml:",inline"`
	}
	if err := yaml.Unmarshal([]byte(head), &front); err != nil {
		if yaml.Unmarshal([]byte(withQuotes(head)), &front) != nil {
			return s, fmt.Errorf("its front matter is not YAML: %s", oneLine(err.Error()))
		}
	}
	s.Name, s.Description = cmp.Or(folder, front.Name), clip.Line(front.Description, longestDescription)
	if s.Description == "" {
		return s, errors.New("it has no description")
	}
	if front.Name != s.Name {
		s.Warnings = append(s.Warnings, fmt.Sprintf("its name is %q, but it goes by its folder's", front.Name))
	}
	if !IsName(s.Name) {
		s.Warnings = append(s.Warnings, "a name should be up to 64 lowercase letters, digits and single hyphens")
	}
	for key := range front.Others {
		if _, ours := harnessKey(key); ours {
			return s, fmt.Errorf("%s belongs under metadata", key)
		}
	}
	if s.Harness, err = parseHarness(&front.Metadata); err != nil {
		return s, fmt.Errorf("its harness cannot be read: %s", oneLine(err.Error()))
	}
	return s, nil
}

// IsName reports whether a name is one that the format allows.
func IsName(name string) bool { return name != "" && asName(name) == norm.NFKC.String(name) }

func asName(text string) string {
	words := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(text)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.TrimSuffix(clip.First(strings.Join(words, "-"), longestName), "-")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

var (
	frontMatter = lazy.Regexp(`(?ms)\A\s*---[ \t]*(\n.*?)^---[ \t]*$`)
	plainValue  = lazy.Regexp(`(?m)^([\w-]+):[ \t]+([^\s"'|>#].*(?:\n[ \t]+\S.*)*)`)
)

// split keeps the head's first line end, so that YAML's errors count lines as the file does.
func split(text string) (head, body string, err error) {
	parts := frontMatter().FindStringSubmatch(text)
	if parts == nil {
		return "", "", errors.New("it does not begin with front matter between two lines of ---")
	}
	return parts[1], strings.TrimSpace(text[len(parts[0]):]), nil
}

// withQuotes mends values with colons or brackets in them, which other agents accept. It leaves the harness alone.
func withQuotes(head string) string {
	return plainValue().ReplaceAllStringFunc(head, func(field string) string {
		key, value, _ := strings.Cut(field, ":")
		if key == "metadata" || strings.Contains(value, "reins-") {
			return field
		}
		return key + ": " + strconv.Quote(oneLine(value))
	})
}

// readText gives a file's text with Unix line ends. A byte order mark says how it is encoded; otherwise it is UTF-8.
func readText(files fs.FS, name string) (string, error) {
	switch info, err := fs.Stat(files, name); {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a file")
	case info.Size() > maxFileBytes:
		return "", errors.New("it is larger than 1 MB")
	}
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	raw, err := io.ReadAll(transform.NewReader(file, textunicode.BOMOverride(transform.Nop)))
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(raw))
	if err == nil && (!utf8.ValidString(text) || strings.ContainsRune(text, 0)) {
		return "", errors.New("it is not UTF-8 text")
	}
	return text, err
}
