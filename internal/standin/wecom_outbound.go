package standin

import (
	"regexp"
	"slices"
	"time"
)

// WeCom's error codes.
const (
	WeComBadType       = 40008
	WeComOverQuota     = 45009
	WeComBadChat       = 93006
	WeComBadRequestID  = 846605
	WeComStreamExpired = 846608
	WeComBadSecret     = 853000

	weComBadField = 40058 // the real codes for a long text and a bad card are not known
)

const weComLongestText = 20480

type weComFrame struct {
	Cmd     string
	Headers struct {
		ID string `json:"req_id"`
	}
	Body struct {
		Bot          string `json:"bot_id"`
		Secret       string
		Chat         string `json:"chatid"`
		ChatType     int    `json:"chat_type"`
		Type         string `json:"msgtype"`
		ResponseType string `json:"response_type"`
		Markdown     struct{ Content string }
		Card         WeComCard `json:"template_card"`
		Stream       struct {
			ID, Content string
			Finish      bool
		}
	}
}

// WeComCard is a template card.
type WeComCard struct {
	Type    string                       `json:"card_type"`
	ID      string                       `json:"task_id"`
	Main    struct{ Title string }       `json:"main_title"`
	Buttons []struct{ Text, Key string } `json:"button_list"`
}

// WeComPost is a bubble by the bot.
type WeComPost struct {
	Chat, Text string
	InGroup    bool
	Answers    *WeComEvent // nil if it was sent unprompted
	Card       WeComCard

	stream string
	open   bool
	at     time.Time
}

// Posts waits for n finished bubbles, and returns all of them.
func (w *WeCom) Posts(n int) []WeComPost {
	w.t.Helper()
	return w.Await("posts on WeCom", func(posts []WeComPost, _ int) bool { return len(posts) >= n })
}

// Await returns the finished bubbles once they, and the number of unfinished ones, are as wanted.
func (w *WeCom) Await(what string, holds func(finished []WeComPost, open int) bool) (finished []WeComPost) {
	w.t.Helper()
	w.await(what, func() bool {
		finished = nil
		for _, post := range w.posts {
			if !post.open {
				finished = append(finished, *post)
			}
		}
		return holds(finished, len(w.posts)-len(finished))
	})
	return finished
}

func (w *WeCom) carryOut(f weComFrame) (code int) {
	if f.Cmd == "aibot_send_msg" {
		return w.sendUnprompted(f)
	}
	switch e := w.callback(f.Headers.ID); {
	case f.Cmd == "aibot_respond_msg" && e.cmd == "aibot_msg_callback":
		return w.respond(f, e)
	case f.Cmd == "aibot_respond_update_msg" && e.cmd == "aibot_event_callback" && time.Since(e.at) < 5*time.Second:
		return w.updateCard(f)
	}
	return WeComBadRequestID
}

func (w *WeCom) sendUnprompted(f weComFrame) (code int) {
	body := f.Body
	inGroup, written := w.written[body.Chat]
	switch {
	case !written || body.ChatType == 1 && inGroup || body.ChatType == 2 && !inGroup:
		return WeComBadChat
	case body.Type == "markdown" && body.Markdown.Content != "":
		return w.add(&WeComPost{Chat: body.Chat, Text: body.Markdown.Content})
	case body.Type != "template_card":
		return WeComBadType
	case len(body.Card.Buttons) > 6 || w.card(body.Card.ID) != nil || !regexp.MustCompile(`^[\w@-]{1,128}$`).MatchString(body.Card.ID):
		return weComBadField
	}
	return w.add(&WeComPost{Chat: body.Chat, Card: body.Card})
}

func (w *WeCom) respond(f weComFrame, to *WeComEvent) (code int) {
	stream := f.Body.Stream
	if f.Body.Type != "stream" || stream.ID == "" {
		return WeComBadType
	}
	i := slices.IndexFunc(w.posts, func(p *WeComPost) bool { return p.Answers == to && p.stream == stream.ID })
	if i < 0 {
		return w.add(&WeComPost{Chat: to.chat, Text: stream.Content, Answers: to, stream: stream.ID, open: !stream.Finish})
	}
	post := w.posts[i]
	if !post.open || time.Since(post.at) > 6*time.Minute {
		return WeComStreamExpired
	}
	if code = w.check(stream.Content); code == 0 {
		post.Text, post.open = stream.Content, !stream.Finish
	}
	return code
}

func (w *WeCom) updateCard(f weComFrame) (code int) {
	post := w.card(f.Body.Card.ID)
	if post == nil || f.Body.ResponseType != "update_template_card" {
		return weComBadField
	}
	post.Card = f.Body.Card
	return 0
}

func (w *WeCom) card(id string) *WeComPost {
	if i := slices.IndexFunc(w.posts, func(p *WeComPost) bool { return id != "" && p.Card.ID == id }); i >= 0 {
		return w.posts[i]
	}
	return nil
}

func (w *WeCom) check(text string) (code int) {
	if len(w.failNext) > 0 {
		code, w.failNext = w.failNext[0], w.failNext[1:]
	} else if len(text) > weComLongestText {
		code = weComBadField
	}
	return code
}

func (w *WeCom) add(post *WeComPost) (code int) {
	if w.postedWithin(post.Chat, time.Minute) >= 30 || w.postedWithin(post.Chat, time.Hour) >= 1000 {
		return WeComOverQuota
	}
	if code = w.check(post.Text); code == 0 {
		post.at, post.InGroup = time.Now(), w.written[post.Chat]
		w.posts = append(w.posts, post)
	}
	return code
}

func (w *WeCom) postedWithin(chat string, d time.Duration) (n int) {
	for _, post := range w.posts {
		if post.Chat == chat && time.Since(post.at) < d {
			n++
		}
	}
	return n
}
