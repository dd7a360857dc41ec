package goal

import (
	"slices"
	"testing"
)

func TestRead(t *testing.T) {
	both := []Criterion{{Command: "make a; make b"}, {File: "out/a.md"}, {Statement: "it is short"}}
	for typed, want := range map[string][]Criterion{
		"goal: fix it; until: `make a; make b` passes; out/a.md exists; it is short":                  both,
		"Goal：fix it\r\nDone when:\r\n- run `make a; make b`\r\n\r\n- file out/a.md\r\n- it is short": both,
		"目标：修好它。验收：`make a; make b` 通过；文件 out/a.md 存在；it is short":                                    both,
		"goal: x until: command: go test ./...":                                                       {{Command: "go test ./..."}},
		"goal: x until: a second source exists":                                                       {{Statement: "a second source exists"}},
		"goal: x until:\n1. run `make a; make b`\n2) `out/a.md` exists\nit is short":                  both,
		"goal: x until: files.txt exists; 文件清单.md 存在; 文件a.md已存在; 文件`Makefile`存在":                      {{File: "files.txt"}, {File: "文件清单.md"}, {File: "a.md"}, {File: "Makefile"}},
		"目标：修好。验收：警告不再存在；bug不存在":                                                                      {{Statement: "警告不再存在"}, {Statement: "bug不存在"}},
		"my goal: run a marathon until: June":                                                         nil,
		"goal: learn Go until June":                                                                   nil,
	} {
		if got := Read(typed); !slices.Equal(got, want) {
			t.Errorf("%q gives %+v", typed, got)
		}
	}
}
