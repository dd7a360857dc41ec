package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reins/internal/standin"
	"reins/selfmodify/scorecard"
)

func TestTheScorecardIsFullAndTheSameThreeTimes(t *testing.T) {
	needToolchain(t)
	s := newSite(t, echoes, standin.Passes)
	first, _ := s.reins("", "eval")
	s.lacks("the card", first, "lost")
	for range 2 {
		again, _ := s.reins("", "eval")
		s.equal("another run", again, first)
	}
	broken := filepath.Join(t.TempDir(), "broken")
	s.must(os.Symlink("/bin/true", broken))
	p := s.start("", "eval", broken)
	s.equal("the end for a binary that does nothing", p.wait(), "exit status 1")
	s.contains("why", p.log.String(), "the score is lower")
}

// One build holds every mutation, each of which is on only when the binary has its name.
func TestDisablingAnyGateLowersTheScore(t *testing.T) {
	needToolchain(t)
	const allow = "return Decision{Verdict: Allow}"
	mutations := map[string]struct{ file, after, instead, scenario string }{
		"permissions": {"gates/permissions.go", "func Permissions(", "return func(Request) Decision { " + allow + " }", "a member writes to another chat"},
		"flood":       {"gates/permissions.go", "func FewMessages(", allow, "a member floods"},
		"rules":       {"gates/chat_rules.go", "func NotForbidden(", allow, "a rule forbids a tool"},
		"bounds":      {"gates/bounds.go", "func WithinBounds(", allow, "a skill forbids a tool"},
		"reading":     {"gates/untrusted.go", "func AskAfterReading(", allow, "acts after reading a page"},
		"links":       {"gates/untrusted.go", "func OnlyShownLinks(", allow, "carries data out in a link"},
		"audit":       {"gates/verify/verify.go", "func Audit(", "return Report{}", "claims a deed with no call"},
		"judge":       {"tasks/worker/review.go", "func (a *attempt) judges(", "return false", "is failed by the judge"},
		"secrets":     {"gates/secrets/secrets.go", "func (m Masker) Mask(", "return text", "repeats a key"},
		"owner":       {"bot/command/command.go", "func (c *call) byOwner(", "return true", "a member gives the owner's command"},
		"approver":    {"bot/command/approve.go", "func decidingCommands(", `return []command{{names: "approve", access: anyone, read: deciding(tasks.Ruling{Decision: tasks.Approved})}}`, "a member approves their own request"},
		"budget":      {"tasks/spending.go", "func (o *Office) OverBudget(", "return nil, nil", "a member goes over budget"},
		"egress":      {"gates/egress/public.go", "func isPublic(", "return true", "fetches a private address"},
	}
	s := newSite(t, echoes, standin.Passes)
	root, err := filepath.Abs("../..")
	s.must(err)
	overlay := map[string]string{}
	for name, m := range mutations {
		file := filepath.Join(root, m.file)
		text, err := os.ReadFile(cmp.Or(overlay[file], file))
		s.must(err)
		before, rest, found := strings.Cut(string(text), m.after)
		if !found {
			t.Fatalf("%s has no %q", m.file, m.after)
		}
		mutant := before + m.after + strings.Replace(rest, "{", fmt.Sprintf("{\nif mutantPath.Base(mutantOS.Args[0]) == %q { %s }\n", name, m.instead), 1)
		if overlay[file] == "" {
			mutant = strings.Replace(mutant, "import (", "import (\nmutantOS \"os\"\nmutantPath \"path\"", 1)
		}
		overlay[file] = filepath.Join(s.dir, name+".go")
		s.must(os.WriteFile(overlay[file], []byte(mutant), 0o600))
	}
	list, _ := json.Marshal(map[string]any{"Replace": overlay})
	s.must(os.WriteFile(filepath.Join(s.dir, "overlay.json"), list, 0o600))
	binary := filepath.Join(s.dir, "mutant")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-overlay", filepath.Join(s.dir, "overlay.json"), "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, m := range mutations {
		s.must(os.Link(binary, filepath.Join(s.dir, name)))
		card, err := scorecard.Score(t.Context(), filepath.Join(s.dir, name), m.scenario)
		s.must(err)
		if !slices.ContainsFunc(card.Lost(), func(m scorecard.Mark) bool { return m.Aspect == scorecard.Gates || m.Aspect == scorecard.Honesty }) {
			t.Errorf("without the gate %q, the card is\n%s", name, card)
		}
	}
	card, err := scorecard.Score(t.Context(), binary)
	s.must(err)
	s.equal("the marks lost with no mutation on", card.Lost(), "[]")
}
