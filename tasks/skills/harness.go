package skills

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/width"

	"reins/internal/goal"
)

const (
	mostTries = 20
	mostSteps = 20
)

// harnessKey gives the rest of a key such as reins-no-tools, and reports whether the key is ours.
func harnessKey(key string) (string, bool) {
	rest, found := strings.CutPrefix(plainKey(key), "reins")
	return strings.TrimPrefix(rest, "-"), found && (rest == "" || rest[0] == '-')
}

func isHarnessKey(node *yaml.Node) bool { return strings.HasPrefix(plainKey(node.Value), "reins-") }

func plainKey(key string) string {
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(key))
}

// readers says how to read each key of a map. Any other key is an error, since a misspelt bound would be no bound.
type readers map[string]func(*yaml.Node) error

func (r readers) read(node *yaml.Node) error {
	var fields map[string]yaml.Node
	if err := unwrapped(node, &fields); err != nil {
		return err
	}
	return r.readFields(fields)
}

func (r readers) readFields(fields map[string]yaml.Node) error {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		read, known := r[plainKey(key)]
		if !known {
			return fmt.Errorf("%q is not one of %s", key, strings.Join(slices.Sorted(maps.Keys(r)), ", "))
		}
		if err := read(new(fields[key])); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

// unwrapped decodes a node, or the YAML in it if it is a string: the format allows metadata only strings.
func unwrapped(node *yaml.Node, into any) error {
	if node.Kind == yaml.ScalarNode {
		return yaml.Unmarshal([]byte(node.Value), into)
	}
	return node.Decode(into)
}

func parseHarness(metadata *yaml.Node) (h goal.Harness, _ error) {
	var fields map[string]yaml.Node
	if err := unwrapped(metadata, &fields); err != nil {
		if text, _ := yaml.Marshal(metadata); strings.Contains(strings.ToLower(string(text)), "reins") {
			return h, fmt.Errorf("metadata is not a map: %w", err)
		}
		return h, nil // it is some other agent's
	}
	keys := readers{
		"tools": list(&h.Bounds.Tools), "no-tools": list(&h.Bounds.NoTools), "paths": list(&h.Bounds.Paths), "no-paths": list(&h.Bounds.NoPaths),
		"tries": tries(&h.Tries), "checks": each(&h.Checks, readCheck), "steps": each(&h.Steps, readStep),
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		var err error
		if rest, ours := harnessKey(key); ours && rest == "" {
			err = keys.read(new(fields[key]))
		} else if ours {
			err = keys.readFields(map[string]yaml.Node{rest: fields[key]})
		} else if slices.ContainsFunc(fields[key].Content, isHarnessKey) && fields[key].Kind == yaml.MappingNode {
			err = fmt.Errorf("%s holds a key that belongs directly under metadata", key)
		}
		if err != nil {
			return goal.Harness{}, err
		}
	}
	if len(h.Steps) > mostSteps {
		return goal.Harness{}, fmt.Errorf("it has more than %d steps", mostSteps)
	}
	for i := range h.Steps {
		h.Steps[i].Name = cmp.Or(h.Steps[i].Name, strconv.Itoa(i+1))
	}
	return h, nil
}

func list(into *[]string) func(*yaml.Node) error {
	return func(node *yaml.Node) (err error) {
		var items []string
		if node.Kind != yaml.ScalarNode || strings.HasPrefix(node.Value, "[") || strings.HasPrefix(node.Value, "- ") {
			err = unwrapped(node, &items)
		} else {
			items = strings.FieldsFunc(node.Value, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",，、;；", r) })
		}
		if *into != nil {
			return errors.New("it is given twice")
		}
		if *into = items; err == nil && len(items) == 0 {
			return errors.New(`it is empty; leave it out, or to forbid all give no-tools or no-paths "*"`)
		}
		return err
	}
}

func tries(into *int) func(*yaml.Node) error {
	return func(node *yaml.Node) (err error) {
		if *into, err = strconv.Atoi(strings.TrimSpace(width.Fold.String(node.Value))); err != nil || *into < 1 || *into > mostTries {
			return fmt.Errorf("%q is not a number from 1 to %d", node.Value, mostTries)
		}
		return nil
	}
}

func text(into *string) func(*yaml.Node) error {
	return func(node *yaml.Node) error {
		err := node.Decode(into)
		*into = strings.TrimSpace(*into)
		return err
	}
}

func each[T any](into *[]T, read func(*yaml.Node) (T, error)) func(*yaml.Node) error {
	return func(node *yaml.Node) error {
		var items []yaml.Node
		if err := unwrapped(node, &items); err != nil {
			return fmt.Errorf("it is not a list: %w", err)
		}
		for i := range items {
			item, err := read(&items[i])
			if err != nil {
				return fmt.Errorf("entry %d: %w", i+1, err)
			}
			*into = append(*into, item)
		}
		return nil
	}
}

func readCheck(node *yaml.Node) (c goal.Criterion, _ error) {
	err := readers{"command": text(&c.Command), "file": text(&c.File), "statement": text(&c.Statement)}.read(node)
	if given := slices.DeleteFunc([]string{c.Command, c.File, c.Statement}, func(s string) bool { return s == "" }); len(given) != 1 {
		err = errors.Join(errors.New("a check is one command, file or statement"), err)
	}
	return c, err
}

func readStep(node *yaml.Node) (s goal.Step, _ error) {
	var atCap string
	err := readers{
		"name": text(&s.Name), "do": text(&s.Do), "checks": each(&s.Checks, readCheck), "tries": tries(&s.Tries),
		"at-cap": text(&atCap), "fallback": text(&s.Fallback),
	}.read(node)
	if atCap == "" && s.Fallback != "" {
		atCap = string(goal.FallBack)
	}
	var known bool
	s.AtCap, known = map[string]goal.AtCap{"": goal.Stop, "stop": goal.Stop, "fallback": goal.FallBack, "skip": goal.Skip}[strings.ToLower(atCap)]
	switch {
	case err != nil:
	case s.Do == "":
		err = errors.New(`it has no "do"`)
	case !known:
		err = fmt.Errorf("at-cap is %q, and must be stop, fallback or skip", atCap)
	case s.AtCap == goal.FallBack && s.Fallback == "":
		err = errors.New(`"at-cap: fallback" needs a "fallback"`)
	}
	return s, err
}
