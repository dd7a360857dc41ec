package chat

import "testing"

func TestLanguageOf(t *testing.T) {
	for text, want := range map[string]Language{
		"what is LoRA?": English, "什么是 LoRA": Chinese, "精读 https://a.example/b": Chinese, "用 Go 写 hello world": Chinese,
		"what does 微调 mean": English, "LoRA 是什么": Chinese, "帮我 review this pull request about the pool": Chinese,
		"https://a.example/b": "", "42?": "", "": "",
	} {
		if got, sure := LanguageOf(text); sure != (want != "") || sure && got != want {
			t.Errorf("%q: got %s, %v", text, got, sure)
		}
	}
}
