package mrkdwn

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func wantParts(t *testing.T, markdown string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, Render(markdown)); diff != "" {
		t.Errorf("Render(%.60q) (-want +got):\n%s", markdown, diff)
	}
}

func TestRenderFormats(t *testing.T) {
	for _, c := range []struct{ markdown, want string }{
		{"**bold**, *italic*, _italic_, ~~gone~~ and `code`", "*bold*, _italic_, _italic_, ~gone~ and `code`"},
		{"***both*** __Two words__", "_*both*_ *Two words*"},
		{"### A **strong** title\nbody", "*A strong title*\n\nbody"},
		{"one\r\ntwo  \nthree\n\n\nfour\n\n---", "one\ntwo\nthree\n\nfour\n\n———"},
		{"**one\ntwo**", "*one*\n*two*"},
		{"- a\n  more\n  - b\n    1. c\n-\n- [x] d", "• a\n    more\n    ◦ b\n        1. c\n•\n• [x] d"},
		{"1. a\n1. b\n1. c", "1. a\n2. b\n3. c"},
		{"2019. a\n2024. b", "2019. a\n2024. b"},
		{"1. run\n   ```sh\n   a && b\n   ```\n2. done", "1. run\n```\na &amp;&amp; b\n```\n2. done"},
		{"> a\n> b\n>\n> c\n> - d\n> > e", "> a\n> b\n>\n> c\n> • d\n> e"},
		{"| a | b |\n|---|--:|\n| `x\\|y` | **2** |\n| 3 | 4 | 5 |", "*a* | *b*\n`x|y` | *2*\n3 | 4 | 5"},
		{"```go\nif a ** b < 2 {\n\t*p = `&amp;`\n\n}\n```", "```\nif a ** b &lt; 2 {\n\t*p = `&amp;amp;`\n\n}\n```"},
		{"```two words\nopen", "two words\n```\nopen\n```"},
		{"    indented", "```\nindented\n```"},
		{"<div>\n<b>x</b> <!-- y -->\n</div>", "&lt;div&gt;\n&lt;b&gt;x&lt;/b&gt; &lt;!-- y --&gt;\n&lt;/div&gt;"},
		{`R&D &amp; &copy; 1\. a > b`, "R&amp;D &amp; © 1. a &gt; b"},
		{"bad \xff byte", "bad \uFFFD byte"},

		{"[the **docs**](https://a.example/?x=1&copy=2)", "<https://a.example/?x=1&amp;copy=2|the docs>"},
		{`![chart](HTTP://a.example/c.png "Sales")`, "<http://a.example/c.png|chart> (Sales)"},
		{"[![ci](https://a.example/b.svg)](https://a.example)", "<https://a.example|ci (https://a.example/b.svg)>"},
		{"<https://a.example> <me@a.example>", "<https://a.example> <mailto:me@a.example|me@a.example>"},
		{"[notes](notes.md) [x](javascript:y) <std::vector>", "notes (notes.md) x (javascript:y) &lt;std::vector&gt;"},

		{"**注意：**明天", "*注意：*\u200b明天"},
		{"这是**“重点”**，用`go`和~~（旧）~~版", "这是\u200b*“重点”*\u200b，用\u200b`go`\u200b和\u200b~（旧）~\u200b版"},
		{"**甲：**一，**乙：**二", "*甲：*\u200b一，\u200b*乙：*\u200b二"},
		{"**Note:**soon", "*Note:*\u200bsoon"},
	} {
		wantParts(t, c.markdown, c.want)
	}
}

func TestRenderLeavesLookalikesAlone(t *testing.T) {
	for _, text := range []string{
		"a ** b", "2 * 3 * 4", "2*3*4", "a**2 + b**2", "(a+b)*(c+d)*(e+f)", "长*宽*高", "f(**a) and g(**b)",
		"snake_case_name", "__init__.py", "src/*.go, lib/*.go", "a/**/b c/**/d", "3~5天，6~8天", "138****1234",
		"https://a.example/_x_/y", "`a ** b`", "see [1]\n\n[1]: https://a.example", "#", "#general",
	} {
		wantParts(t, text, text)
	}
}

func TestRenderGivesNothingForBlankText(t *testing.T) {
	wantParts(t, "")
	wantParts(t, " \n\t\u3000")
}

