package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"reins/internal/clip"
	"reins/internal/standin"
)

// copiesAll calls the tool that a request of the form "tool {arguments}" names, and
// quotes the result. It thinks aloud about all that it was shown, so that each
// trail holds a copy of the talk.
func copiesAll(a ask) say {
	seen, _ := json.Marshal(a.Messages[1:])
	thought := string(seen)
	tool, args, isCall := strings.Cut(request(a), " {")
	switch {
	case len(a.Tools) == 0: // a digest
		return say{Text: clip.First(a.Last().Content, 300)}
	case a.Last().Role == "tool":
		return say{Text: "```\n" + strings.NewReplacer("`", "", "{", "").Replace(clip.First(a.Last().Content, 1500)) + "\n```", Reasoning: &thought}
	case isCall:
		return say{Uses: []use{{Tool: tool, Args: "{" + args}}, Reasoning: &thought}
	case request(a) == "hang":
		return a.Hang()
	}
	return say{Text: "re: " + request(a), Reasoning: &thought}
}

// asks returns the last post once a member's request is settled.
func (s *site) asks(channel, user, text string) string {
	s.Helper()
	s.tell(channel, user, "", standin.Mention+" "+text)
	posts := s.settled()
	return posts[len(posts)-1].Text
}

// onDisk lists the words that are among the bytes or the names of the data folder's files.
func (s *site) onDisk(words ...string) (found []string) {
	s.Helper()
	all := standin.OnServer(s, s.dir)
	s.must(fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(os.DirFS(s.dir), name)
		all = append(append(all, name...), content...)
		return err
	}))
	all = bytes.ToLower(all)
	for _, word := range words {
		if bytes.Contains(all, []byte(word)) {
			found = append(found, word)
		}
	}
	return found
}

func (s *site) erases(flag, what string, words ...string) {
	s.Helper()
	s.equal("on disk before", s.onDisk(words...), words)
	s.reins("", "memory", "erase", flag, what)
	s.equal("on disk after erasing "+what, s.onDisk(words...), "[]")
}

func TestErasedTextIsNowhereInTheFolderOfARunningBot(t *testing.T) {
	s := newSite(t, copiesAll, standin.Passes)
	s.run()
	s.tell("C1", "UA", "", "I am quietly interviewing at Zebracorp, call 13800138000")
	s.tell("C1", "UA", "", "我下个月要去麒麟公司上班了")
	for i := range 3 {
		s.tell("C1", "UB", "", fmt.Sprint("walrus ", i, strings.Repeat(" filler", 1500)))
	}
	s.asks("C1", "UA", `remember {"text":"my locker code is quokka"}`)
	s.tell("C1", "UA", "", standin.Mention+` send_message {"to":"C2","text":"pangolin says hello"}`)
	s.await(`SELECT 1 FROM approvals WHERE id = 4 AND delivered_at > 0`)
	s.tell("D0OWNER", ownerID, "", "deny 4")
	s.asks("DA", "UA", `write_file {"path":"cv.md","content":"axolotl"}`)
	s.contains("recall", s.asks("C1", "UB", `recall {"query":"interviewing locker 上班"}`), "Zebracorp", "quokka", "麒麟")
	s.contains("a summary", s.asks("C1", "UB", `read_chat {}`), "in digest", "Zebracorp")
	s.contains("the owner's look", s.asks("D0OWNER", ownerID, `recall {"query":"interviewing","chat":"C1"}`), "Zebracorp")
	s.asks("D0OWNER", ownerID, "thanks")
	s.asks("C1", "UB", `write_file {"path":"kept.md","content":"narwhal: \u0031\u0033800138000"}`)
	s.asks("C1", "UB", `remember {"text":"the door opens with wombat"}`)
	s.tell("C2", "UB", "", "ocelot")
	s.tell("C1", "UB", "", standin.Mention+" hang")
	s.await(`SELECT 1 FROM bot_tasks WHERE request = 'hang' AND status = 'running'`)
	s.tell("C1", "UA", "", standin.Mention+" hang")
	s.await(`SELECT 1 FROM bot_tasks WHERE sender = 'UA' AND status = 'running'`)

	s.erases("--member", "slack:UA", "zebracorp", "13800138000", "麒麟", "quokka", "pangolin", "axolotl")
	s.await(`SELECT 1 FROM bot_tasks WHERE request = 'hang' AND status = 'running' AND epoch = 2`)
	s.await(`SELECT 1 FROM bot_tasks WHERE sender = 'UA' AND status = 'cancelled' AND cause LIKE '%erased%'`)
	s.tell("C1", "UB", "", standin.Mention+" stop")
	s.equal("on disk once the bot has gone on", s.onDisk("zebracorp", "quokka"), "[]")
	s.contains("what others said", s.asks("C1", "UB", `recall {"query":"walrus door"}`), "walrus 2", "wombat")
	note := strings.Fields(strings.SplitAfter(s.asks("C1", "UB", `recall {"query":"door","held_on":"now"}`), "[note ")[1])[0]
	for task := 1; task <= 3; task += 2 {
		s.reins("", "tasks", "show", fmt.Sprint(task))
	}
	s.asks("C1", "UA", "why")

	s.equal("the request that asked for it stays", s.onDisk("narwhal"), "[narwhal]")
	s.erases("--note", strings.TrimSuffix(note, "]"), "wombat")
	s.erases("--chat", "slack:C1", "walrus", "narwhal")
	s.contains("another chat", s.asks("C2", "UB", `recall {"query":"ocelot"}`), "UB: ocelot")
}

func TestDeletedAndEditedSlackMessagesLeaveSearchAndContext(t *testing.T) {
	s := newSite(t, copiesAll, standin.Passes)
	s.run()
	type fields = map[string]any
	change := func(channel string, event fields) { s.slack.Acked(s.slack.Say(said{Channel: channel, Extra: event})) }
	for _, channel := range []string{"C1", "DA"} {
		deleted, parent, edited := s.tell(channel, "UA", "", "key alpha"), s.tell(channel, "UA", "", "key bravo"), s.tell(channel, "UA", "", "key charlie")
		s.contains("before", s.asks(channel, "UA", `recall {"query":"key"}`), "alpha", "bravo", "charlie")
		change(channel, fields{"subtype": "message_deleted", "deleted_ts": deleted.TS})
		change(channel, fields{"subtype": "message_changed", "message": fields{"subtype": "tombstone", "ts": parent.TS, "user": "USLACKBOT", "text": "Deleted."}})
		change(channel, fields{"subtype": "message_changed", "message": fields{"ts": edited.TS, "user": "UA", "text": "key delta"}})
		change(channel, fields{"subtype": "message_changed", "previous_message": fields{"text": "key delta"},
			"message": fields{"ts": edited.TS, "user": "UA", "text": "key delta", "attachments": []fields{{"text": "an unfurled page"}}}})
		s.slack.Acked(s.slack.Redeliver(deleted))

		s.contains("afterwards", s.asks(channel, "UA", `recall {"query":"key"}`), "key delta")
		asks := s.model.Asks(standin.WorkerName, 1)
		s.lacks("the prompt and the result", asks[len(asks)-1].Body, "alpha", "bravo", "unfurled", "UA: key charlie")
	}
}
