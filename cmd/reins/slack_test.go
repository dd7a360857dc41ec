package main

import (
	"fmt"
	"strings"
	"testing"

	"reins/internal/standin"
)

func TestOneMentionGetsOneReplyHoweverOftenItArrives(t *testing.T) {
	release := make(chan struct{})
	s := newSite(t, func(a ask) say { return a.After(release, echoes(a)) }, standin.Passes)
	bot := s.run()
	first := s.mention("hello") // acknowledged while the model has not answered
	s.slack.Acked(s.slack.Redeliver(first))
	close(release)
	s.wantPosts("re: hello")

	bot.kill()
	s.run()
	s.slack.Acked(s.slack.Redeliver(first))
	s.wantPosts("re: hello")
	s.mention("hello")
	s.wantPosts("re: hello", "re: hello")
}

func TestWhatCannotBeStoredIsNotAcknowledged(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.write(standin.Break("INSERT ON bot_tasks"))
	bot := s.run()
	lost := s.slack.Say(said{Channel: "C1", User: "UA", Text: standin.Mention + " hello"})
	bot.log.Await("not acknowledging")
	s.slack.Acked(s.slack.Say(said{Channel: "C1", User: "UB", Extra: map[string]any{"subtype": "channel_join"}})) // acknowledgements keep their order
	s.equal("acknowledged", s.slack.IsAcked(lost), false)
	s.write(standin.Mend)
	s.slack.Acked(s.slack.Redeliver(lost))
	s.wantPosts("re: hello")
}

func TestASlowTaskHoldsUpOnlyItsOwnLane(t *testing.T) {
	release := make(chan struct{})
	s := newSite(t, func(a ask) say {
		if request(a) == "a long survey" {
			return a.After(release, echoes(a))
		}
		return echoes(a)
	}, standin.Passes)
	s.run()
	slow := s.mention("a long survey")
	s.tell("C1", "UA", slow.TS, standin.Mention+" and then this")
	quick := s.tell("C1", "UB", "", standin.Mention+" quick")
	s.slack.Posts(1)
	s.tell("C1", "UB", slow.TS, standin.Mention+" me too")
	s.slack.Posts(2)
	s.tell("D0OWNER", ownerID, "", "private")
	s.slack.Posts(3)
	close(release)

	var got []string
	for _, post := range s.settled() {
		got = append(got, fmt.Sprint(post.Channel, "/", post.Thread, " ", post.Text))
	}
	s.equal("the posts", strings.Join(got, "\n"), strings.Join([]string{
		"C1/" + quick.TS + " re: quick",
		"C1/" + slow.TS + " <@UB> re: me too",
		"D0OWNER/ re: private",
		"C1/" + slow.TS + " <@UA> re: a long survey",
		"C1/" + slow.TS + " <@UA> re: and then this",
	}, "\n"))
	for _, a := range s.model.Asks(standin.WorkerName, 5) {
		if request(a) == "quick" || request(a) == "private" {
			s.lacks("another's prompt", a.Body, "a long survey")
		}
	}
}

func TestSixtyFourTasksRunAtOnce(t *testing.T) {
	release := make(chan struct{})
	s := newSite(t, func(a ask) say { return a.After(release, echoes(a)) }, standin.Passes)
	s.run()
	for i := range 70 {
		s.tell(fmt.Sprint("C", i), fmt.Sprint("U", i), "", standin.Mention+" hello")
	}
	s.model.Asks(standin.WorkerName, 64)
	queued, _ := s.reins("", "tasks", "list", "--status", "queued")
	s.equal("queued tasks", strings.Count(queued, "\n"), 6)
	close(release)
	s.equal("posts", len(s.settled()), 70)
}

func TestTheAskerFollowsUpWithoutAMention(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.run()
	s.tell("C1", "UB", "", "the venue is <https://venue.example/a?x=1&amp;y=2|here>")
	thread := s.mention("one").TS
	s.wantPosts("re: one")
	s.tell("C1", "UB", thread, "a bystander's remark")
	s.tell("C1", "UA", thread, "two")
	s.wantPosts("re: one", "re: two")
	s.tell("C1", "UA", thread, "<@UB> what do you think?")
	s.tell("C1", "UA", thread, "still talking to them")
	s.tell("C1", "UA", "", "back in the channel")
	s.tell("C1", "UA", thread, "three, "+standin.Mention)
	s.wantPosts("re: one", "re: two", "re: three, @reins")

	s.contains("the follow-up's prompt", s.model.Asks(standin.WorkerName, 2)[1].Body,
		"UB: the venue is here (https://venue.example/a?x=1", "re: one", "UB: a bystander's remark")
}

