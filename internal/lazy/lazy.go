// Package lazy puts work off until first use, so that start-up and idle memory pay nothing for it.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern gives a compiled regular expression.
type Pattern func() *regexp.Regexp

// Regexp is regexp.MustCompile for a package-level variable.
func Regexp(expression string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
