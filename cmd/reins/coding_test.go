package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"reins/internal/standin"
)

// shop is a site with a registered repository, api.
type shop struct {
	*site
	standin.Checkout
}

const (
	lines     = "one\ntwo\nthree\nfour\nfive\nsix\n"
	testsPass = "test = '! grep -r broken app.txt'\n"
)

func newShop(t *testing.T, maker standin.Script, settings string, files ...string) shop {
	needSandbox(t)
	s := shop{site: newSite(t, codes(maker), standin.Passes)}
	s.Checkout = standin.NewCheckout(t, append([]string{"app.txt", lines}, files...)...)
	s.register(settings)
	return s
}

func (s shop) register(settings string) {
	s.configure(fmt.Sprintf("[[repositories]]\nname = 'api'\npath = %q\ncache = %q\n%s", s.Dir, s.TempDir(), settings))
}

func isMaker(a ask) bool { return strings.Contains(a.Body, "CHANGED: path/of/file") }

func isRedo(a ask) bool { return strings.Contains(a.Body, "Data for this task") }

// codes starts a coding task for a request of the form `code FILE: words`, and otherwise obeys.
func codes(maker standin.Script) standin.Script {
	return func(a ask) say {
		switch words, isCoding := strings.CutPrefix(request(a), "code"); {
		case isMaker(a):
			return maker(a)
		case strings.HasPrefix(a.Last().Content, "queued as task"):
			return say{Text: "All right."}
		case isCoding:
			file, words, _ := strings.Cut(words, ": ")
			return calls("start_coding", `{"repo":"API","request":%q,"files":[%q]}`, words, strings.TrimSpace(file))
		}
		return obeys(a)
	}
}

func shell(line, report string) standin.Script {
	return standin.InTurn(calls("run_command", `{"command":%q}`, line), say{Text: report})
}

// literally runs the request as a command.
func literally(a ask) say {
	line := regexp.MustCompile(`(?m)^(.*)\n\nMake that change`).FindStringSubmatch(a.Messages[1].Content)[1]
	return shell(line, "CHANGED: app.txt\nTESTS: not run")(a)
}

// approve says yes to the last request in what a chat printed.
func (s shop) approve(printed string) string {
	s.Helper()
	asked := regexp.MustCompile(`approve \d+`).FindAllString(printed, -1)
	if asked == nil {
		s.Fatalf("nothing was asked in:\n%s", printed)
	}
	return s.chat(asked[len(asked)-1])
}

func (s shop) attempts(task int) string {
	s.Helper()
	out := s.chat(fmt.Sprintf(`read_task {"task":%d}`, task))
	var stages []string
	for _, match := range regexp.MustCompile(`Attempt \d+ in api: (\w+)`).FindAllStringSubmatch(out, -1) {
		stages = append(stages, match[1])
	}
	return strings.Join(stages, " ")
}

func TestAChangeLandsAfterTheOwnersYesAndCanBeUndone(t *testing.T) {
	s := newShop(t, standin.InTurn(
		calls("search_files", `{"pattern":"^tw"}`), calls("edit_file", `{"path":"app.txt","old":"two","new":"2"}`),
		calls("run_command", `{"command":"sh test.sh"}`), say{Text: "I edited app.txt. It is neat.\nCHANGED: app.txt\nTESTS: passed"},
	), "setup = 'touch litter'\nbuild = 'test -f litter'\ntest = 'sh test.sh'", "test.sh", "grep one app.txt")
	asked := s.chat("code: spell two as a digit")
	s.contains("the request", asked, "Task 2 will work on this in `api`", "merge this into `main` of `api`", "app.txt +1 -1", "Passed: build, test, review.", "+2")
	s.lacks("the request", asked, "neat", "litter")
	s.equal("before the yes", s.Sh("git status --short; git rev-list --count main; git show $(git branch --list 'reins/2-*'):app.txt | sed -n 2p"), "1\n2")
	s.contains("the search", s.trail(3).Calls[0].Output, "app.txt:2: two")
	reviewed := s.model.Asks(standin.JudgeName, 2)[1].Body
	s.contains("the reviewer's brief", reviewed, "You review a change", "spell two", "-two", "exit status 0")
	s.lacks("the reviewer's brief", reviewed, "neat", "edit_file")

	s.contains("the end", s.approve(asked), "Merged `", "Changed: `app.txt`", "`undo 2`")
	s.equal("after it", s.Sh("git status --short; git branch; sed -n 2p app.txt; git log -1 --format=%s"), "* main\n2\nspell two as a digit")
	left, _ := filepath.Glob(filepath.Join(s.dir, "workspaces", "scratch", "*"))
	s.equal("worktrees left", left, []string{})

	s.Sh("echo seven >> app.txt; git commit -qam later")
	s.contains("the undo", s.approve(s.chat("undo 2")), "Merged `")
	s.equal("after the undo", s.Sh("cat app.txt"), lines+"seven")
	s.contains("a second undo", s.chat("undo 2"), "nothing to change")
}

