package standin

import (
	"flag"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Property checks the same cases on every run. The flags -rapid.seed and
// -rapid.checks explore others.
func Property(t *testing.T, cases int, holds func(*rapid.T)) {
	if t.Helper(); OnPostgres() { // a case may make a schema, which is slow; the run on SQLite has them all
		cases = (cases + 4) / 5
	}
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(cases), "rapid.nofailfile": "true"}
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for name, value := range defaults {
		if err := flag.Lookup(name).Value.Set(value); err != nil { // unlike flag.Set, this does not count as given
			t.Fatal(err)
		}
	}
	rapid.Check(t, holds)
}
