// Package content reads what a WeChat message says from its raw form. The
// library's own clean-up is not used: it drops text, breaks flags, and takes
// "@Botany" for a mention of Bot.
package content

import (
	"cmp"
	"encoding/xml"
	"strconv"
	"strings"
)

// Raw is a message as a sync reply carries it.
type Raw struct {
	ID            string `json:"MsgId"`
	Type          int    `json:"MsgType"`
	AppType       int    `json:"AppMsgType"`
	Time          int64  `json:"CreateTime"` // Unix seconds, by the server's clock
	From          string `json:"FromUserName"`
	To            string `json:"ToUserName"`
	Content       string
	URL           string `json:"Url,omitempty"`
	FileName      string `json:",omitempty"`
	FileSize      string `json:",omitempty"`
	MediaID       string `json:"MediaId,omitempty"`
	EncryFileName string `json:",omitempty"`
	RecentChats   string `json:"StatusNotifyUserName,omitempty"` // separated by commas
}

// Kind is what sort of thing a message is.
type Kind int

// Noise is whatever says nothing: status, pats, stickers, friend requests.
const (
	Noise Kind = iota
	Text
	Card
	File
	Image
	Voice
	Video
	Recall
	GroupChange // a rename, a join, or any other notice after which names may differ
)

// Said is what a message says.
type Said struct {
	Kind     Kind
	Sender   string // the platform's id; empty in a group's notices
	Text     string
	Quote    *Quote
	Title    string // of a Card or a File
	URL      string
	Size     int64  // of a File
	Recalled string // the ID of the message that a Recall takes back
}

// Quote is what a reply claims to answer. Anyone can type one.
type Quote struct{ Name, Text string }

// Item reads the label that stands in a quote for what is not text. It returns Text if there is none.
func (q Quote) Item() (kind Kind, title string) {
	label, title, _ := strings.Cut(strings.TrimSpace(q.Text), "]")
	switch label {
	case "[链接", "[連結", "[Link":
		kind = Card
	case "[文件", "[檔案", "[File":
		kind = File
	case "[图片", "[圖片", "[Photo":
		return Image, ""
	case "[语音", "[語音", "[Audio":
		return Voice, ""
	case "[视频", "[影片", "[Video":
		return Video, ""
	default:
		return Text, ""
	}
	return kind, strings.TrimSpace(title)
}

const (
	quoteRule = "\n- - - - - - - - - - - - - - -\n"
	fileApp   = 6
)

// IsGroup reports whether a platform id is a group's.
func IsGroup(id string) bool { return strings.HasPrefix(id, "@@") }

// Read never fails: what it cannot make sense of is Noise.
func Read(raw Raw) Said {
	sender, body := raw.From, raw.Content
	if IsGroup(raw.From) {
		sender, body = cutSender(body)
	}
	said := readBody(raw, Plain(body))
	if sender == "" && said.Kind != GroupChange {
		return Said{}
	}
	said.Sender = sender
	return said
}

func cutSender(content string) (sender, body string) {
	sender, body, found := strings.Cut(content, ":"+lineBreak)
	if !found || !strings.HasPrefix(sender, "@") || strings.ContainsAny(sender, " <&") {
		return "", content
	}
	return sender, body
}

func readBody(raw Raw, body string) Said {
	switch raw.Type {
	case 1:
		quote, text := cutQuote(body)
		return Said{Kind: Text, Text: text, Quote: quote}
	case 3:
		return Said{Kind: Image}
	case 34:
		return Said{Kind: Voice}
	case 43, 62:
		return Said{Kind: Video}
	case 49:
		return readShared(raw, body)
	case 10000:
		if IsGroup(raw.From) && !strings.Contains(body, "拍了拍") {
			return Said{Kind: GroupChange}
		}
	case 10002:
		if id := strings.TrimSpace(readXML(body).Recalled); id != "" {
			return Said{Kind: Recall, Recalled: id}
		}
	}
	return Said{}
}

// cutQuote cuts at the last rule, so that nothing inside a quote of a quote
// passes for the sender's own words.
func cutQuote(text string) (*Quote, string) {
	for _, marks := range [][2]string{{"「", "」"}, {`"`, `"`}} {
		inside, opened := strings.CutPrefix(text, marks[0])
		end := strings.LastIndex(inside, marks[1]+quoteRule)
		if !opened || end < 0 {
			continue
		}
		quoted, own := inside[:end], inside[end+len(marks[1]+quoteRule):]
		for _, colon := range []string{"：", ": "} {
			if name, words, found := strings.Cut(quoted, colon); found && !strings.Contains(name, "\n") {
				return &Quote{Name: name, Text: words}, own
			}
		}
		return &Quote{Text: quoted}, own
	}
	return nil, text
}

// document holds the fields of a shared item and of a recall.
type document struct {
	Title    string `xml:"appmsg>title"`
	URL      string `xml:"appmsg>url"`
	Size     string `xml:"appmsg>appattach>totallen"`
	Recalled string `xml:"revokemsg>msgid"`
}

func readXML(body string) (doc document) {
	decoder := xml.NewDecoder(strings.NewReader(body))
	decoder.Strict = false
	_ = decoder.Decode(&doc) // what came before a fault is still of use
	return doc
}

func readShared(raw Raw, body string) Said {
	doc := readXML(body)
	title := strings.TrimSpace(cmp.Or(doc.Title, Plain(raw.FileName)))
	if raw.AppType == fileApp {
		size, _ := strconv.ParseUint(cmp.Or(raw.FileSize, doc.Size), 10, 63) // 0 stands for unknown
		return Said{Kind: File, Title: title, Size: int64(size)}
	}
	address := strings.TrimSpace(cmp.Or(doc.URL, Plain(raw.URL)))
	if !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://") {
		address = ""
	}
	if title == "" && address == "" {
		return Said{}
	}
	return Said{Kind: Card, Title: title, URL: address}
}
