package slack

import (
	"testing"

	"reins/bot"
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
