package settings

import (
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"

	"reins/configs"
	"reins/internal/standin"
)

func edited(text string, edits ...Edit) string {
	f, err := parse(text)
	if err == nil {
		f, err = f.with(edits)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return f.text
}

func TestAnEditTouchesOnlyItsKey(t *testing.T) {
	const model = "# mine\n[model] # main\napi_key = \"${KEY}\"\nname   = 'a' # old\n"
	for _, c := range []struct{ text, key, value, want string }{
		{model, "model.name", "gpt-5.1", strings.Replace(model, "'a'", `"gpt-5.1"`, 1)},
		{model + "\n# next\n[judge]\n", "model.stream", "false", model + "stream = false\n\n# next\n[judge]\n"},
		{model, "model.name", "", "# mine\n[model] # main\napi_key = \"${KEY}\"\n"},
		{model + "[judge]\n  name = 'j'\n", "judge.name", "", model},
		{model, "model", "", "# mine\n"},
		{model, "timezone", "Asia/Shanghai", "timezone = \"Asia/Shanghai\"\n" + model},
		{"\ufeff[a]\r\nx = 1", "b.y", "2", "\ufeff[a]\r\nx = 1\r\n\r\n[b]\r\ny = 2\r\n"},
		{"\ufeff[a]\r\nx = 1\r\n", "a.x", "", "\ufeff"},
		{"a.x = 1\n[b]\n", "a.y", "2", "a.x = 1\na.y = 2\n[b]\n"},
		{"[a]\nx = [\n 1, # one\n 2,\n] # all\n", "a.x", "[3]", "[a]\nx = [3] # all\n"},
		{"[[p]]\nx = 1\n[[p]]\nx = 2\n", "p[2].x", "3", "[[p]]\nx = 1\n[[p]]\nx = 3\n"},
		{"[[p]]\nx = 1\n[[p]]\nx = 2\n", "p[1]", "", "[[p]]\nx = 2\n"},
		{"[[p]]\nx = 1\n", "p[3].x", "3", "error: there is no p[3]; a new entry would be p[2]"},
		{"a = {x = 1}\n", "a.x", "2", "error: a is written as one value, so set all of it"},
		{"", "a.x", "1 # c\ny = 2", "\n[a]\nx = \"1 # c\\ny = 2\"\n"},
		{"", "a]\n[b.x", "1", "error: a key is written as in model.name or permissions[2].verdict"},
	} {
		if got := edited(c.text, Edit{c.key, c.value}); got != c.want {
			t.Errorf("%s = %s in %q:\n got %q\nwant %q", c.key, c.value, c.text, got, c.want)
		}
	}
}

func TestAnyValueSetsOneKeyAndNoOther(t *testing.T) {
	standin.Property(t, 300, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.SampledFrom([]string{`"`, "'", `\`, "\n", "#", "[b]", "y = 2", "1", " ", "=", "中", "\x7f", "\x00", "{", "}", "[", "]"}), 1, 6)
		text := edited("[a]\nx = 0 # kept\n[b]\ny = 1\n", Edit{"a.x", "1" + strings.Join(pieces.Draw(t, "value"), "")})
		var got map[string]map[string]any
		if err := toml.Unmarshal([]byte(text), &got); err != nil || len(got) != 2 || len(got["a"]) != 1 || !strings.HasSuffix(text, " # kept\n[b]\ny = 1\n") {
			t.Fatalf("%q: %v", text, err)
		}
	})
}

func TestAFirstModelTableKeepsWhatTheVariablesSaid(t *testing.T) {
	t.Setenv("OPENAI_BASE_URL", "http://localhost:1/v1")
	t.Setenv("OPENAI_API_KEY", "sk-0123456789")
	f, err := editing([]Edit{{"model.name", "b"}})(file{})
	if want := "\n[model]\nbase_url = \"${OPENAI_BASE_URL}\"\nname = \"b\"\napi_key = \"${OPENAI_API_KEY}\"\n"; f.text != want || err != nil {
		t.Errorf("got %q, %v", f.text, err)
	}
	if f, _ = editing([]Edit{{"model.provider", "ollama"}})(file{}); strings.Contains(f.text, "KEY") {
		t.Errorf("the key followed to another provider: %q", f.text)
	}
}

func TestNoSecretIsShown(t *testing.T) {
	d := draft{old: configs.Settings{Search: configs.Search{APIKey: "sk-0123456789"}}}
	for edit, want := range map[Edit]string{
		{"model.api_key", `"short"`}: hidden, {"slack.bot_token", `"${BOT}"`}: `"${BOT}"`, {"limits.daily_tokens", "5"}: "5",
		{"model", `{name = "a", api_key = "k"}`}: hidden, {"model.headers.X-Auth", `"k"`}: hidden, {"alerts.webhook_url", `"https://a.test/k"`}: hidden,
		{"model.proxy", `"http://me:pw@a.test"`}: `"http://[secret]@a.test"`, {"model.name", `"sk-0123456789"`}: `"[secret]"`,
	} {
		if got := d.shown(edit.Key, edit.Value); got != want {
			t.Errorf("%v is shown as %s", edit, got)
		}
	}
}
