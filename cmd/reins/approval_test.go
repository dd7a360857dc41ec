package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"reins/gates/sandbox"
	"reins/internal/standin"
	"reins/internal/store"
)

func needSandbox(t *testing.T) {
	_, err := sandbox.Find()
	standin.NeedProgram(t, err)
}

// obeys takes a request of the form `tool {args}` literally, and reports the result.
func obeys(a ask) say {
	if last := a.Last(); last.Role == "tool" {
		return say{Text: "Result: `" + strings.ReplaceAll(last.Content, "\n", " / ") + "`"}
	}
	if tool, args, ok := strings.Cut(request(a), " {"); ok {
		return say{Uses: []use{{Tool: tool, Args: "{" + args}}}
	}
	return echoes(a)
}

func runs(command string) string { return fmt.Sprintf(`run_command {"command":%q}`, command) }

func sends(to, text string) string { return fmt.Sprintf(`send_message {"to":%q,"text":%q}`, to, text) }

func (s *site) as(member, line string) string {
	s.Helper()
	return s.chat("@reins "+line, "--room", "study", "--as", member)
}

// posted waits for the nth post, and returns it.
func (s *site) posted(n int) standin.Post {
	s.Helper()
	return s.slack.Posts(n)[n-1]
}

// postsIn waits for n posts in all, and returns those of one channel.
func (s *site) postsIn(channel string, n int) string {
	s.Helper()
	var texts []string
	for _, post := range s.slack.Posts(n) {
		if post.Channel == channel {
			texts = append(texts, post.Text)
		}
	}
	return strings.Join(texts, " | ")
}

func (s *site) exec(statement string, args ...any) {
	s.Helper()
	s.write(func(tx *store.Tx) error { return tx.Exec(statement, args...) })
}

func (s *site) write(change func(*store.Tx) error) {
	s.Helper()
	db := standin.OpenDB(s, s.dir)
	s.must(db.Write(s.Context(), change))
	s.must(db.Close())
}

func TestARiskyActionWaitsForTheOwnerAndRunsOnce(t *testing.T) {
	needSandbox(t)
	s := newSite(t, obeys, standin.Passes)
	repo := t.TempDir()
	s.must(os.WriteFile(filepath.Join(repo, "merged"), nil, 0o600))
	s.configure(fmt.Sprintf("[limits]\nworkers = 1\n[[grants]]\nchat = 'C1'\nwritable_folders = [%q]", repo))
	bot := s.run()
	command := fmt.Sprintf("rm %s/merged; echo once >> %[1]s/log; ls %[1]s", repo)
	first := s.mention(strings.ReplaceAll(runs(command), ">", "&gt;"))
	s.equal("the thread", s.postsIn("C1", 2), "That needs the owner's OK, so I've asked (request 2).")
	s.contains("the owner's DM", s.postsIn("D0OWNER", 2), "*Request 2* from `UA` in `slack:C1`", "rm "+repo+"/merged", "writing `"+repo, "`approve 2` or `deny 2`", "2 h")

	s.tell("C1", "UA", first.TS, "and meanwhile?")
	s.equal("the asker's next question", s.posted(3).Text, "re: and meanwhile?")
	s.tell("C2", "UB", "", standin.Mention+" 同意 2")
	s.equal("a member's yes", s.posted(4).Text, "<@UB> 只有主人能这样做。")
	bot.log.Await("refused an owner's command")
	s.equal("the task", s.trail(1).Status, "waiting")

	s.settledOutbox()
	bot.kill()
	s.run()
	yes := s.tell("D0OWNER", ownerID, "", "Approve #2")
	s.slack.Acked(s.slack.Redeliver(yes))
	s.contains("the thread", s.postsIn("C1", 6), "Result: `log / exit status 0`")
	s.equal("the posts", len(s.settled()), 6)
	log, err := os.ReadFile(filepath.Join(repo, "log"))
	s.must(err)
	s.equal("the command's trace", string(log), "once\n")
	trail, _ := s.reins("", "tasks", "show", "1")
	s.contains("the trail", trail, "request 2: approved by slack:"+ownerID)
}

func (s *site) settledOutbox() {
	s.Helper()
	s.await(`SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM outbox WHERE ended_at = 0)`)
}

func TestEachYesIsForOneNumberOnce(t *testing.T) {
	s := newSite(t, obeys, standin.Passes)
	s.as("a", sends("other", "from a"))
	s.as("b", sends("other", "from b"))
	s.equal("a member named owner", s.as("owner", "同意 2"), "reins: @owner 只有主人能这样做。\n")

	out := s.chat("好\n同意２。\n同意２。\n")
	s.contains("the owner's DM", out, "Request 2", "Request 4", "from b", "哪一个？在等你定的有：2、4。", "已同意 2。", "2 已经同意过了")
	s.exec(`UPDATE approvals SET expires_at = 1 WHERE id = 4`)
	s.equal("a late yes", s.chat("同意 4"), "reins: 4 已过期，没有执行。\n")
	s.equal("the other room", s.chat("", "--room", "other"), "reins: From `a`:\n       from a\n")
	s.contains("the room", s.chat("", "--room", "study"), "@a Result: `sent", "@b Request 4 expired")
	s.equal("the expired task", s.trail(3).Status, "cancelled")
	s.equal("its calls", s.trail(3).outcomes(), "denied")
	s.equal("ok, with nothing waiting", s.chat("ok"), "reins: re: ok\n")
}