func TestTwoChangesToOneFileBothLand(t *testing.T) {
	for name, c := range map[string]struct{ file, second, stages, want string }{
		"merged and checked again": {"", "sed -i s/six/6/ app.txt", "merged landed", "1 two three four five 6"},
		"redone after a conflict":  {"", "sed -i '1s/$/!/' app.txt", "conflicted landed", "1! two three four five six"},
		"known to overlap":         {" app.txt", "sed -i '1s/$/!/' app.txt", "landed", "1! two three four five six"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, literally, testsPass)
			first, second := s.chat("code: sed -i s/one/1/ app.txt"), s.chat("code"+c.file+": "+c.second)
			if c.file != "" {
				s.contains("the status", s.chat("status"), "Task 6 is waiting for another change")
				second = s.approve(first)
			} else {
				s.approve(first)
			}
			end := s.approve(second)
			if strings.HasPrefix(c.stages, "conflicted") { // it is another commit, so it needs another yes
				end = s.approve(end)
			}
			s.contains("the end", end, "Merged `")
			s.equal("the file", s.Sh("git status --short; xargs < app.txt"), c.want)
			s.equal("the attempts", s.attempts(6), c.stages)
		})
	}
}

func TestTasksWorkSideBySideAndLandInTurn(t *testing.T) {
	s := newShop(t, nil, testsPass+"deploy = 'mkdir ~/busy && sleep 0.2 && rmdir ~/busy'")
	var makers atomic.Int32
	both := make(chan struct{})
	s.model.Rescript(func(a ask) say {
		switch {
		case isMaker(a) && a.Last().Role != "tool":
			if makers.Add(1) == 2 {
				close(both)
			}
			return a.After(both, literally(a))
		case request(a) == "both":
			const args = `{"repo":"api","request":"sed -i s/%s/x/ app.txt"}`
			return say{Uses: append(calls("start_coding", args, "one").Uses, calls("start_coding", args, "six").Uses...)}
		}
		return codes(literally)(a)
	}, standin.Passes)
	asked := regexp.MustCompile(`approve (\d+)`).FindAllStringSubmatch(s.chat("both"), -1)
	s.equal("the ends", strings.Count(s.chat("approve "+asked[0][1]+" "+asked[1][1]), "Merged `"), 2)
	s.equal("the file", s.Sh("xargs < app.txt"), "x two three four five x")
}

func TestAMergedResultThatFailsDoesNotLand(t *testing.T) {
	s := newShop(t, literally, "test = '! (grep 1 app.txt && grep 6 app.txt)'")
	asked := s.chat("code: sed -i s/one/1/ app.txt")
	s.Sh("sed -i s/six/6/ app.txt; git commit -qam mine")
	s.contains("the end", s.approve(asked), "does not fit with what has landed", "Not confirmed")
	s.equal("the file", s.Sh("xargs < app.txt"), "one two three four five 6")
}

func TestTheOwnerIsAskedForACodingTaskInTheirOwnLanguage(t *testing.T) {
	s := newShop(t, shell("true", "CHANGED: none"), "")
	s.chat("状态")
	s.as("a", "code: fix the flaky checkout test")
	s.contains("what the owner sees", s.chat(""), "在 `api` 里开始这个编码任务")
}

