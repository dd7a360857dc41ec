package coding

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"reins/internal/lazy"
	"reins/selfmodify/repo"
)

// The kinds of warning.
const (
	testDeleted, testWeakened = "deleted", "weakened"
	definesCheck, isBinary    = "checks", "binary"
	checkoutTouched           = "checkout"
)

var (
	testPath = lazy.Regexp(`(^|[/_.-])(tests?|specs?|testdata|__tests__)([/_.-]|$)|Tests?\.\w+$`)
	asserts  = lazy.Regexp(`(?i)assert|expect|require\.|want|should|\bt\.(Error|Fatal|Fail)|\b(func|def|fn) test|\b(it|test|describe)\(|@Test|#\[test\]|\bexit 1`)
	skips    = lazy.Regexp(`(?i)\.skip|\.only\(|\bx(it|describe|test)\(|xfail|@Disabled|@Ignore|#\[ignore|^//go:build|os\.Exit\(0\)|\bexit 0`)
)

func warningsOf(a Attempt, kind string) []Warning {
	return slices.DeleteFunc(slices.Clone(a.Warnings), func(w Warning) bool { return w.Kind != kind })
}

// warningFor is empty for an ordinary change to a file.
func (j *job) warningFor(ctx context.Context, file repo.File, checks []check) (string, error) {
	patterns := j.repo.CheckFiles
	if len(patterns) == 0 {
		for _, c := range checks {
			patterns = append(patterns, filesRunBy(c.line)...)
		}
	}
	isTest := testPath().MatchString(file.Path)
	switch {
	case slices.ContainsFunc(patterns, func(pattern string) bool { return covers(pattern, file.Path) }):
		return definesCheck, nil
	case isTest && file.Deleted:
		return testDeleted, nil
	case file.Binary && !file.Deleted:
		return isBinary, nil
	case !isTest:
		return "", nil
	}
	diff, err := j.git.Diff(ctx, j.last().Base, j.last().Commit, file.Path)
	if errors.Is(err, repo.ErrTooLong) { // the whole diff is not, so this file was only moved here
		return "", nil
	} else if weakens(diff) {
		return testWeakened, err
	}
	return "", err
}

// covers matches a file, or any folder that it is in.
func covers(pattern, file string) bool {
	for ; file != "."; file = path.Dir(file) {
		if matched, _ := path.Match(path.Clean(pattern), file); matched || path.Clean(pattern) == file {
			return true
		}
	}
	return false
}

// filesRunBy guesses the files that say what a shell line does.
func filesRunBy(line string) (files []string) {
	for _, command := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(";&|()\n", r) }) {
		words := slices.DeleteFunc(strings.Fields(strings.NewReplacer(`"`, "", `'`, "").Replace(command)), func(word string) bool {
			return strings.HasPrefix(word, "-") || strings.Contains(word, "=")
		})
		if len(words) == 0 {
			continue
		}
		switch words[0] {
		case "sh", "bash", "python", "python3", "node", "ruby", "perl":
			files = append(files, words[1:min(2, len(words))]...)
		case "make":
			files = append(files, "GNUmakefile", "[Mm]akefile", "*.mk")
		case "just":
			files = append(files, "[Jj]ustfile")
		case "npm", "pnpm", "yarn":
			files = append(files, "package.json")
		case "golangci-lint":
			files = append(files, ".golangci.*")
		default:
			if strings.Contains(words[0], "/") {
				files = append(files, words[0])
			}
		}
	}
	return files
}

// weakens reports whether a test's diff adds a skip, or takes away an assertion that it does not put back.
func weakens(diff string) bool {
	_, hunks, _ := strings.Cut(diff, "\n@@")
	lost := map[string]int{}
	for line := range strings.Lines(hunks) {
		switch text := strings.Join(strings.Fields(line[1:]), " "); {
		case line[0] == '+' && skips().MatchString(text):
			return true
		case line[0] == '+':
			lost[text]--
		case line[0] == '-' && asserts().MatchString(text):
			lost[text]++
		}
	}
	for _, times := range lost {
		if times > 0 {
			return true
		}
	}
	return false
}
