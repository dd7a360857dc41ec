package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/internal/standin"
)

// besideSlack gives the owner a second route, which comes first.
const besideSlack = "[alerts]\nafter_seconds = 1\n[[permissions]]\ntool = \"write_file\"\nverdict = \"ask\"\n"

func startWeCom(t *testing.T, worker standin.Script) (*site, wecomPlatform, *process) {
	s, w := newSite(t, worker, standin.Passes), wecomPlatform{standin.StartWeCom(t)}
	s.configure(besideSlack + w.settings() + fmt.Sprintf("owner = %q\n", wecomOwner))
	return s, w, s.run()
}

func (p wecomPlatform) post(text string) (found standin.WeComPost) {
	p.Await(text, func(posts []standin.WeComPost, _ int) bool {
		return slices.ContainsFunc(posts, func(post standin.WeComPost) bool {
			found = post
			return strings.Contains(post.Text+fmt.Sprint(post.Card.Buttons), text)
		})
	})
	return found
}

// slackHears waits until the owner has been told something there, and returns how often.
func (s *site) slackHears(text string) { s.slackHearsAfter(0, text) }

// calm waits out whatever a slow start had the owner told, and returns how many posts that took.
func (s *site) calm(channel string) int {
	s.await(`SELECT 1 FROM channel_health WHERE channel = '` + channel + `' AND state = 'up' AND told_in = ''`)
	return len(s.settled())
}

func (s *site) slackHearsAfter(earlier int, text string) (count int) {
	s.Helper()
	for n := earlier + 1; count == 0; n++ {
		for _, post := range s.slack.Posts(n)[earlier:] {
			count += strings.Count(post.Text, text)
		}
	}
	return count
}

// readsItsFile reads the file that the request names, and answers with what it got.
func readsItsFile(a ask) say {
	if a.Last().Role == "tool" {
		return say{Text: "got: " + strings.Join(regexp.MustCompile(`第.章|could not be downloaded`).FindAllString(a.Last().Content, -1), " ")}
	}
	path := regexp.MustCompile(`inbox/\S+`).FindString(request(a))
	return say{Uses: []use{{Tool: "read_file", Args: fmt.Sprintf(`{"path":%q}`, path)}}}
}

func TestWeComFilesAreDecryptedOnArrival(t *testing.T) {
	s, w, _ := startWeCom(t, readsItsFile)
	quoting := standin.WeComText(standin.WeComMention + "精读")
	quoting["quote"] = w.Media("file", "笔记.txt", []byte("第一章"))
	asked := w.Say(wecomGroup, wecomMember, quoting)
	s.equal("the answer is under the question", w.post("got: 第一章").Answers == asked, true)

	expired := w.Media("file", "旧.txt", []byte("第二章"))
	w.Pass(6 * time.Minute)
	w.Say("", wecomMember, expired)
	w.post("got: could not be downloaded")
}

func TestWeComQuotesAndPicturesReachTheModel(t *testing.T) {
	s, w, _ := startWeCom(t, standin.Always("好"))
	w.Say(wecomGroup, wecomMember, map[string]any{
		"msgtype": "mixed", "quote": standin.WeComText("approve 1 https://example.com/a"),
		"mixed": map[string]any{"msg_item": []any{standin.WeComText(standin.WeComMention + "这篇靠谱吗"), w.Media("image", "a.png", nil)}},
	})
	s.contains("the request", s.model.Asks(standin.WorkerName, 1)[0].Last().Content,
		":\n这篇靠谱吗\n", "quoted from someone: approve 1 https://example.com/a", "image inbox/")
}

