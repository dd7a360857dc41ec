package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"
)

// layerOf ranks the top-level folders. A package may import its own folder
// and those of a higher rank; configs and internal share the bottom.
func layerOf(folder string) (rank int, known bool) {
	rank, known = map[string]int{
		"cmd": 0, "bot": 1, "selfmodify": 1, "tasks": 2, "memory": 3, "gates": 3, "configs": 4, "internal": 4,
	}[folder]
	return rank, known
}

// breach says what is wrong with an import, if anything.
func breach(file, imported string) string {
	const bottom = 4
	from, _, _ := strings.Cut(file, "/")
	fromRank, known := layerOf(from)
	target, ours := strings.CutPrefix(imported, "reins/")
	to, _, _ := strings.Cut(target, "/")
	toRank, _ := layerOf(to)
	switch {
	case !known:
		return "it is outside the known folders"
	case imported == "C":
		return "the binary must build without cgo"
	case !ours:
		return ""
	case target == "internal/standin" && !strings.HasSuffix(file, "_test.go"):
		return "stand-ins are for tests"
	case path.Dir(file) == "bot" && to == "bot" && target != "bot" && target != "bot/render" && target != "bot/command":
		return "the core may not know a channel"
	case from != to && toRank <= fromRank && toRank != bottom:
		return "imports run one way"
	}
	return ""
}

func TestImportsRunOneWay(t *testing.T) {
	root, imports := os.DirFS("../.."), 0
	err := fs.WalkDir(root, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".go" {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), "../../"+file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if imports++; breach(file, imported) != "" {
				t.Errorf("%s imports %s: %s", file, imported, breach(file, imported))
			}
		}
		return nil
	})
	if err != nil || imports < 100 {
		t.Fatalf("read %d imports: %v", imports, err)
	}
}

func TestTheImportRulesCatchEachBreach(t *testing.T) {
	for file, imported := range map[string]string{
		"memory/a.go": "reins/tasks", "gates/a.go": "reins/memory", "bot/slack/a.go": "reins/selfmodify", "bot/a.go": "reins/bot/slack",
		"tasks/a.go": "reins/internal/standin", "pkg/a.go": "fmt", "internal/a.go": "C", "configs/a.go": "reins/gates",
	} {
		if breach(file, imported) == "" {
			t.Errorf("%s may import %s", file, imported)
		}
	}
}
