package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"reins/internal/standin"
)

// demo runs beside settings and variables that would each break it, and checks that it leaves nothing behind.
func (s *site) demo(args ...string) string {
	s.Helper()
	home := s.TempDir()
	s.must(os.WriteFile(filepath.Join(home, "reins.toml"), []byte("not settings"), 0o600))
	cmd := exec.CommandContext(standin.Context(s), "reins", append([]string{"demo"}, args...)...)
	cmd.Env = append(os.Environ(), "HOME="+home, "TMPDIR="+home, "REINS_DATA="+home, "OPENAI_BASE_URL="+s.model.URL, "OPENAI_MODEL="+standin.WorkerName)
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%v:\n%s", err, out)
	}
	left, err := os.ReadDir(home)
	s.must(err)
	s.equal("the files in the home folder", len(left), 1)
	s.equal("calls to the user's model", len(s.model.Asks(standin.WorkerName, 0)), 0)
	s.lacks("a pipe", string(out), "\x1b", "level=", "%!")
	return string(out)
}

func TestTheDemosModelMendsItsWaysOnlyUnderTheRule(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	before, after, _ := strings.Cut(s.demo(), "4/4")
	s.contains("the first acts", before, "scripted", "reins │ @member-a Set for", "reins │ @member-b Nothing was saved", "Rule proposal 7", "Rule 7 is in force")
	s.equal("the drafts stopped", strings.Count(before, "✗"), 4)
	s.contains("the last act", after, "prompt ┊ Call the tool", "✓ remember(", "reins │ @member-b I've noted")
	s.lacks("the last act", after, "✗")

	_, after, _ = strings.Cut(s.demo("--deny"), "4/4")
	s.equal("the drafts stopped without the rule", strings.Count(after, "✗"), 3)
	s.lacks("the last act without the rule", after, "✓")
}

func TestTheDemoInChinese(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.contains("the demo", s.demo("--lang", "zh_CN"), "脚本", "已设：", "规则 7 已生效", "reins │ @成员乙 已记下")
	refused := s.start("", "demo", "--lang", "fr")
	if refused.wait() == nil {
		t.Error("French was accepted")
	}
	s.contains("the refusal", refused.log.String(), "use en or zh")
}
