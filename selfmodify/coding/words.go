package coding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/tasks"
)

// All that a chat hears of a coding task is worded here, from git and the results. None of it is the maker's.

const (
	mostListed = 8
	// A diff this short is part of the request for approval, and a longer one comes before it.
	shortDiff, shortDiffLines = 1200, 30
	postedDiff                = 20_000
)

func (j *job) some(all []string) []string {
	if extra := len(all) - mostListed; extra > 1 {
		return append(slices.Clone(all[:mostListed]), fmt.Sprintf(j.words.More, extra))
	}
	return all
}

func (j *job) list(paths []string) string {
	spans := make([]string, len(paths))
	for i, path := range paths {
		spans[i] = literal.Span(clip.Middle(path, 60))
	}
	return strings.Join(j.some(spans), j.words.Comma)
}

func (j *job) passed(a *Attempt) string {
	var names []string
	for _, result := range a.Results {
		if result.Passed {
			names = append(names, result.Name)
		}
	}
	return fmt.Sprintf(j.words.Coding.Passed, strings.Join(names, j.words.Comma))
}

// warnings gives a line for each kind, so that many of one cannot hide another.
func (j *job) warnings(a *Attempt, list func([]string) string) (lines []string) {
	for _, kind := range []string{testDeleted, testWeakened, definesCheck, isBinary, checkoutTouched} {
		var paths []string
		for _, w := range warningsOf(*a, kind) {
			paths = append(paths, w.Path)
		}
		if paths != nil {
			lines = append(lines, fmt.Sprintf(j.words.Coding.Warnings[kind], list(paths)))
		}
	}
	return lines
}

func (j *job) question(language chat.Language) string {
	words := configs.PhrasesIn(language).Coding
	text := fmt.Sprintf(words.Ask[j.repo.Land], literal.Span(j.last().Target), literal.Span(j.repo.Name))
	if j.repo.Apply != nil || j.repo.Deploy != "" {
		text += words.AndDeploy
	}
	return text
}

func isShort(diff string) bool {
	return len(diff) <= shortDiff && strings.Count(diff, "\n") < shortDiffLines
}

// proposal is what the owner decides on. It is shown as a block of code, and always fits one.
func (j *job) proposal() string {
	a := j.last()
	var files []string
	for _, f := range a.Files {
		files = append(files, fmt.Sprintf("%s +%d -%d", clip.Middle(clip.Line(f.Path, 200), 60), f.Added, f.Removed))
	}
	lines := slices.Concat([]string{j.title(), fmt.Sprintf(j.words.Coding.Commit, short(a.Commit), a.Branch)}, j.some(files), []string{j.passed(a)},
		j.warnings(a, func(paths []string) string { return clip.Line(strings.Join(paths, j.words.Comma), 80) }))
	if len(warningsOf(*a, interrupts)) > 0 {
		lines = append(lines, j.words.Coding.Interrupted)
	}
	if isShort(a.Diff) {
		lines = append(lines, "", a.Diff)
	}
	return strings.Join(lines, "\n")
}

func (j *job) showLongDiff(tx *store.Tx) (err error) {
	a := j.last()
	if isShort(a.Diff) {
		return nil
	}
	part, p := clip.First(a.Diff, postedDiff), j.words.Coding
	letter := tasks.Letter{Task: a.Task, Text: fmt.Sprintf(p.DiffOf, a.Task) + "\n" + literal.Block(part)}
	if part != a.Diff {
		letter.Text += "\n" + fmt.Sprintf(p.DiffCut, literal.Span("git diff "+short(a.Base)+" "+short(a.Commit)))
	}
	if j.inOwnersDM() { // ahead of the request, in its lane
		return tasks.Say(tx, j.lease.Task, letter.Text)
	}
	if letter.Chat, err = j.lease.Office.OwnerDM(tx); err == nil {
		_, err = tasks.Post(tx, letter)
	}
	return err
}

func (j *job) landed() tasks.Result {
	a, p := j.last(), j.words.Coding
	where := map[string]string{configs.ByMerge: literal.Span(a.Target), configs.ByPush: literal.Span(a.Branch), configs.ByPullRequest: a.Address}[j.repo.Land]
	lines := []string{fmt.Sprintf(p.Landed[j.repo.Land], literal.Span(short(a.Commit)), where), fmt.Sprintf(p.Changed, j.list(a.Paths())), j.passed(a)}
	if lines = append(lines, j.warnings(a, j.list)...); j.repo.Land == configs.ByMerge {
		lines = append(lines, fmt.Sprintf(p.HowToUndo, a.Task))
	}
	return tasks.Result{Status: tasks.Done, Reply: strings.Join(lines, "\n")}
}

// stepFailed quotes the end of a log, where a failure mostly says why.
func (j *job) stepFailed(r Result) string {
	if fault, isOurs := j.words.Coding.Faults[r.Name]; isOurs { // its log holds a model's words
		for _, limit := range []string{"maker_steps", "maker_seconds"} {
			if r.Name == makerStep && strings.Contains(r.Log, "("+limit+")") {
				return fault + j.words.Space + fmt.Sprintf(j.words.Coding.AtLimit, limit)
			}
		}
		return fault
	}
	lines := slices.DeleteFunc(strings.Split(r.Log, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	end := strings.Join(lines[max(0, len(lines)-6):], "\n")
	return fmt.Sprintf(j.words.Coding.StepFailed, literal.Span(r.Name)) + "\n" + literal.Block(clip.Middle(end, 500))
}

// giveUp keeps the last commit on a branch, and says what stood in its way.
func (j *job) giveUp(ctx context.Context, err error) tasks.Result {
	a, p := j.last(), j.words.Coding
	lines, cause := []string{p.NotLanded + j.words.Space + j.words.Internal}, err.Error()
	if h, explained := errors.AsType[*halt](err); explained {
		lines[0] = p.NotLanded + j.words.Space + h.why
	} else if failure, _ := a.Failure(); errors.Is(err, errOutOfRounds) {
		lines[0] = fmt.Sprintf(p.NotConfirmed, mostFailures) + j.words.Space + j.stepFailed(failure)
		cause += fmt.Sprintf("; the last at %s: %s", failure.Name, clip.Middle(failure.Log, 600))
	}
	if a.Stage == RolledBack {
		lines = append(lines, p.RolledBack)
	} else if a.Stage == Applied && (j.repo.Apply != nil || j.repo.Deploy != "") {
		lines = append(lines, p.Deployed)
	}
	// Nothing is run in a checkout that a maker may have touched.
	failure, _ := a.Failure()
	if work := lastWork(j.attempts); work != nil && failure.Name != checkoutTouched && j.git.Store != "" && j.publish(ctx, work) == nil {
		lines = append(lines, fmt.Sprintf(p.Changed, j.list(work.Paths()))+j.words.Space+fmt.Sprintf(p.Kept, literal.Span(work.Branch)))
		_ = j.lease.Write(ctx, func(tx *store.Tx) error { return cmp.Or(j.save(tx), work.save(tx)) }) // the reply names the branch in any case
	}
	if h, explained := errors.AsType[*halt](err); !explained || !errors.Is(h.cause, errBranchOnly) {
		lines = append(lines, fmt.Sprintf(p.HowToRetry, j.lease.ID))
	}
	return tasks.Result{Status: tasks.Failed, Reply: strings.Join(lines, "\n"), Cause: cause}
}
