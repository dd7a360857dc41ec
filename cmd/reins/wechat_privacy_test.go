package main

import (
	"regexp"
	"testing"
)

const heldMessages = `SELECT count(*) FROM channel_state WHERE name LIKE 'held/%'`

func talk(from, text string) wxSaid { return wxSaid{Group: study, From: from, Text: text} }

func TestErasingReachesHeldMessagesByTheOldIDs(t *testing.T) {
	s := newWeChatSite(t, withSlack, echoes)
	s.do(asking(study, "bo", "hello"))
	before := s.trail(int(s.number(`SELECT id FROM bot_tasks`)))
	s.wx.SetGroup("fake", wxGroup{Name: "学习群", Members: []string{"mallory"}})
	s.logInAfresh()
	s.toldOnSlack("afresh")
	s.do(talk("cy", "the narwhal stays"), talk("bo", "I am off to Zebracorp"))
	s.onSlack("attach")
	s.toldOnSlack("last said: `I am off to Zebracorp`")

	s.erases("--member", "wechat:"+string(before.Sender), "zebracorp")
	s.onSlack("attach")
	s.do(talk("member", "so does the walrus"))
	s.equal("on disk after the list was shown again", s.onDisk("zebracorp"), "[]")
	s.erases("--chat", string(before.Chat), "narwhal", "walrus")
}

func TestForgettingAndExpiryReachHeldMessages(t *testing.T) {
	s := newWeChatSite(t, withSlack, echoes)
	s.logInAfresh()
	s.toldOnSlack("afresh")
	s.wx.SetGroup("other", wxGroup{Name: "other", Members: []string{"bo", "di"}})
	s.do(talk("bo", "earlier"), talk("cy", "old"), talk("member", "new"), asking("other", "di", "hello"))
	s.onSlack("enable " + regexp.MustCompile(`#\d+`).FindString(s.toldOnSlack("`other`")))
	s.do(asking("other", "bo", "forget me"))
	s.do(talk("bo", "later"))
	s.equal("messages held", s.number(heldMessages), 2)

	s.bot.kill()
	s.exec(`UPDATE channel_state SET kept_at = kept_at - 7 * 86400000 WHERE words = 'old'`)
	s.run()
	s.await(`SELECT 1 WHERE (` + heldMessages + `) = 1`)
	s.onSlack("attach")
	s.await(`SELECT 1 FROM messages WHERE text = 'new'`)
}

func TestANameFindsOnlyItsSoleBearer(t *testing.T) {
	s := newWeChatSite(t, alone, echoes)
	nicknames := func(names map[string]string) {
		group := studyGroup()
		group.Nicknames = names
		s.wx.SetGroup(study, group)
		s.wx.Announce(study)
	}
	answer := func(to wxSaid) string {
		s.do(to)
		sent := s.wx.Sent(0)
		return sent[len(sent)-1].Text
	}
	const trusted = `SELECT count(*) FROM flags WHERE flag = 'trusted'`
	nicknames(map[string]string{"bo": "阿波 🐎", "member": "me"})
	s.do(talk("bo", "hello"), asking(study, "owner", "trust me"))
	nicknames(map[string]string{"bo": "阿波 🐎", "cy": "阿波 🐎"})
	advice := answer(asking(study, "owner", "trust @阿波 🐎\u2005"))
	s.contains("the answer to a name that two bear", advice, "nothing was changed", "trust wechat:u")
	s.contains("the answer to a member", answer(asking(study, "cy", "trust @member")), "Only the owner")
	s.contains("the answer in a DM", answer(wxSaid{From: "owner", Text: "trust @阿波 🐎"}), "nothing was changed", "学习群")
	s.equal("trusted accounts", s.number(trusted), 0)

	bo := regexp.MustCompile(`wechat:u\w+`).FindString(advice)
	nicknames(map[string]string{"bo": "阿波 🐎"})
	s.contains("the answer", answer(asking(study, "owner", "信任＠阿波 🐎\u2005")), "已信任", "阿波 🐎", bo)
	s.contains("the status", answer(wxSaid{From: "owner", Text: "status"}), "阿波 🐎 ("+bo)
	s.contains("the proposal", answer(asking(study, "owner", "erase member @阿波 🐎")), "阿波 🐎 ("+bo, "approve")

	nicknames(map[string]string{"cy": "阿波 🐎"})
	s.contains("erasing by a name that has changed hands", answer(asking(study, "owner", "erase member @阿波 🐎")), "nothing was changed")
	s.lacks("muting its new bearer", answer(asking(study, "owner", "mute @阿波 🐎")), bo)
	s.do(asking(study, "cy", "muted"), asking(study, "bo", "heard"))
	s.equal("the answers", s.answers(), "study:heard")
	s.equal("trusted accounts", s.number(trusted+` AND subject = '@`+bo+`'`), 1)
}

func TestForgettingAfterAFreshLoginSaysWhatItMissed(t *testing.T) {
	s := newWeChatSite(t, withSlack, echoes)
	s.do(talk("bo", "before"))
	s.logInAfresh()
	s.do(wxSaid{From: "owner", Text: codePattern.FindString(s.toldOnSlack("afresh"))})
	s.do(asking(study, "bo", "forget me"), talk("cy", "after"), asking(study, "cy", "forget me"))
	s.contains("the answer to one who spoke before", s.sentTo(study, "@bo"), "another id")
	s.lacks("the answer to one who did not", s.sentTo(study, "@cy"), "another id")
}