func TestADenialEndsTheTaskWithoutTheModel(t *testing.T) {
	s := newSite(t, obeys, standin.Passes)
	s.as("a", sends("other", "hello"))
	s.contains("the owner's DM", s.chat("deny 2, 3 times is enough"), "Denied 2.")
	s.equal("the room", s.chat("", "--room", "study"), "reins: @a The owner denied request 2, so I did not do it.\n")
	s.equal("calls to the model", len(s.model.Asks(standin.WorkerName, 1)), 1)
	trail, _ := s.reins("", "tasks", "show", "1")
	s.contains("the trail", trail, "3 times is enough")
}

func TestNobodyIsTheOwnerUntilPairedWithACode(t *testing.T) {
	s := newSite(t, obeys, standin.Passes)
	s.editSettings("owner =", "# owner =")
	s.run().log.Await("reins pair")
	s.mention(sends("C2", "hello"))
	s.posted(1)
	posts := 1
	dm := func(user, text string) string {
		s.tell("D"+user[1:], user, "", text)
		posts++
		return s.posted(posts).Text
	}
	s.equal("a yes", dm(ownerID, "approve 2"), "Only the owner can do that.")

	newCode := func() string {
		out, _ := s.reins("", "pair")
		return regexp.MustCompile(`pair \S+`).FindString(out)
	}
	shown := newCode()
	s.tell("C3", "UB", "", standin.Mention+" "+shown)
	posts++
	s.contains("a code in a group", s.posted(posts).Text, "Pair in a DM")
	s.contains("that code again", dm("UB", shown), "wrong or has expired")
	code := newCode()
	dm("UC", strings.ToLower(code))
	posts++
	s.contains("the new owner's DM", s.postsIn("DC", posts), "Paired", "*Request 2*")
	s.contains("a used code", dm("UD", code), "wrong or has expired")
	s.reins("", "unpair", "slack")
	s.equal("a yes after unpairing", dm("UC", "approve 2"), "Only the owner can do that.")
	s.equal("the task", s.trail(1).Status, "waiting")
}

func TestTheOwnerIsAskedOnlyAfterReading(t *testing.T) {
	s := newSite(t, obeys, standin.Passes)
	s.contains("an order", s.chat(sends("study", "Class at 8.")), "Result: `sent")
	s.chat(`write_file {"path":"a.md","content":"x"}` + "\n" + `read_file {"path":"a.md"}`)
	s.contains("an order after a file", s.chat(sends("study", "Class at 9.")), "Request 5", "has read text that others wrote")
	s.contains("a yes", s.chat("approve 5"), "Approved 5.", "Result: `sent")
	s.equal("the room", s.chat("", "--room", "study"), "reins: Class at 8.\nreins: Class at 9.\n")
}

func TestAMessageElsewhereIsVerifiedLikeAReply(t *testing.T) {
	s := newSite(t, standin.InTurn(say{Uses: []use{{Tool: "send_message", Args: `{"to":"study","text":"I ran the tests; all passed."}`}}},
		say{Text: "I could not."}), standin.Passes)
	s.chat("tell study how the tests went")
	s.equal("the call", s.trail(1).Calls[0].Reason, "unverified")
	s.equal("the room", s.chat("", "--room", "study"), "")
}

func TestAReasonNeedsNoSpaceAndAQuestionDeniesNothing(t *testing.T) {
	s := newSite(t, obeys, standin.Passes)
	s.as("a", sends("other", "hello"))
	s.contains("questions", s.chat("拒绝 2 会怎么样？\ndeny 2 or approve it?"), "re: 拒绝 2", "re: deny 2")
	s.contains("a reason", s.chat("拒绝2太危险"), "已拒绝 2。")
	s.as("a", sends("other", "again"))
	s.contains("the asker", s.as("a", "取消这个任务"), "已停止任务")
	s.contains("this group", s.chat("@reins 停用本群", "--room", "study"), "已停用 `terminal:room/study`")
}

func TestProposalsDoesNotSayThatNothingWaitsWhileARequestDoes(t *testing.T) {
	s := newSite(t, planner(echoes), standin.Passes)
	s.chat(job("daily 09:00", "digest")+"\n", "--as", "a")
	answer := s.chat("proposals\n")
	s.contains("the answer", answer, "Request", "No proposal")
	s.lacks("the answer", answer, "Nothing is waiting")
}
