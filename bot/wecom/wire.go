package wecom

import (
	"encoding/json"
)

const (
	cmdSubscribe  = "aibot_subscribe"
	cmdPing       = "ping"
	cmdMessage    = "aibot_msg_callback"
	cmdEvent      = "aibot_event_callback"
	cmdRespond    = "aibot_respond_msg"
	cmdUpdateCard = "aibot_respond_update_msg"
	cmdSend       = "aibot_send_msg"

	eventClick   = "template_card_event"
	eventEvicted = "disconnected_event"
)

// The error codes that are acted on.
const (
	codeBusy      = -1
	codeOverQuota = 45009
	codeBadChat   = 93006
	codeBadSecret = 853000
)

// frame is one WebSocket message. An answer has no Cmd.
type frame struct {
	Cmd     string `json:"cmd,omitempty"`
	Headers struct {
		RequestID string `json:"req_id"`
	} `json:"headers"`
	Body    json.RawMessage `json:"body,omitempty"`
	Code    int             `json:"errcode,omitempty"`
	Message string          `json:"errmsg,omitempty"`
}

// parseFrame may change data. JSON forbids raw control characters in a string,
// but Tencent's SDK expects them.
func parseFrame(data []byte) (f frame, err error) {
	for i, b := range data {
		if b < ' ' {
			data[i] = ' '
		}
	}
	err = json.Unmarshal(data, &f)
	return f, err
}

// callback is the body of a message or an event.
type callback struct {
	ID       string `json:"msgid"`
	ChatType string `json:"chattype"`
	ChatID   string `json:"chatid"`
	From     struct {
		User string `json:"userid"`
	} `json:"from"`
	content
	Quote *content `json:"quote"`
	Event struct {
		Type   string `json:"eventtype"`
		Nested click  `json:"template_card_event"` // as live bots see it
		click         // as the SDK's types have it
	} `json:"event"`
}

type click struct {
	Key  string `json:"event_key"`
	Card string `json:"task_id"`
}

// content is a message, a quote, or an item of a mixed message.
type content struct {
	Type  string `json:"msgtype"`
	Text  words  `json:"text"`
	Voice words  `json:"voice"`
	Image media  `json:"image"`
	File  media  `json:"file"`
	Video media  `json:"video"`
	Mixed struct {
		Items []content `json:"msg_item"`
	} `json:"mixed"`
}

type words struct {
	Content string `json:"content"`
}

type media struct {
	URL string `json:"url"`
	Key string `json:"aeskey"`
}

type credentials struct {
	BotID  string `json:"bot_id"`
	Secret string `json:"secret"`
}

// outgoing is the body of a reply, a proactive message, or a card's update.
type outgoing struct {
	ChatID       string `json:"chatid,omitempty"`
	ChatType     int    `json:"chat_type,omitempty"`
	Type         string `json:"msgtype,omitempty"`
	ResponseType string `json:"response_type,omitempty"`
	Stream       stream `json:"stream,omitzero"`
	Markdown     words  `json:"markdown,omitzero"`
	Card         card   `json:"template_card,omitzero"`
}

type stream struct {
	ID      string `json:"id"`
	Content string `json:"content"`
	Finish  bool   `json:"finish"`
}

type card struct {
	Type  string `json:"card_type"`
	ID    string `json:"task_id"`
	Title struct {
		Text string `json:"title"`
	} `json:"main_title"`
	Buttons []button `json:"button_list,omitempty"`
}

type button struct {
	Text string `json:"text"`
	Key  string `json:"key"`
}