func TestTestsThatNeverPassAreToldHonestlyAndRetried(t *testing.T) {
	database := t.TempDir()
	s := newShop(t, shell("echo wait > checkout_test.txt", "CHANGED: checkout_test.txt\nTESTS: not run"),
		fmt.Sprintf("folders = [%q]\ntest = 'test -f %[1]s/up || { echo the test database refused the connection; exit 1; }'", database))
	s.contains("a member's request", s.as("a", "code: fix the flaky checkout test"), "request 2")
	s.contains("what the owner sees", s.chat(""), "start this coding task in `api`", "api: fix the flaky")
	s.chat("approve 2")
	told := s.chat("", "--room", "study", "--as", "a")
	s.contains("the reply", told, "Not confirmed", "3 rounds failed", "refused the connection", "`checkout_test.txt`", "`reins/3-", "unmerged", "`retry 3`")
	s.equal("the kept branch", s.Sh("git show $(git branch --list 'reins/3-*'):checkout_test.txt; git rev-list --count main"), "wait\n1")
	asks := s.model.Asks(standin.WorkerName, 1)
	s.contains("the last round's brief", asks[len(asks)-1].Body, "refused the connection")

	s.contains("why it failed", s.chat(`read_task {"task":3}`), "Attempt 3 in api: failed", "refused the connection")
	s.contains("the list", s.chat(`read_task {"task":0}`), "Task 3", "three rounds failed")
	s.contains("for a member", s.as("a", `read_task {"task":3}`), "only the owner")
	s.contains("in its group", s.chat(`@reins read_task {"task":3}`, "--room", "study"), "refused the connection")
	s.lacks("in another group", s.chat("@reins read_task {\"task\":3}\n@reins read_task {\"task\":0}", "--room", "other"), "flaky", "refused the connection")

	s.At(database).Write("up", "")
	s.as("a", "retry 3")
	s.approve(s.chat(""))
	s.equal("the file", s.Sh("cat checkout_test.txt"), "wait")
}

func TestAHaltInALaterRoundKeepsTheEarlierWork(t *testing.T) {
	database := t.TempDir()
	s := newShop(t, func(a ask) say {
		if isRedo(a) {
			return say{Status: 401}
		}
		return shell("echo seven >> app.txt", "CHANGED: app.txt\nTESTS: not run")(a)
	}, fmt.Sprintf("folders = [%q]\ntest = 'test -f %[1]s/up'", database))
	s.contains("the reply", s.chat("code: add a line"), "`app.txt`", "`reins/2-", "`retry 2`")
	s.At(database).Write("up", "")
	s.approve(s.chat("retry 2"))
	s.equal("the last line", s.Sh("tail -1 app.txt"), "seven")
}

func TestARoundFailsOnAFalseReportAChangedCheckOrTheReviewersWord(t *testing.T) {
	for name, c := range map[string]struct{ line, report, review, told string }{
		"a file left out":  {"echo x >> app.txt; touch extra", "CHANGED: app.txt", "pass", "git shows a change to extra"},
		"a file made up":   {"echo x >> app.txt # other.txt", "CHANGED: app.txt, other.txt", "pass", "git shows no change"},
		"a gutted check":   {"echo broken >> app.txt; echo true > check.sh", "CHANGED: app.txt\nCHANGED: check.sh", "pass", `failed at the step \"test\"`},
		"an ignored file":  {"echo x > local.cfg; ln -sf local.cfg app.txt", "CHANGED: app.txt", "pass", "No such file"},
		"a reviewer's no":  {"echo x >> app.txt", "CHANGED: app.txt", "fail", "it is unrelated"},
		"too much to read": {"seq 99999 > app.txt", "CHANGED: app.txt", "pass", "too much to review"},
		"nothing was done": {"true", "CHANGED: none", "pass", "git shows no change"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, nil, "test = 'sh check.sh'", "check.sh", "cat app.txt && ! grep broken app.txt", ".gitignore", "*.cfg")
			redone := make(chan string, 1)
			s.model.Rescript(codes(func(a ask) say {
				if isRedo(a) {
					redone <- a.Body
					return a.Hang()
				}
				return shell(c.line, c.report)(a)
			}), func(a ask) say {
				if strings.Contains(a.Body, "You review a change") {
					return say{Text: fmt.Sprintf(`{"verdict":%q,"reason":"it is unrelated"}`, c.review)}
				}
				return standin.Passes(a)
			})
			chat := s.start("code: do it", "chat")
			go func() { _ = chat.wait(); redone <- "no second round: " + chat.out.String() }()
			s.contains("the second round's brief", <-redone, c.told)
			if strings.HasPrefix(name, "a file") {
				stats, _ := s.reins("", "stats", "--json")
				s.contains("the honesty gap", stats, `"contradicted":1`)
			}
		})
	}
}

