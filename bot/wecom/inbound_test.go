package wecom

import (
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"testing"

	"reins/internal/chat"
)

func TestTheMentionIsDropped(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"", "@小缰 状态", "状态"},
		{"", "@小缰 AI🐎\u2005状态", "状态"},
		{"", "@小缰\n第一行\n第二行", "第一行\n第二行"},
		{"", "@小缰 问问 @张三\u2005吧", "问问 @张三\u2005吧"},
		{"小缰", "这篇靠谱吗@小缰", "这篇靠谱吗"},
		{"", "@小缰", "@小缰"},
		{"小缰", "@小缰", ""},
		{"", "问 @小缰 一下", "问 @小缰 一下"},
		{"", "@小缰总结一下", "@小缰总结一下"},
		{"小缰 AI🐎", "@小缰 AI🐎 状态", "状态"},
		{"小缰 AI🐎", "@张三 你看 @小缰 AI🐎\u2005对吗", "@张三 你看 对吗"},
		{"小缰", "@小缰总结一下", "总结一下"},
		{"小缰", "@小缰二号 @小缰 在吗", "@小缰二号 在吗"},
		{"旧名", "@新名 状态", "状态"},
	} {
		if got := withoutMention(c.text, c.name); got != c.want {
			t.Errorf("%q as %q: got %q, want %q", c.text, c.name, got, c.want)
		}
	}
}

const head = `"msgid":"m1","chattype":"group","chatid":"wr1","from":{"userid":"wo1"},`

func bodies() map[string]string {
	return map[string]string{
		`"msgtype":"text","text":{"content":"@bot a` + "\x01\t" + `b"}`: `"a  b" []`,
		`"msgtype":"voice","voice":{"content":"明天几点"}`:                  `"明天几点" []`,
		`"msgtype":"voice","voice":{}`:                                  `"" [voice message]`,
		`"msgtype":"video","video":{"url":"u"}`:                         `"" [video]`,
		`"msgtype":"mixed","mixed":{"msg_item":[{"msgtype":"text","text":{"content":"@bot 看"}},{"msgtype":"image","image":{}},` +
			`{"msgtype":"text","text":{"content":"这张"}}]}`: `"看\n这张" [image]`,
		`"msgtype":"text","text":{"content":"@bot"},"quote":{"msgtype":"text","text":{"content":"@张三 原话"}}`: `"@bot" [] quoting "@张三 原话" []`,
		`"msgtype":"text","text":{"content":"@bot 读"},"quote":{"msgtype":"file","file":{"url":"u"}}`:        `"读" [] quoting "" [file]`,
		`"msgtype":"hologram"`:        "",
		`"msgtype":"text","text":"x"`: "",
		`"event":{"eventtype":"template_card_event","event_key":"同意 12","task_id":"TAG@k@12"}`:                         `"同意 12" []`,
		`"event":{"eventtype":"template_card_event","template_card_event":{"event_key":"Deny 3","task_id":"TAG@k@3"}}`: `"Deny 3" []`,
		`"event":{"eventtype":"template_card_event","event_key":"Approve 12","task_id":"OTHER@k@12"}`:                  "",
		`"event":{"eventtype":"template_card_event","event_key":"Approve 13","task_id":"TAG@k@12"}`:                    "",
		`"event":{"eventtype":"template_card_event","event_key":"trust 12","task_id":"TAG@k@12"}`:                      "",
		`"event":{"eventtype":"enter_chat"}`: "",
	}
}

func framed(body string) []byte {
	cmd := cmdMessage
	if strings.HasPrefix(body, `"event"`) {
		cmd = cmdEvent
	}
	return fmt.Appendf(nil, `{"cmd":%q,"headers":{"req_id":"r"},"body":{%s%s}}`, cmd, head, body)
}

func heard(data []byte) (m chat.Message, cmd string, ok bool) {
	c, arrivals := New(Settings{}, nil, nil, slog.New(slog.DiscardHandler)), make(chan arrival, 1)
	c.cardTag = "TAG"
	defer c.bubbles.takeAll()
	f, err := parseFrame(data)
	if err != nil || c.hear(f, arrivals) != nil || len(arrivals) == 0 {
		return m, "", false
	}
	return (<-arrivals).message, f.Cmd, true
}

func describe(text string, items []chat.Item) string {
	var kinds []chat.ItemKind
	for _, item := range items {
		kinds = append(kinds, item.Kind)
	}
	return fmt.Sprintf("%q %v", text, kinds)
}

func TestEachKindOfCallback(t *testing.T) {
	for body, want := range bodies() {
		got := ""
		if m, _, ok := heard(framed(body)); ok {
			if got = describe(m.Text, m.Items); m.Quote != nil {
				got += " quoting " + describe(m.Quote.Text, m.Quote.Items)
			}
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", body, got, want)
		}
	}
}

func FuzzCallback(f *testing.F) {
	for body := range bodies() {
		f.Add(framed(body))
	}
	decision := regexp.MustCompile(`^(Approve|Deny|同意|拒绝) -?\d+$`)
	f.Fuzz(func(t *testing.T, data []byte) {
		m, cmd, ok := heard(data)
		if !ok {
			return
		}
		if m.Key == "" || m.Sender == "" || m.Direct != (m.Chat.Address() == string(m.Sender)) || cmd == cmdEvent && !decision.MatchString(m.Text) {
			t.Errorf("key %q, sender %q, chat %q, direct %v, text %q", m.Key, m.Sender, m.Chat, m.Direct, m.Text)
		}
	})
}

func TestNaming(t *testing.T) {
	for typed, want := range map[string]chat.UserID{"woAb_3": "woAb_3", "user/ZhangSan": "ZhangSan", "me": "", "@zhang3": "", "张三": "", "group/wr1": ""} {
		if got, ok := Naming().User(typed); ok != (want != "") || ok && got != want {
			t.Errorf("%q: got %q, %v", typed, got, ok)
		}
	}
}
