package ilink

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"reins/bot"
	"reins/internal/chat"
)

// remembering is a Host that holds one message by the bot.
type remembering struct{ bot.Host }

func (remembering) Load(context.Context, string) (bot.State, error) {
	return bot.State{sentPrefix + "1": bot.Encode(sent{"18446744073709551614", "part-1"})}, nil
}

func heard(data string) (chat.Message, bool) {
	var raw message
	if json.Unmarshal([]byte(data), &raw) != nil {
		return chat.Message{}, false
	}
	return New(Settings{}, remembering{}, http.DefaultClient, nil, slog.New(slog.DiscardHandler)).message(context.Background(), raw)
}

func messages() map[string]string {
	with := func(items string) string {
		return `{"message_id":18446744073709551615,"from_user_id":"u@im.wechat","message_type":1,"item_list":[` + items + `]}`
	}
	quoting := func(ref string) string { return with(`{"type":1,"text_item":{"text":"why"},"ref_msg":` + ref + `}`) }
	const key = "18446744073709551615 "
	return map[string]string{
		with(`{"type":1,"text_item":{"text":" 你好 "}}`):                  key + `"你好" []`,
		with(`{"type":3,"voice_item":{"text":"明天几点","playtime":900}}`):  key + `"明天几点" []`,
		with(`{"type":3,"voice_item":{}},{"type":2},{"type":5}`):        key + `"" [voice message  0 image  0 video  0]`,
		with(`{"type":4,"file_item":{"file_name":"a.pdf","len":"12"}}`): key + `"" [file a.pdf 12]`,
		with(`{"type":11}`): "",

		quoting(`{"svr_id":18446744073709551614}`):                                            key + `"why" [] quoting "part-1" "" true`,
		quoting(`{"svr_id":"18446744073709551613"}`):                                          key + `"why" [] quoting "18446744073709551613" "" false`,
		quoting(`{"title":"摘要"}`):                                                             key + `"why" [] quoting "" "摘要" false`,
		quoting(`{"title":"摘要","message_item":{"type":1,"text_item":{"text":"原话"}}}`):         key + `"why" [] quoting "" "原话" false`,
		`{"item_list":[{"type":1,"msg_id":"7","text_item":{"text":"x"}}]}`:                    `7 "x" []`,
		`{"message_id":1,"message_type":2,"item_list":[{"type":1,"text_item":{"text":"x"}}]}`: "",
		`{"message_id":1,"group_id":"g","item_list":[{"type":1,"text_item":{"text":"x"}}]}`:   "",
	}
}

func TestEachKindOfMessage(t *testing.T) {
	for data, want := range messages() {
		got := ""
		if m, ok := heard(data); ok {
			var items []any
			for _, item := range m.Items {
				items = append(items, item.Kind, item.Title, item.Size)
			}
			if got = fmt.Sprintf("%s %q %v", m.Key, m.Text, items); m.Quote != nil {
				got += fmt.Sprintf(" quoting %q %q %v", m.Quote.Key, m.Quote.Text, m.Quote.OfBot)
			}
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", data, got, want)
		}
	}
}

func FuzzMessage(f *testing.F) {
	for data := range messages() {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data string) {
		m, ok := heard(data)
		if ok && (m.Key == "" || !m.Direct || m.Chat.Address() != string(m.Sender) || m.Quote != nil && m.Quote.OfBot && m.Quote.Key != "part-1") {
			t.Errorf("%+v", m)
		}
	})
}

func TestEachSpellingOfAKey(t *testing.T) {
	const key, inHex = "0123456789abcdef", "30313233343536373839616263646566"
	for encoded, want := range map[string]string{key: key, inHex: key, strings.Repeat("z", 32): "", "short": "", "": ""} {
		var a attachment
		a.Media.Key = base64.StdEncoding.EncodeToString([]byte(encoded))
		if got, err := a.key(); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", encoded, got, err)
		}
	}
}
