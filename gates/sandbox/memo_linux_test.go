package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"reins/internal/standin"
)

func TestATrialIsRepeatedOnlyWhenConditionsHaveChanged(t *testing.T) {
	dir := t.TempDir()
	memo := filepath.Join(dir, "memo")
	first, err := FindAgain(memo, dir)
	standin.NeedProgram(t, err)
	t.Setenv("TMPDIR", filepath.Join(dir, "missing")) // so that a trial fails
	if again, err := FindAgain(memo, dir); err != nil || again.Name() != first.Name() || len(again.hidden) != 1 {
		t.Fatalf("got %+v, %v", again, err)
	}
	if err := os.WriteFile(memo, []byte(first.Name()+" another boot"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := FindAgain(memo, dir); err == nil {
		t.Error("an old memo was believed")
	}
}
