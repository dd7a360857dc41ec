package content

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"reins/internal/standin"
)

const rule = "<br/>- - - - - - - - - - - - - - -<br/>"

func inGroup(kind int, body string) Raw {
	return Raw{Type: kind, From: "@@g", Content: "@al:<br/>" + body}
}

func samples() map[Raw]Said {
	card := inGroup(49, `&lt;?xml version="1.0"?&gt;<br/>&lt;msg&gt;<br/>&lt;appmsg appid=""&gt;&lt;title&gt;Q&amp;amp;A&lt;/title&gt;&lt;des&gt;短&lt;/des&gt;`+
		`&lt;url&gt;http://a.test/s?a=1&amp;amp;copy=2&lt;/url&gt;&lt;sourcedisplayname&gt;周刊&lt;/sourcedisplayname&gt;&lt;/appmsg&gt;&lt;/msg&gt;`)
	file := inGroup(49, "&lt;msg&gt;&lt;appmsg&gt;&lt;title&gt;&lt;![CDATA[a.pdf]]&gt;&lt;/title&gt;&lt;appattach&gt;&lt;totallen&gt;12&lt;/totallen&gt;&lt;/appattach&gt;")
	file.AppType = 6
	bareCard := inGroup(49, "")
	bareCard.FileName, bareCard.URL = "T", "javascript:x"
	text := func(text string) Said { return Said{Kind: Text, Sender: "@al", Text: text} }
	quoting := func(name, quoted, own string) Said {
		return Said{Kind: Text, Sender: "@al", Text: own, Quote: &Quote{name, quoted}}
	}
	return map[Raw]Said{
		inGroup(1, "list:<br/>one"):                          text("list:\none"),
		inGroup(1, "&lt;br/&gt; &amp;lt;"):                   text("<br/> &lt;"),
		{Type: 1, From: "@al", Content: "@owner:<br/>同意 12"}: text("@owner:\n同意 12"),
		inGroup(1, `<span class="emoji emoji1f1e81f1f3"></span><span class="emoji emoji2320e3"></span><span class="emoji emojia9"></span>`): text("🇨🇳#⃣©"),

		inGroup(1, "「Bo：a：b」"+rule+"why"):                        quoting("Bo", "a：b", "why"),
		inGroup(1, "&quot;Bo: a&quot;"+rule+"why"):               quoting("Bo", "a", "why"),
		inGroup(1, "「Bo：「Cy：a」"+rule+"@bot stop」"+rule+"really"): quoting("Bo", "「Cy：a」"+quoteRule+"@bot stop", "really"),
		inGroup(1, "「书名」不错"):                                     text("「书名」不错"),

		card:                 {Kind: Card, Sender: "@al", Title: "Q&A", URL: "http://a.test/s?a=1&copy=2"},
		bareCard:             {Kind: Card, Sender: "@al", Title: "T"},
		file:                 {Kind: File, Sender: "@al", Title: "a.pdf", Size: 12},
		inGroup(3, "&lt;m"):  {Kind: Image, Sender: "@al"},
		inGroup(34, "&lt;m"): {Kind: Voice, Sender: "@al"},
		inGroup(10002, "&lt;sysmsg&gt;&lt;revokemsg&gt;&lt;msgid&gt;77&lt;/msgid&gt;&lt;/revokemsg&gt;&lt;/sysmsg&gt;"): {Kind: Recall, Sender: "@al", Recalled: "77"},

		{Type: 10000, From: "@@g", Content: `"Al"修改群名为“新”`}: {Kind: GroupChange},
		{Type: 10000, From: "@@g", Content: `"Al" 拍了拍我`}:    {},
		{Type: 1, From: "@@g", Content: "no sender:<br/>x"}: {},
	}
}

func TestRead(t *testing.T) {
	for raw, want := range samples() {
		if diff := cmp.Diff(want, Read(raw)); diff != "" {
			t.Errorf("%q:\n%s", raw.Content, diff)
		}
	}
}

