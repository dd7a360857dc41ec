package mrkdwn

import "testing"

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"<@U1> 你好 <@U2|sam>":                             "@U1 你好 @sam (@U2)",
		"<#C1|general> <#C2|> <#C3>":                     "#general (#C1) #C2 #C3",
		"<!here> <!channel|channel>":                     "@here @channel",
		"<!subteam^S1|@ops> <!subteam^S2>":               "@ops @S2",
		"<!date^1392734382^{date}|Feb 18>":               "Feb 18",
		"<https://a.example/?x=1&amp;y=2|R&amp;D | all>": "R&D | all (https://a.example/?x=1&y=2)",
		"<https://a.example>":                            "https://a.example",
		"<https://a.example|https://a.example>":          "https://a.example",
		"<http://a.example/|a.example>":                  "http://a.example/",
		"<mailto:me@a.example|me@a.example>":             "me@a.example",
		"<mailto:me@a.example|write>":                    "write (me@a.example)",
		"&lt;@U1&gt; &amp;lt; &amp;amp; &quot;":          "<@U1> &lt; &amp; &quot;",
		"> a < <@U1> <> <b> <":                           "> a < @U1 <> <b> <",
		"":                                               "",
	} {
		if got := Plain(text); got != want {
			t.Errorf("Plain(%q) = %q, want %q", text, got, want)
		}
	}
}
