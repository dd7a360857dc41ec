package main

import (
	"regexp"
	"testing"

	"reins/internal/standin"
	"reins/internal/store"
)

const heldMessages = `SELECT count(*) FROM channel_state WHERE name LIKE 'held/%'`

func talk(group, from, text string) wxSaid { return wxSaid{Group: group, From: from, Text: text} }

func TestErasingReachesHeldMessagesByTheOldIDs(t *testing.T) {
	s := newWeChatSite(t, withSlack, echoes)
	s.do(asking(study, "bo", "hello"))
	before := s.trail(int(s.number(`SELECT id FROM bot_tasks`)))
	s.wx.SetGroup("fake", wxGroup{Name: "学习群", Members: []string{"mallory"}})
	s.logInAfresh()
	s.toldOnSlack("afresh")
	s.do(talk(study, "cy", "the narwhal stays"), talk(study, "bo", "I am off to Zebracorp"))
	s.onSlack("attach")
	s.toldOnSlack("last said: `I am off to Zebracorp`")

	s.erases("--member", "wechat:"+string(before.Sender), "zebracorp")
	s.onSlack("attach")
	s.do(talk(study, "member", "so does the walrus"))
	s.equal("on disk after the list was shown again", s.onDisk("zebracorp"), "[]")
	s.erases("--chat", string(before.Chat), "narwhal", "walrus")
}

func TestForgettingAndExpiryReachHeldMessages(t *testing.T) {
	s := newWeChatSite(t, withSlack, echoes)
	s.logInAfresh()
	s.toldOnSlack("afresh")
	s.wx.SetGroup("other", wxGroup{Name: "other", Members: []string{"bo", "di"}})
	s.do(talk(study, "bo", "earlier"), talk(study, "cy", "old"), talk(study, "member", "new"), asking("other", "di", "hello"))
	s.onSlack("enable " + regexp.MustCompile(`wechat:g\w+`).FindString(s.toldOnSlack("`other`")))
	s.do(asking("other", "bo", "forget me"))
	s.do(talk(study, "bo", "later"))
	s.equal("messages held", s.number(heldMessages), 2)

	s.bot.kill()
	db := standin.OpenDB(s, s.dir)
	s.must(db.Write(t.Context(), func(tx *store.Tx) error {
		return tx.Exec(`UPDATE channel_state SET kept_at = kept_at - 7 * 86400000 WHERE words = 'old'`)
	}))
	s.must(db.Close())
	s.run()
	s.await(`SELECT 1 WHERE (` + heldMessages + `) = 1`)
	s.onSlack("attach")
	s.await(`SELECT 1 FROM messages WHERE text = 'new'`)
}
