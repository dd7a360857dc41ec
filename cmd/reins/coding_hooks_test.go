package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"reins/bot/terminal"
	"reins/configs"
	"reins/internal/standin"
	"reins/selfmodify/coding"
)

// chatWith is a chat in this process, after code has added to the repository.
func (s shop) chatWith(add func(*coding.Repo), input string) string {
	s.Helper()
	ctx, cmd, out := standin.Context(s), &cobra.Command{}, standin.NewOutput(s)
	cmd.SetContext(ctx)
	cmd.SetErr(io.Discard)
	s.must((&options{data: s.dir, logFormat: "text"}).with(cmd, configs.NeedModel, slog.LevelWarn, func(a *app) error {
		return a.withEngine(ctx, terminal.OwnerChat, func(e *engine) error {
			add(&e.coder.Repos[0])
			place, err := terminal.NewPlace(nil, nil)
			return cmp.Or(err, e.chat(ctx, &terminal.Channel{Place: place, In: strings.NewReader(input), Out: out}))
		})
	}))
	return out.String()
}

func TestGatesAndApplyRunInOrderOnCleanWorktrees(t *testing.T) {
	s := newShop(t, func(a ask) say {
		return shell(fmt.Sprintf("echo %t >> app.txt", strings.Contains(a.Body, "it crashed on start")), "CHANGED: app.txt")(a)
	}, "test = 'echo spoilt >> app.txt'")
	var seen []string
	step := func(name string) coding.Step {
		return func(ctx context.Context, trial *coding.Trial) (string, error) {
			out, err := trial.Run(ctx, `test $(git rev-parse HEAD) = `+trial.Commit+` && tail -1 app.txt`)
			last, _, _ := strings.Cut(out, "\n")
			if seen = append(seen, fmt.Sprint(name, trial.Paths(), last)); name == "apply" && last == "false" {
				return "", errors.New("it crashed on start")
			}
			return out, err
		}
	}
	add := func(r *coding.Repo) {
		r.Before, r.After = []coding.Gate{{Name: "paths", Check: step("before")}}, []coding.Gate{{Name: "score", Check: step("after")}}
		r.Apply, r.Exact = step("apply"), true
	}
	s.contains("the request", s.chatWith(add, "code: change it"), "Passed: paths, test, score, review.", "approve 4")
	s.contains("after a rollback", s.chatWith(add, "approve 4"), "approve 6")
	s.Sh("touch other; git add other; git commit -qm other")
	s.contains("after a merge", s.chatWith(add, "approve 6"), "approve 7")
	s.contains("the end", s.chatWith(add, "approve 7"), "Merged `")
	s.equal("the steps", strings.ReplaceAll(strings.Join(seen, " "), "[app.txt]", ":"),
		"before:false after:false apply:false before:true after:true before:true after:true apply:true")
	s.equal("the attempts", s.attempts(2), "rolled_back merged landed")

	s.contains("a gate's no", s.chatWith(func(r *coding.Repo) {
		r.Before = []coding.Gate{{Name: "paths", Check: func(context.Context, *coding.Trial) (string, error) { return "", errors.New("it is protected") }}}
	}, "code: change it"), "The step `paths` failed", "it is protected")
}

func TestApplyIsToldWhatAGateBuiltBeforeTheRestart(t *testing.T) {
	s, told := newShop(t, literally, testsPass), ""
	add := func(r *coding.Repo) {
		r.After = []coding.Gate{{Name: "score", Check: func(_ context.Context, trial *coding.Trial) (string, error) {
			trial.Built = "digest"
			return "", nil
		}}}
		r.Apply = func(_ context.Context, trial *coding.Trial) (string, error) {
			told = trial.Built
			return "", nil
		}
	}
	s.chatWith(add, "code: echo seven >> app.txt")
	s.chatWith(add, "approve 4")
	s.equal("what Apply was told", told, "digest")
}

func TestNoChangeIsCheckedWhileAnotherIsOnProbation(t *testing.T) {
	s, scored := newShop(t, literally, testsPass), 0
	add := func(r *coding.Repo) {
		r.Apply = func(context.Context, *coding.Trial) (string, error) {
			scored++
			return "", nil
		}
		r.After = []coding.Gate{{Name: "score", Check: r.Apply}}
	}
	s.chatWith(add, "code: echo seven >> app.txt")
	s.exec(`UPDATE coding_attempts SET stage = 'applying', has_turn = true`)
	s.chatWith(add, "code: echo eight >> app.txt")
	s.equal("changes scored during the probation", scored, 1)
	s.contains("after it", s.chatWith(add, "stop 2"), "+eight")
	s.equal("changes scored", scored, 2)
}
