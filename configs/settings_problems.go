package configs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxProblems keeps the report readable when the file is some other program's.
const maxProblems = 20

type problem struct {
	at      key
	message string
}

// reader hands out a document's values and gathers what is wrong with them.
// The keys that it was asked for are the known ones: there is no second list.
type reader struct {
	doc       *document
	lookupEnv func(string) (string, bool)
	known     []key
	tables    []string
	problems  []problem
	modelless bool         // neither the file nor the environment says anything of a model
	settled   map[key]bool // keys about which nothing more is to be said
}

func newReader(doc *document, lookupEnv func(string) (string, bool)) *reader {
	return &reader{doc: doc, lookupEnv: lookupEnv, settled: map[key]bool{}}
}

// refuse records a key's first problem. Later ones would only follow from it.
func (r *reader) refuse(k key, message string) {
	if !r.settled[k] {
		r.settled[k] = true
		r.problems = append(r.problems, problem{k, message})
	}
}

// err lists the problems in the order of the file.
func (r *reader) err() error {
	slices.SortStableFunc(r.problems, func(a, b problem) int {
		first, _ := r.doc.offset(a.at)
		second, _ := r.doc.offset(b.at)
		return cmp.Compare(first, second)
	})
	var errs []error
	for i, p := range r.problems {
		if i == maxProblems {
			errs = append(errs, fmt.Errorf("%s: and more problems", r.doc.path))
			break
		}
		errs = append(errs, errors.New(r.doc.place(p.at)+p.message))
	}
	return errors.Join(errs...)
}

// refuseUnknownKeys must run after every setting has been read.
func (r *reader) refuseUnknownKeys() {
	for _, k := range r.doc.order {
		inUnknownTable := k.table != topLevel && !slices.Contains(r.tables, k.table)
		if inUnknownTable || slices.Contains(r.known, k) || len(r.problems) > maxProblems {
			continue
		}
		kind := "key"
		if _, isTable := r.doc.values[k].(map[string]any); isTable {
			kind = "table"
		}
		r.refuse(k, "unknown "+kind+"; "+r.adviseOn(k))
	}
}

// adviseOn says what an unknown key was probably meant to be.
func (r *reader) adviseOn(k key) string {
	var siblings, all []string
	for _, known := range r.known {
		all = append(all, known.name)
		if known.table == k.table && !slices.Contains(siblings, known.name) {
			siblings = append(siblings, known.name)
		}
	}
	if k.name == "model" && slices.Contains(siblings, "name") { // as other programs call it
		r.forgiveAbsence(key{k.table, "name"})
		return `did you mean "name"?`
	}
	if slices.Contains(all, k.name) {
		return "it belongs " + r.homesOf(k.name)
	}
	if name, ok := closest(k.name, siblings); ok {
		r.forgiveAbsence(key{k.table, name})
		return fmt.Sprintf("did you mean %q?", name)
	}
	if name, ok := closest(k.name, all); ok {
		return fmt.Sprintf("did you mean %q, which belongs %s?", name, r.homesOf(name))
	}
	return "known here: " + strings.Join(siblings, ", ")
}

// forgiveAbsence withdraws the complaint that a key is missing, once it has turned up misspelt.
func (r *reader) forgiveAbsence(k key) {
	if _, present := r.doc.values[k]; !present {
		r.problems = slices.DeleteFunc(r.problems, func(p problem) bool { return p.at == k })
	}
}

func (r *reader) homesOf(name string) string {
	var homes []string
	for _, k := range r.known {
		switch {
		case k.name != name:
		case k.table != topLevel:
			homes = append(homes, "in ["+k.table+"]")
		case slices.Contains(r.tables, name):
			homes = append(homes, "under a header of its own, ["+name+"]")
		default:
			homes = append(homes, "at the top of the file, above the first table")
		}
	}
	return strings.Join(homes, " or ")
}

// closest returns the candidate that word is most likely a misspelling of.
func closest(word string, candidates []string) (string, bool) {
	word = strings.ToLower(word)
	best, fewest := "", len(word)
	for _, candidate := range candidates {
		// Two swapped letters count as two edits.
		tolerated := max(2, len(candidate)/3)
		if len(word) > len(candidate)+tolerated {
			continue
		}
		edits := levenshtein.ComputeDistance(word, strings.ToLower(candidate))
		if edits <= tolerated && edits < fewest {
			best, fewest = candidate, edits
		}
	}
	return best, best != ""
}
