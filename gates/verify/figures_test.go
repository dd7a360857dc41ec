package verify

import (
	"fmt"
	"testing"
)

func TestAPercentageNeedsAPercentageInItsSource(t *testing.T) {
	const page = "我们在 120 个任务上跑了 5 轮，耗时 45 分钟，花费 60 元，seed: 7。误报从 18% 降到 4%。"
	ev := after("精读 https://a.test/p", showing(page, fetched("https://a.test/p")))
	for n := 1; n < 100; n++ {
		want := "unsourced_detail"
		if n == 4 || n == 18 {
			want = ""
		}
		expectFindings(t, fmt.Sprintf("误报从 18%% 降到 %d%%。", n), ev, want)
	}
	for draft, want := range map[string]string{
		"误报降了 14 个百分点。":    "",
		"误报少了 78%。":        "",
		"正确率从 82% 升到 96%。": "",
		"误报是 45%。":         "unsourced_detail", // minutes
		"误报是 75%。":         "unsourced_detail", // minutes over yuan
	} {
		expectFindings(t, draft, ev, want)
	}
}
