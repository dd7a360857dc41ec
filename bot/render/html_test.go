package render

import (
	"fmt"
	"testing"
)

func TestHTMLMakesOnlyItsOwnTags(t *testing.T) {
	const web = `" rel="noopener noreferrer" target="_blank">`
	for markdown, want := range map[string]string{
		"**注意：**明天\r\n`<b>`":                    `<p><strong>注意：</strong>明天<br><code>&lt;b&gt;</code></p>`,
		"<script>alert(1)</script> &lt;i&gt;":   `<p>&lt;script&gt;alert(1)&lt;/script&gt; &lt;i&gt;</p>`,
		"[a](javascript:alert(1)) <data:x,y>":   `<p>a (javascript:alert(1)) &lt;data:x,y&gt;</p>`,
		"[out](/logout)":                        `<p>out (/logout)</p>`,
		`![cat](https://example.com/"a.png)`:    `<p><a href="https://example.com/&#34;a.png` + web + `cat</a></p>`,
		"3. a\n4. b\n\n```\n<x>\n```":           "<ol start=\"3\"><li>a</li><li>b</li></ol><pre>&lt;x&gt;\n</pre>",
		"| a | b |\n|---|---|\n| 1 | ~~two~~ |": `<table><tr><td>a</td><td>b</td></tr><tr><td>1</td><td><s>two</s></td></tr></table>`,
	} {
		if got := fmt.Sprint(HTML(markdown)); got != `<div class="prose">`+want+`</div>` {
			t.Errorf("%q:\n got %s\nwant %s", markdown, got, want)
		}
	}
}
