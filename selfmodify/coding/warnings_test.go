package coding

import (
	"slices"
	"testing"
)

func TestTheFilesThatDefineACheck(t *testing.T) {
	files := []string{"Makefile", "app.txt", "ci/run.sh", "package.json", "main.go"}
	for line, want := range map[string][]string{
		"go test ./...": nil, "grep -q fixed app.txt": nil, "CI=1 bash -e 'ci/run.sh' app.txt": {"ci/run.sh"},
		"./ci/run.sh && make -j4 test": {"Makefile", "ci/run.sh"}, "npm test | tee log": {"package.json"},
	} {
		got := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
			return !slices.ContainsFunc(filesRunBy(line), func(pattern string) bool { return covers(pattern, file) })
		})
		if !slices.Equal(got, want) {
			t.Errorf("%s: %v", line, got)
		}
	}
}

func TestWhatWeakensATest(t *testing.T) {
	for hunk, want := range map[string]bool{
		"+\tt.Skip(\"flaky\")": true, "-assert total == 3\n+assert total > 0": true, "-func TestPay(t *testing.T) {": true, "+it.only('pays')": true,
		"+assert total == 3": false, "-assert a\n+with b:\n+    assert a": false, "-sleep(1)\n+wait_for(page)": false,
	} {
		if got := weakens("--- a/assert_test\n+++ b/assert_test\n@@ -1 +1 @@\n" + hunk); got != want {
			t.Errorf("%q: %t", hunk, got)
		}
	}
}