func TestRenderNeverPings(t *testing.T) {
	for _, c := range []struct{ markdown, want string }{
		{"<!channel> <@U1> <#C1> <!subteam^X>", "&lt;!channel&gt; &lt;@U1&gt; &lt;#C1&gt; &lt;!subteam^X&gt;"},
		{"[x](!channel) [y](@U1) ![](<#C1>)", "x (!channel) y (@U1) #C1"},
		{`&lt;!here&gt; &#60;@U1&#x3e; \<@U1\>`, "&lt;!here&gt; &lt;@U1&gt; &lt;@U1&gt;"},
		{"`<!here>`\n```\n<@U1>\n```", "`&lt;!here&gt;`\n\n```\n&lt;@U1&gt;\n```"},
		{"[x](https://a.example/><!here|y)", "<https://a.example/%3E%3C!here%7Cy|x>"},
		{"[> <!here>](https://a.example/&gt;&#10;)", "<https://a.example/%3E%0A|&gt; &lt;!here&gt;>"},
	} {
		wantParts(t, c.markdown, c.want)
	}
}

func TestRenderSplits(t *testing.T) {
	han := func(n int) string { return strings.Repeat("字", n) }
	const family, flag = "👩🏽‍👩‍👧", "🇨🇳"
	address := "https://a.example/" + strings.Repeat("p", 400)

	wantParts(t, han(MaxLength), han(MaxLength))
	wantParts(t, han(MaxLength+1), han(MaxLength), han(1))
	wantParts(t, han(1000)+"\n\n"+han(1000)+"\n\n"+han(1000)+"\n"+han(1000), han(1000)+"\n\n"+han(1000), han(1000)+"\n"+han(1000))
	wantParts(t, "a\n\n"+han(2000)+"\n"+han(2000), "a\n\n"+han(2000), han(2000))
	wantParts(t, "a\n\n"+han(5000), "a\n\n"+han(MaxLength-3), han(5000-MaxLength+3))
	wantParts(t, han(3850)+"。"+han(100), han(3850)+"。", han(100))
	wantParts(t, han(3895)+" wordy", han(3895)+" ", "wordy")
	wantParts(t, han(3898)+"&", han(3898), "&amp;")
	wantParts(t, han(3895)+family, han(3895), family)
	wantParts(t, han(3894)+flag+flag, han(3894)+flag, flag)
	wantParts(t, han(3875)+"[a b c d e](https://a.example)", han(3875), "<https://a.example|a b c d e>")
	wantParts(t, han(3550)+address, han(3550), address)
	wantParts(t, "> "+han(4000), "> "+han(3898), "> "+han(102))
	wantParts(t, "```\n"+han(3000)+"\n  "+han(3000)+"\n```", "```\n"+han(3000)+"\n```", "```\n  "+han(3000)+"\n```")
	wantParts(t, "["+han(4000)+"](https://a.example)", han(MaxLength), han(100)+" (https://a.example)")
}

// runaways are the shapes on which Markdown parsers take quadratic time.
func runaways(size int) map[string]string {
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	texts := map[string]string{
		"nested emphasis": fill("*a **a ") + fill(" a** a*"),
		"nested images":   fill("![") + fill("](a)"),
		"wide table":      fill("a|") + "\n" + fill("-|") + "\n" + fill("a\n"),
		"lazy quote":      fill("> ") + fill("a\n"),
	}
	for _, unit := range []string{
		">", "- ", "1. ", "> - ", "*", "*a_ ", "[", "[a](", "[a](<", "[a]\n", "<", "<a:", "`a``", "&", "&a", "a\n",
		"- a\n", "\n", " ", "http", "\u0301", "🇨", "a|b\n-|-\n",
	} {
		texts[unit] = "- a\n" + fill(unit) + "z"
	}
	return texts
}

func TestRenderSurvivesRunawayText(t *testing.T) {
	for name, text := range runaways(scaled(100_000)) {
		t.Run(name, func(t *testing.T) { checkParts(t, Render(text)) })
	}
}

// scaled shrinks the work in a short run, such as the one under the race detector.
func scaled(size int) int {
	if testing.Short() {
		return size / 10
	}
	return size
}

func BenchmarkRender(b *testing.B) {
	const section = "### 结论\n**注意：**明天 see [the docs](https://a.example/docs).\n\n- one `a ** b`\n- two\n\n" +
		"| a | b |\n|---|---|\n| 1 | 2 |\n\n```go\nif a < b {}\n```\n"
	for _, c := range []struct{ name, markdown string }{
		{"plain line", "The meeting is at 10:30 tomorrow, in room 4."},
		{"formatted line", "The meeting is at **10:30** tomorrow, in room 4."},
		{"long answer", strings.Repeat(section, 40)},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Render(c.markdown)
			}
		})
	}
}
