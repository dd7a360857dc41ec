package main

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	"reins/internal/standin"
)

const pngStart = "\x89PNG\r\n\x1a\n"

// looks reads what the request names, and takes an image to show the bytes after its signature.
func looks(a ask) say {
	switch last := a.Last(); {
	case last.Image != "":
		picture, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(last.Image, "data:image/png;base64,"))
		return say{Text: strings.TrimPrefix(string(picture), pngStart)}
	case last.Role == "tool":
		return say{Text: "got: " + regexp.MustCompile(`a (cat|dog|hen)|I heard \d+ bytes`).FindString(last.Content)}
	}
	return readsItsFile(a)
}

func TestWeChatReadsImagesAndVoice(t *testing.T) {
	t.Parallel()
	s := &weChatSite{site: startSite(t, looks, standin.Passes), wx: startWeChat(t)}
	s.setUp(alone, "\n"+startEars(t))
	s.run()
	s.wx.logIn(s.site)
	picture := func(from, shows string) wxSaid {
		return wxSaid{Group: study, From: from, Type: 3, Body: pngStart + shows}
	}
	s.do(picture("cy", "a hen"), picture("cy", "a cat"), picture("member", "a dog"),
		wxSaid{Group: study, From: "bo", Text: standin.WeChatQuote("cy", "[图片]", atBot+"这是什么")})
	s.equal("the answer about an image", s.sentTo(study, "@bo"), "@bo\u2005got: a cat")
	s.contains("the request", s.trail(int(s.number(`SELECT max(id) FROM bot_tasks`))).Request, "the quote does not say")

	s.do(wxSaid{From: "owner", Type: 34, Body: "ID3\x04\x00"})
	s.contains("the answer to a recording", s.sentTo("owner", "got:"), "I heard 5 bytes")
}

func TestWeComReadsImages(t *testing.T) {
	_, w, _ := startWeCom(t, looks)
	w.Say("", wecomMember, w.Media("image", "", []byte(pngStart+"a cat")))
	w.post("got: a cat")
}

func TestILinkReadsAnImageByItsOwnKey(t *testing.T) {
	s, l := newILink(t, looks)
	s.run()
	l.Say(standin.ILinkUser, l.Image([]byte(pngStart+"a cat")))
	l.post("got: a cat")
}
