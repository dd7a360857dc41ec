package skills

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"reins/internal/goal"
	"reins/internal/standin"
)

func withFront(front string) string { return "---\n" + front + "\n---\nDo it.\n" }

func TestSkillsForOtherAgentsLoadUnchanged(t *testing.T) {
	for front, description := range map[string]string{
		"name: a\ndescription: Use when: the user says \"pdf\"":                                   `Use when: the user says "pdf"`,
		"name: a\ndescription: First line\n  then: more\nargument-hint: [file] [page]":            "First line then: more",
		"name: Other Name\ndescription: >-\n  Folded\n  text\nlicense: MIT":                       "Folded text",
		"description: 读论文\nallowed-tools: Bash(git:*) Read\nmetadata:\n  version: 1.0":            "读论文",
		"name: a\ndescription: d\nallowed-tools: [Read]\nmetadata: {\"x\": {\"bins\": [\"gh\"]}}": "d",
		"name: a\ndescription: d\nmetadata: none":                                                 "d",
		"name: a\ndescription: d\nmetadata:":                                                      "d",
	} {
		skill, err := Parse("a", withFront(front))
		if err != nil || skill.Name != "a" || skill.Description != description || !cmp.Equal(skill.Harness, goal.Harness{}) {
			t.Errorf("%s\ngives %+v, %v", front, skill, err)
		}
	}
}

func TestAHarnessReadsTheSameInStringsAndInMaps(t *testing.T) {
	want := goal.Harness{
		Bounds: goal.Bounds{Tools: []string{"read_file", "files__*"}, NoPaths: []string{"*.key"}}, Tries: 2, Checks: []goal.Criterion{{File: "a.md"}},
		Steps: []goal.Step{{Name: "1", Do: "Read", AtCap: goal.Skip}, {Name: "b", Do: "Write", Tries: 1, AtCap: goal.FallBack, Fallback: "Say so", Checks: []goal.Criterion{{Command: "true"}}}},
	}
	const steps = `
      - {do: Read, at_cap: Skip}
      - {name: b, do: Write, tries: 1, fallback: Say so, checks: [command: "true"]}`
	for _, metadata := range []string{
		"  reins-tools: read_file，files__*\n  reins-no-paths: '*.key'\n\u00a0\u00a0reins-tries: ２\n\u3000reins-checks: '- file: a.md'\n  reins-steps: |" + steps,
		"  reins:\n    tools: [read_file, files__*]\n    no_paths: ['*.key']\n    tries: 2\n    checks: [file: a.md]\n    steps:" + steps,
		"  Reins: |\n    tools: read_file files__*\n    no-paths: '*.key'\n    tries: 2\n    checks: [file: a.md]\n    steps:" + steps,
	} {
		skill, err := Parse("a", withFront("description: Use when: asked\nmetadata:\n"+metadata))
		if diff := cmp.Diff(want, skill.Harness); err != nil || diff != "" {
			t.Errorf("%s\n%v %s", metadata, err, diff)
		}
	}
}

func TestWhatCannotBeEnforcedIsBroken(t *testing.T) {
	for front, cause := range map[string]string{
		"metadata:\n  reins-notools: x":                      `"notools" is not one of`,
		"metadata:\n  reins-tools: ''":                       "it is empty",
		"metadata:\n  reins-tools: a\n  reins: {tools: b}":   "given twice",
		"metadata:\n  reins-tries: 0":                        "from 1 to 20",
		"metadata:\n  reins-steps: first read":               "not a list",
		"metadata:\n  reins-steps: [{name: a}]":              `no "do"`,
		"metadata:\n  reins-steps: [{do: a, at-cap: retry}]": "stop, fallback or skip",
		"metadata:\n  reins-checks: [{file: a, command: b}]": "one command, file or statement",
		"metadata:\n  reins-no-tools: *":                     "not YAML",
		"metadata:\n  - reins-no-tools: x":                   "not a map",
		"metadata:\nreins-no-tools: x":                       "belongs under metadata",
		"license: a: b\n  reins-no-tools: x":                 "not YAML",
		"metadata:\n  author:\n    reins-no-tools: x":        "directly under metadata",
	} {
		if _, err := Parse("a", withFront("description: d\n"+front)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s\ngives %v, want %q", front, err, cause)
		}
	}
}

func TestAComposedSkillNeverHasAHarness(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"\n---\n", "\nmetadata:\n  reins-checks: [command: x]\n", `"`, `\`}))
	standin.Property(t, 200, func(t *rapid.T) {
		text := func(label string) string { return "a" + strings.Join(rapid.SliceOfN(piece, 0, 4).Draw(t, label), "") }
		if skill, err := Parse("a", Compose("a", text("description"), text("body"))); err != nil || !cmp.Equal(skill.Harness, goal.Harness{}) {
			t.Fatalf("%+v, %v", skill, err)
		}
	})
}