func TestOnlyPeopleInServedPlacesAreHeard(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.configure(`allowed_groups = ["C1"]`)
	s.slack.SetUser("UGUEST", map[string]any{"is_restricted": true})
	s.slack.SetUser("USINGLE", map[string]any{"is_ultra_restricted": true})
	s.slack.SetUser("UOUTSIDER", map[string]any{"team_id": "T0OTHER"})
	s.run()
	for _, ignored := range []said{
		{Channel: "C2", User: "UA", Text: standin.Mention + " unserved"},
		{Channel: "C1", User: "UC", Text: standin.Mention + " from a bot", Extra: map[string]any{"bot_id": "B0OTHER"}},
		{Channel: "C1", User: "UA", Extra: map[string]any{"subtype": "message_changed", "message": map[string]any{"text": standin.Mention}}},
		{Channel: "C1", User: "UA", Extra: map[string]any{"type": "an_event_of_the_future"}},
		{Channel: "DGUEST", User: "UGUEST", Text: "hello"},
		{Channel: "DSINGLE", User: "USINGLE", Text: "hello"},
		{Channel: "DOUTSIDER", User: "UOUTSIDER", Text: standin.Mention + " hello"},
	} {
		s.slack.Acked(s.slack.Say(ignored))
	}
	s.await(`SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM messages)`)
	s.tell("DA", "UA", "", "a member's DM")
	s.wantPosts("re: a member's DM")
	s.slack.Acked(s.slack.Say(said{Channel: "C1", User: "UA", Text: standin.Mention + " see",
		Extra: map[string]any{"subtype": "file_share", "attachments": []any{map[string]any{"text": "a forwarded line"}},
			"files": []any{map[string]any{"name": "plan.png"}}}}))
	s.wantPosts("re: a member's DM", "re: [forwarded: file “plan.png”, which reins cannot open]")
	s.contains("the group's prompt", s.model.Asks(standin.WorkerName, 2)[1].Body, "[forwarded: a forwarded line]")
	s.lacks("the group's prompt", s.model.Asks(standin.WorkerName, 2)[1].Body, "a member's DM")
}

func TestModelTextPingsNobodyAndUnfurlsNothing(t *testing.T) {
	s := newSite(t, standin.Always("**Hey** <!channel> <@U9> https://docs.example/a"), standin.Passes)
	s.run()
	s.mention("repeat <https://docs.example/a>")
	post := s.settled()[0]
	s.contains("the post", post.Text, "*Hey* &lt;!channel&gt; &lt;@U9&gt; ", "https://docs.example/a")
	s.equal("unfurling and linking", []string{post.Form.Get("unfurl_links"), post.Form.Get("unfurl_media"), post.Form.Get("link_names")},
		[]string{"false", "false", ""})
}

func TestALongAnswerComesShortFirstAndThenWhole(t *testing.T) {
	s := newSite(t, standin.Always(strings.Repeat(strings.Repeat("字", 500)+"\n\n", 20)), standin.Passes)
	s.run()
	asked := s.mention("写长一点")
	s.contains("the first post", s.slack.Posts(1)[0].Text, "展开")
	s.tell("C1", "UB", asked.TS, standin.Mention+" 展开")
	posts, characters := s.settled(), 0
	for _, post := range posts {
		characters += strings.Count(post.Text, "字")
	}
	s.equal("posts and characters", []int{len(posts), characters}, []int{4, 10_000})
	s.equal("calls of the worker", len(s.model.Asks(standin.WorkerName, 0)), 1)
}

func TestARefusedTokenStopsTheBotAndNamesTheKey(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	for method, key := range map[string]string{"auth.test": "slack.bot_token", "apps.connections.open": "slack.app_token"} {
		s.slack.BreakMethod(method, standin.Fault{Error: "invalid_auth"})
		bot := s.run()
		if bot.wait() == nil {
			t.Error("the bot exited with success")
		}
		s.contains("the error", bot.log.String(), "invalid_auth", key)
	}
}

func TestTheBotWaitsForSlackToComeUp(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.slack.BreakMethod("auth.test", standin.Fault{Status: 503})
	s.run()
	s.slack.Calls("auth.test", 1)
	s.slack.Break(nil)
	s.mention("hello")
	s.wantPosts("re: hello")
}

func TestAnAfterthoughtIsAnsweredInItsTurn(t *testing.T) {
	release := make(chan struct{})
	s := newSite(t, func(a ask) say { return a.After(release, echoes(a)) }, standin.Passes)
	s.run()
	s.tell("C1", "UA", s.mention("how far?").TS, "in metric please")
	close(release)
	s.wantPosts("re: how far?", "re: in metric please")
}

func TestEditingInAForgottenMentionAsksOnce(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.run()
	original := s.tell("C1", "UA", "", "how far?")
	for _, text := range []string{" how far?", " how far is it?"} {
		s.slack.Acked(s.slack.Say(said{Channel: "C1", User: "UA", Text: standin.Mention + text, Extra: map[string]any{"type": "app_mention", "ts": original.TS}}))
	}
	s.wantPosts("re: how far?")
}