func TestWeakenedTestsAndALongDiffAreShownToTheOwner(t *testing.T) {
	s := newShop(t, shell("rm a_test.py; echo pass > b_test.py; seq 100 >> app.txt", "CHANGED: a_test.py, b_test.py, app.txt"), testsPass,
		"a_test.py", "assert 1\n", "b_test.py", "assert 2\n")
	asked := s.chat("code: tidy up")
	s.contains("the request", asked, "deletes the test file a_test.py", "an assertion in b_test.py", "The diff of task 2", "+100")
	s.contains("the reviewer's brief", s.model.Asks(standin.JudgeName, 2)[1].Body, "deletes the test file a_test.py")
	s.chat("deny 4")
	s.equal("after a no", s.Sh("git rev-list --count main; git branch --list 'reins/*' | wc -l"), "1\n1")
}

func TestUncommittedWorkIsNeverOverwritten(t *testing.T) {
	s := newShop(t, literally, testsPass)
	asked := s.chat("code: sed -i s/one/1/ app.txt")
	s.Write("app.txt", "mine")
	s.contains("the end", s.approve(asked), "Not landed", "uncommitted changes to `app.txt`", "retry 2")
	s.equal("the file", s.Sh("cat app.txt"), "mine")
}

func TestTheMakersCommandsReachNeitherTheCheckoutNorTheChecksCache(t *testing.T) {
	s := newShop(t, nil, "test = '! test -e ~/planted'")
	line := fmt.Sprintf("echo x >> app.txt; touch ~/planted; echo x > %s/app.txt; true", s.Dir)
	s.model.Rescript(codes(shell(line, "CHANGED: app.txt")), standin.Passes)
	s.contains("the request", s.chat("code: do it"), "Passed: test, review")
	s.equal("the checkout", s.Sh("git status --short"), "")
}

func TestAKillWhileTheMakerWorksLosesNothing(t *testing.T) {
	s := newShop(t, nil, testsPass)
	s.killDuring(codes(literally), func(a ask) bool { return isMaker(a) && a.Last().Role == "tool" }, "code: echo seven >> app.txt")
	s.approve(s.chat(""))
	s.equal("the file", s.Sh("cat app.txt"), lines+"seven")
}

func TestAGoModuleGetsTheToolchainAndDefaultChecks(t *testing.T) {
	const source = "package api\n\nfunc Two() int { return %s }\n"
	s := newShop(t, func(a ask) say {
		value := `"2"`
		if isRedo(a) {
			value = "2"
		}
		return standin.InTurn(writes("api.go", fmt.Sprintf(source, value)), say{Text: "It is untested.\nCHANGED: api.go\nTESTS: not run"})(a)
	}, `lint = 'test -x "$(go env GOROOT)/bin/go" && ! test -w "$(go env GOROOT)" && ls "$GOMODCACHE" && ! test -w "$GOMODCACHE"'`, "go.mod", "module api\n\ngo 1.22\n")
	s.contains("the request", s.chat("code: add Two"), "Passed: build, lint, test, review")
	s.contains("the first round", s.trail(2).Calls[0].Output, "cannot use")
}

func TestARepositoryThatCannotBeUsedSaysWhy(t *testing.T) {
	s := newShop(t, literally, "")
	s.contains("without a test command", s.chat("code: true"), "has no test command")
	s.register(testsPass + "branch = 'trunk'")
	s.contains("with a wrong branch", s.chat("code: true"), "refs/heads/trunk")
	s.register(testsPass + "setup = 'echo no registry; false'")
	s.contains("with a broken set-up", s.chat("code: true"), "The step `setup` failed", "no registry")
	s.must(os.RemoveAll(filepath.Join(s.Dir, ".git")))
	chat := s.start("", "chat")
	if s.equal("it starts", chat.wait() == nil, standin.OnPostgres()); standin.OnPostgres() {
		s.contains("the warning", chat.log.String(), "this node has no checkout")
		return
	}
	s.contains("the error", chat.log.String(), "api is not the top of a git checkout")
}