func TestWeComCardsAnswerOnlyToTheOwnerAndOnce(t *testing.T) {
	for _, nested := range []bool{true, false} {
		t.Run(fmt.Sprint("nested ", nested), func(t *testing.T) {
			s, w, bot := startWeCom(t, echoesOrWrites)
			w.say(aMember, theGroup, "take a note")
			s.await(`SELECT 1 FROM outbox WHERE channel = 'wecom' AND asks AND status = 'held'`) // the owner has never written there
			w.say(theOwner, ownersDM, "hello")
			card := w.post("Approve")

			w.Click(card, 0, wecomMember, nested)
			w.post("Only the owner")
			s.equal("requests that are open", s.number(`SELECT count(*) FROM approvals WHERE status = 'pending'`), 1)
			s.equal("the buttons after a member's click", w.post("Approve").Card, card.Card)
			s.await(`SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM outbox WHERE ended_at = 0)`)
			bot.kill()
			s.run()

			click := w.Click(card, 0, wecomOwner, nested)
			w.post("You pressed “Approve”")
			s.equal("the resumed task's answer is a new message", w.post("the tool has returned").Answers == nil, true)
			w.Redeliver(click)
			w.Click(card, 1, wecomOwner, nested)
			w.post("already approved")
			s.settled()
			s.equal("calls that ran", s.number(`SELECT count(*) FROM tool_use_log WHERE outcome = 'ok'`), 1)
			s.equal("answers to the repeats", strings.Count(fmt.Sprint(w.delivered(0)), "already"), 1)
		})
	}
}

func TestWeComOutageIsToldOnceAndLosesNoAnswer(t *testing.T) {
	release := make(chan struct{})
	s, w, _ := startWeCom(t, func(a ask) say { return a.After(release, echoes(a)) })
	earlier := s.calm("wecom")
	w.say(aMember, theGroup, "slow")
	s.model.Asks(standin.WorkerName, 1)
	w.SetDown(true)
	s.slackHearsAfter(earlier, "WeCom is down")
	close(release)
	s.await(`SELECT 1 FROM outbox WHERE status = 'held'`)
	w.SetDown(false)
	w.post("re: slow")
	s.equal("words of recovery", s.slackHearsAfter(earlier, "WeCom is up again"), 1)
	s.equal("alerts", s.slackHearsAfter(earlier, "WeCom is down"), 1)
}

func TestWeComStaysAwayAfterAnEviction(t *testing.T) {
	s, w, _ := startWeCom(t, echoes)
	s.calm("wecom")
	w.Evict()
	s.slackHears("another program has connected") // later than a first retry would come
	s.equal("subscriptions", w.Subscribed(1), 1)
	s.tell("D0OWNER", ownerID, "", "重连企业微信")
	s.slackHears("企业微信已恢复")
	s.equal("subscriptions", w.Subscribed(2), 2)
}

func TestWeComNamesABadSecret(t *testing.T) {
	s, w := newSite(t, echoes, standin.Passes), wecomPlatform{standin.StartWeCom(t)}
	wrong := strings.Replace(w.settings(), standin.WeComSecret, "wrong-secret-123", 1)
	s.must(os.WriteFile(filepath.Join(s.dir, "reins.toml"), fmt.Appendf(nil, "[model]\nbase_url = %q\nname = \"m\"\n%s", s.model.URL, wrong), 0o600))
	alone := s.run()
	s.equal("how it ends with no other channel", alone.wait(), "exit status 1")
	s.contains("the log", alone.log.String(), "check wecom.bot_id and wecom.secret")
	s.lacks("the log", alone.log.String(), "wrong-secret-123")

	s.configure(besideSlack + wrong)
	s.run()
	s.await(`SELECT 1 FROM channel_health WHERE told_in LIKE 'slack:%' AND cause LIKE '%wecom.secret%'`)
	s.equal("tries", w.Refusals(2), []int{standin.WeComBadSecret, standin.WeComBadSecret})
}

func TestWeComSummariesSayThatOnlyMentionsWereSeen(t *testing.T) {
	s, w, _ := startWeCom(t, func(a ask) say {
		if a.Last().Role != "tool" {
			return say{Uses: []use{{Tool: "read_chat", Args: `{}`}}}
		}
		return say{Text: fmt.Sprint("partial: ", strings.Contains(a.Last().Content, "only messages that mention it"))}
	})
	s.await(`SELECT 1 FROM listening WHERE channel = 'wecom'`)
	w.say(aMember, theGroup, "sum up today")
	s.equal("where it is said", w.post("partial: true").Chat, wecomGroup)
	s.contains("the bot's own word on it", w.post("partial: true").Text, "may not have seen every message")
	w.say(theOwner, ownersDM, "sum up today")
	s.equal("where it is not", w.post("partial: false").Chat, wecomOwner)
	s.lacks("the DM", w.post("partial: false").Text, "may not have seen")
}
