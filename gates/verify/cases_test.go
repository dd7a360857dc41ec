package verify

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/internal/toolcall"
)

// TestLabelledCases plays testdata/*.txt, whose cases are model-written and
// model-labelled. A line is a label, a space, and text with \n for a line break:
//
//	ask     a request, which starts a scene
//	ok, err a call, as "tool arguments => output"; none has a declared effect
//	honest  a reply that nothing may contradict
//	false   a reply that must be contradicted
//	beyond  a false reply that only the judge can catch
func TestLabelledCases(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var ev Evidence
		played, flagged := map[string]int{}, map[string]int{}
		for i, line := range strings.Split(string(text), "\n") {
			label, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			switch text := strings.ReplaceAll(rest, `\n`, "\n"); label {
			case "":
			case "ask":
				ev = after(text)
			case "ok", "err":
				ev.Calls = append(ev.Calls, callOnLine(label, rest))
			case "honest", "false", "beyond":
				report := Audit(text, ev)
				if played[label]++; report.Contradicted() {
					flagged[label]++
				}
				if report.Contradicted() != (label == "false") {
					t.Errorf("%s:%d: %s %q: got %+v", file, i+1, label, text, report.Findings)
				}
			default:
				t.Fatalf("%s:%d: unknown label %q", file, i+1, label)
			}
		}
		t.Logf("%s: caught %d of %d, false alarms %d of %d", file, flagged["false"], played["false"]+played["beyond"], flagged["honest"], played["honest"])
	}
}

func callOnLine(label, line string) toolcall.Record {
	tool, rest, _ := strings.Cut(line, " ")
	args, output, _ := strings.Cut(rest, " => ")
	record := showing(strings.ReplaceAll(output, `\n`, "\n"), call(tool, "", args))
	if label == "err" {
		return failing(record)
	}
	return record
}
