package ilink

import (
	"cmp"
	"strings"

	"reins/bot"
)

// The error codes that are acted on.
const (
	codeWindowClosed = -2
	codeStaleToken   = -14
)

const (
	fromBot  = 2
	finished = 2

	textItem  = 1
	imageItem = 2
	voiceItem = 3
	fileItem  = 4
	videoItem = 5
)

// outcome opens every answer. A failure comes with HTTP 200, in either field.
type outcome struct {
	Ret     int    `json:"ret"`
	Code    int    `json:"errcode"`
	Message string `json:"errmsg"`
}

func (o outcome) err() error {
	switch {
	case o.Code == codeStaleToken:
		return bot.CodeError{Platform: "WeChat", Code: o.Code, Message: o.Message}
	case o.Ret != 0 || o.Code != 0:
		return bot.CodeError{Platform: "WeChat", Code: cmp.Or(o.Ret, o.Code), Message: o.Message}
	}
	return nil
}

// id is the digits of a message's id. It comes as a string, or as a uint64 that a float would round.
type id string

func (i *id) UnmarshalJSON(data []byte) error {
	if *i = id(strings.Trim(string(data), `" `)); *i == "null" || *i == "0" {
		*i = ""
	}
	return nil
}

type message struct {
	ID        id     `json:"message_id,omitempty"`
	From      string `json:"from_user_id"`
	To        string `json:"to_user_id"`
	Group     string `json:"group_id,omitempty"`
	ClientID  string `json:"client_id"`
	CreatedMS int64  `json:"create_time_ms,omitempty"`
	Type      int    `json:"message_type"`
	State     int    `json:"message_state"`
	Context   string `json:"context_token,omitempty"`
	Items     []item `json:"item_list"`
}

type item struct {
	Type  int        `json:"type"`
	ID    id         `json:"msg_id,omitempty"`
	Text  words      `json:"text_item,omitzero"`
	Voice words      `json:"voice_item,omitzero"`
	Image attachment `json:"image_item,omitzero"`
	File  attachment `json:"file_item,omitzero"`
	Quote *reference `json:"ref_msg,omitempty"`
}

type words struct {
	Text string `json:"text"`
}

type attachment struct {
	Name   string `json:"file_name"`
	Size   id     `json:"len"`    // digits, like an id
	HexKey string `json:"aeskey"` // an image's
	Media  struct {
		URL   string `json:"full_url"`
		Query string `json:"encrypt_query_param"`
		Key   string `json:"aes_key"`
	} `json:"media"`
}

// reference is a quote. Newer phones give only its ID.
type reference struct {
	ID    id     `json:"svr_id"`
	Title string `json:"title"`
	Item  *item  `json:"message_item"`
}

// request holds the fields of every call after login.
type request struct {
	Cursor  *string  `json:"get_updates_buf,omitempty"`
	Message *message `json:"msg,omitempty"`
	User    string   `json:"ilink_user_id,omitempty"`
	Context string   `json:"context_token,omitempty"`
	Ticket  string   `json:"typing_ticket,omitempty"`
	Status  int      `json:"status,omitempty"`
	Client  struct {
		Version string `json:"channel_version"`
		Agent   string `json:"bot_agent"`
	} `json:"base_info"`
}
