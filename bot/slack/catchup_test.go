package slack

import (
	"context"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"

	"reins/bot"
	"reins/internal/chat"
	"reins/internal/standin"
)

func TestABusyChannelIsCaughtUpOnFromItsNewestMessages(t *testing.T) {
	workspace, since := standin.StartSlack(t), ""
	for range 2 * mostRead {
		since = workspace.Say(standin.Said{Channel: "C1", User: "UA", Text: "talk", Missed: true}).TS
	}
	asked := workspace.Say(standin.Said{Channel: "C1", User: "UA", Text: standin.Mention + " hello", Missed: true})
	missed, err := open(t, workspace.URL, bot.State{}).missedIn(t.Context(), "C1", since)
	if err != nil || len(missed) != 1 || missed[0].ts != asked.TS {
		t.Errorf("missed %v, with error %v; want the mention", missed, err)
	}
}

func TestAMissingScopeIsNoReasonToCatchUpAgain(t *testing.T) {
	for code, wantRetry := range map[string]bool{"missing_scope": false, "internal_error": true} {
		workspace := standin.StartSlack(t)
		workspace.BreakMethod("users.info", standin.Fault{Error: code, Needed: "users:read"})
		l := newListener(open(t, workspace.URL, bot.State{}), nil)
		var vetting sync.WaitGroup
		vetting.Go(func() { l.vet(t.Context(), <-l.toVet) })
		err := l.replay(t.Context(), []post{{channel: "DA", user: "UA", ts: "1.1", text: "hello", direct: true}})
		if vetting.Wait(); (err != nil) != wantRetry {
			t.Errorf("after %s: %v", code, err)
		}
	}
}

// busySlack asks every caller to come back in an hour.
type busySlack struct{}

func (busySlack) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3600"}}, Body: http.NoBody}, nil
}

func (tray) Asked(context.Context, chat.ID, string) (bool, error) { return false, nil }

func TestAReplayedThreadIsReadPatientlyUntilALiveMessageWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newListener(New(Settings{APIURL: "http://slack.test/"}, tray{}, busySlack{}, standin.Log(t)), nil)
		m := chat.Message{Chat: "slack:C1", Thread: "1.1", Key: "1.2", Audience: chat.ToBot}
		l.afterItsThread(t.Context(), arrival{message: m, stored: make(chan error, 1)})
		if time.Sleep(time.Minute); len(l.toStore) > 0 {
			t.Fatal("the reading was given up while nobody waited")
		}
		began := time.Now()
		m.Key = "1.3"
		l.afterItsThread(t.Context(), arrival{message: m})
		select {
		case replayed := <-l.toStore:
			if live := <-l.toStore; time.Since(began) != threadTime || len(replayed.message.Items) != 1 || live.message.Key != "1.3" {
				t.Errorf("after %s came %v and %v", time.Since(began), replayed.message, live.message)
			}
		case <-time.After(time.Minute):
			t.Error("the live message still waits")
		}
	})
}

func TestDeletingAFileIsAnEdit(t *testing.T) {
	with := func(file slack.File) *slack.Msg { return &slack.Msg{Text: "see", Files: []slack.File{file}} }
	p, isPost := changeOf(&slackevents.MessageEvent{PreviousMessage: with(slack.File{Name: "a.txt"}), Message: with(slack.File{Mode: "tombstone"})})
	if !isPost || p.change != chat.Edited || len(p.files) > 0 {
		t.Errorf("got %+v, %v", p, isPost)
	}
}
