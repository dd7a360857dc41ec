package self

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/internal/standin"
	"reins/selfmodify/coding"
	"reins/selfmodify/swap"
)

func TestTheSwapIsBoundToTheFileThatWasScored(t *testing.T) {
	p := Pipeline{swap.Keeper{DB: standin.OpenDB(t, t.TempDir()), Executable: filepath.Join(t.TempDir(), "reins")}}
	trial := &coding.Trial{Attempt: &coding.Attempt{Task: 2, Number: 1}, Worktree: t.TempDir()}
	trial.Run = func(_ context.Context, line string) (string, error) {
		if _, rest, builds := strings.Cut(line, " -o "); builds {
			return "", os.WriteFile(filepath.Join(trial.Worktree, strings.Fields(rest)[0]), []byte("scored"), 0o600)
		}
		return "", p.Stage(swapOf(trial), strings.NewReader("changed since"))
	}
	written := os.WriteFile(p.Executable, nil, 0o600)
	_, err := p.score(t.Context(), trial)
	if err := cmp.Or(written, err); err != nil || swapOf(trial).Digest != swap.Digest([]byte("scored")) {
		t.Errorf("the swap is bound to %q: %v", swapOf(trial).Digest, err)
	}
}