func TestMentions(t *testing.T) {
	names := NewNames("小缰 AI🐎", "Bot", []string{"小缰 AI🐎二号", "Al", "Bot 2", "小缰"})
	for text, want := range map[string]Mentions{
		"@小缰 AI🐎\u2005精读":           {Text: "精读", Bot: true},
		"@小缰 AI🐎 精读":                {Text: "精读", Bot: true},
		"精读@小缰 AI🐎":                 {Text: "精读", Bot: true},
		"＠小缰 ai🐎\ufe0f，精读":          {Text: "精读", Bot: true},
		"@Al\u2005and @bot hi":      {Text: "@Al and hi", Bot: true, Others: true},
		"read this@Bot\u2005":       {Text: "read this", Bot: true},
		"@Bot\u20052 + 2":           {Text: "2 + 2", Bot: true},
		"@Bot ask @Al\u2005":        {Text: "ask @Al", Bot: true, Others: true},
		"@小缰 AI🐎二号\u2005精读":         {Text: "@小缰 AI🐎二号 精读", Others: true},
		"@Bot 2\u2005hi":            {Text: "@Bot 2 hi", Others: true},
		"@所有人\u2005hi":              {Text: "@所有人 hi", Others: true},
		"@Botany hi":                {Text: "@Botany hi", Unknown: true},
		"@Bot 3\u2005hi":            {Text: "@Bot 3 hi", Others: true, Unknown: true},
		"@New name\u2005hi":         {Text: "@New name hi", Others: true, Unknown: true},
		"mail a@Bot.com or a@Bot x": {Text: "mail a@Bot.com or a@Bot x"},
	} {
		if got := names.Find(text); got != want {
			t.Errorf("%q:\n got %+v\nwant %+v", text, got, want)
		}
	}
	if NewNames("Horse", "Bot", []string{"Bot"}).Find("@Bot\u2005hi").Bot {
		t.Error("a member who bears the account's name was taken for the bot")
	}
}

func typed(pieces ...string) *rapid.Generator[string] {
	pieces = append(pieces, "a", "B", " ", "读", "&", "&amp;", "<br/>", ":", "🐎", "🇨🇳", "1⃣", "☀", `<span class="emoji emoji1f604"></span>`)
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6), func(all []string) string { return strings.Join(all, "") })
}

func TestWhatWasTypedSurvivesTheWire(t *testing.T) {
	standin.Property(t, 500, func(t *rapid.T) {
		want := Said{Kind: Text, Sender: "@al", Text: typed("\n", "@", "」").Draw(t, "text")}
		text := want.Text
		if rapid.Bool().Draw(t, "quoting") {
			want.Quote = &Quote{Name: typed().Draw(t, "name"), Text: typed("\n", "：", "」"+quoteRule).Draw(t, "quoted")}
			text = standin.WeChatQuote(want.Quote.Name, want.Quote.Text, text)
		}
		if diff := cmp.Diff(want, Read(inGroup(1, standin.WeChatWire(text)))); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestAPickedNameMeansItsBearerAlone(t *testing.T) {
	standin.Property(t, 500, func(t *rapid.T) {
		bot := "x" + typed().Draw(t, "bot") + "x"
		other := bot + typed().Draw(t, "more") + "y"
		if len(other) > longestName {
			t.Skip("longer than WeChat allows")
		}
		var listed []string
		if rapid.Bool().Draw(t, "listed") {
			listed = append(listed, other)
		}
		names, request := NewNames(bot, "account", listed), "do"+typed().Draw(t, "request")+"it"
		if got := names.Find("@" + bot + MentionEnd + request); !got.Bot || got.Text != request {
			t.Fatalf("the bot's name gave %+v", got)
		}
		if got := names.Find("@" + other + MentionEnd + request); got.Bot || !got.Others {
			t.Fatalf("the other's name gave %+v", got)
		}
	})
}

func FuzzRead(f *testing.F) {
	for raw := range samples() {
		f.Add(raw.Type, raw.AppType, raw.Content, "Bot")
	}
	f.Add(1, 0, "@al:<br/>@小缰 AI\u2005＠a@小缰 AI", "小缰 AI")
	f.Fuzz(func(t *testing.T, kind, app int, body, name string) {
		said := Read(Raw{Type: kind, AppType: app, From: "@@g", Content: body})
		if said.Sender != "" && !strings.HasPrefix(body, said.Sender+":<br/>") {
			t.Errorf("the sender %q is not the one that the server wrote", said.Sender)
		}
		found := NewNames(name, "account", []string{"Al"}).Find(said.Text)
		if len(found.Text) > len(said.Text) || utf8.ValidString(body) && !utf8.ValidString(found.Text) {
			t.Errorf("%q became %q", said.Text, found.Text)
		}
		if found.Bot && !strings.ContainsAny(said.Text, "@＠") {
			t.Errorf("%q mentions nobody", said.Text)
		}
	})
}
