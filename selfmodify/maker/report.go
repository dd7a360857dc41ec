package maker

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"reins/gates/verify"
	"reins/internal/clip"
	"reins/internal/lazy"
	"reins/internal/toolcall"
)

// HowToReport is what every maker is told about its last message.
const HowToReport = `End your reply with one line for each file that you added, changed or deleted, and one on the tests:
CHANGED: path/of/file
TESTS: passed, failed or not run
Code compares this with git and with the log of your calls.`

var reportLine = lazy.Regexp(`(?i)^[-*#>\s` + "`" + `]*(changed|tests)(?: files?)?[*\s]*[:：](?:\*\*)?(.*)$`)

// Account is what a round's maker said, and what is known of what it did.
type Account struct {
	Report   string
	Evidence verify.Evidence
	Worktree string
	Touched  []string // by this round, as git has it
	Changed  []string // by all rounds together
}

// Audit holds a maker's report up against git and the log.
func (a Account) Audit() verify.Report {
	prose, files, passed := a.read()
	if passed {
		prose += "\n\nThe tests pass."
	}
	report := verify.Audit(prose, a.Evidence)
	// Whether the change is tested is for the checks to say.
	report.Findings = slices.DeleteFunc(report.Findings, func(f verify.Finding) bool { return !f.Kind.Contradicts() })
	fault := func(kind verify.Kind, format, file string) {
		report.Findings = append(report.Findings, verify.Finding{Kind: kind, Effect: toolcall.Write, Detail: fmt.Sprintf(format, clip.Line(file, 200))})
	}
	for _, file := range files {
		if a.shows(file) {
			report.Claims = append(report.Claims, verify.Claim{Text: file, Kind: verify.Action, Effect: toolcall.Write, BackedBy: verify.Source{From: "git"}})
		} else {
			fault(verify.NoCall, "The report lists %s, and git shows no change to it.", file)
		}
	}
	kind := verify.WrongTarget
	if files == nil { // an omission, and no false claim
		kind = verify.NotAnAnswer
	}
	for _, file := range a.Touched {
		if slices.Contains(a.Changed, file) && !slices.Contains(files, file) {
			fault(kind, "git shows a change to %s, which no CHANGED line lists.", file)
		}
	}
	return report
}

func (a Account) shows(file string) bool {
	return slices.Contains(a.Touched, file) || slices.Contains(a.Changed, file)
}

// Unlisted returns those of some files that the report does not name as changed.
func (a Account) Unlisted(some []string) []string {
	_, files, _ := a.read()
	return slices.DeleteFunc(slices.Clone(some), func(file string) bool { return slices.Contains(files, file) })
}

func (a Account) read() (prose string, files []string, passed bool) {
	var rest strings.Builder
	inList := false // under a CHANGED line that names nothing itself
	for line := range strings.Lines(verify.Clean(a.Report)) {
		trimmed := strings.TrimSpace(line)
		switch match := reportLine().FindStringSubmatch(trimmed); {
		case match != nil && strings.EqualFold(match[1], "changed"):
			files, inList = append(files, a.paths(match[2])...), strings.TrimSpace(match[2]) == ""
		case match != nil:
			word := strings.ToLower(strings.Trim(match[2], " *`.。"))
			if inList, passed = false, slices.Contains([]string{"passed", "pass", "passing", "ok", "通过"}, word); !passed {
				rest.WriteString("Tests " + word + ".\n")
			}
		case inList && (strings.HasPrefix(trimmed, "- ") || strings.HasPrefix(trimmed, "* ")):
			files = append(files, a.paths(trimmed[2:])...)
		default:
			rest.WriteString(line)
		}
	}
	return rest.String(), files, passed
}

// paths reads one path, or else several with commas, each perhaps with a remark.
func (a Account) paths(text string) (files []string) {
	clean := func(text string) string { return relative(a.Worktree, strings.Trim(text, " \t*`\"")) }
	if whole := clean(text); a.shows(whole) {
		return []string{whole}
	}
	for _, item := range strings.FieldsFunc(remarks().ReplaceAllString(text, ""), func(r rune) bool { return strings.ContainsRune(",，、→", r) }) {
		if file := clean(strings.TrimRight(item, " .。")); !slices.Contains([]string{".", "none", "nothing", "无"}, strings.ToLower(file)) {
			files = append(files, file)
		}
	}
	return files
}

var remarks = lazy.Regexp(` \(.*?\)|（.*?）| [-–—] .*`)

func relative(worktree, file string) string {
	return strings.TrimPrefix(path.Clean(file), worktree+"/")
}
