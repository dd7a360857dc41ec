package slack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slack-go/slack"

	"reins/bot"
	"reins/internal/chat"
	"reins/internal/standin"
)

// shelf is a Host that only keeps state.
type shelf struct {
	bot.Host
	state bot.State
}

func (s shelf) Commit(_ context.Context, batch bot.Batch) error {
	maps.Copy(s.state, batch.State)
	maps.DeleteFunc(s.state, func(_ string, value []byte) bool { return value == nil })
	return nil
}

func (s shelf) Load(context.Context, string) (bot.State, error) { return maps.Clone(s.state), nil }

func open(t *testing.T, url string, state bot.State) *Channel {
	return New(Settings{BotToken: "xoxb-test", APIURL: url}, shelf{state: state}, http.DefaultTransport, standin.Log(t))
}

func slowWork(status string) []bot.Work {
	return []bot.Work{{Chat: "slack:C1", Thread: "1.1", Key: "1.2", Since: time.Now().Add(-time.Hour), Status: status}}
}

func anyTime(chat.ID) bool { return true }

func TestAStatusMessageWaitsForATurn(t *testing.T) {
	workspace := standin.StartSlack(t)
	c := open(t, workspace.URL, bot.State{})
	c.Indicate(t.Context(), slowWork("early"), func(chat.ID) bool { return false })
	c.Indicate(t.Context(), slowWork("in turn"), anyTime)
	if posts := workspace.Posts(1); len(posts) != 1 || posts[0].Text != "in turn" {
		t.Errorf("posts %v", posts)
	}
}

func TestOnlyTheNewestNamesAreKeptButNoSharedChannelIsForgotten(t *testing.T) {
	n := &open(t, "", nil).names
	n.noteShared("CSHARED")
	for i := range 3 * mostNames {
		n.put(fmt.Sprint("U", i), entry{name: "a"})
	}
	newest := fmt.Sprint("U", 3*mostNames-1)
	if len(n.known) > mostNames || n.get("U0").name != "" || n.get(newest).name != "a" || !n.get("CSHARED").shared {
		t.Errorf("%d names; the oldest is %v, the newest %v, and the channel %v", len(n.known), n.get("U0"), n.get(newest), n.get("CSHARED"))
	}
}

func TestOneStatusMessageIsEditedAndThenRemovedAfterARestart(t *testing.T) {
	workspace, state := standin.StartSlack(t), bot.State{}
	c := open(t, workspace.URL, state)
	for _, status := range []string{"one", "one", "two", "too soon"} {
		c.Indicate(t.Context(), slowWork(status), anyTime)
	}
	if open(t, workspace.URL, state).Indicate(t.Context(), nil, anyTime) || len(state) > 0 {
		t.Errorf("a sign is left: %s", state)
	}
	posts := workspace.Posts(1)
	want := []string{"reactions.add 1.2", "chat.update " + posts[0].TS + " two", "chat.delete " + posts[0].TS, "reactions.remove 1.2"}
	if got := workspace.Changes(0); len(posts) != 1 || posts[0].Thread != "1.1" || !slices.Equal(got, want) {
		t.Errorf("posts %v, and changes %q; want %q", posts, got, want)
	}
}

func TestAStatusMessageInDoubtIsNotRepeatedAndIsFoundToBeRemoved(t *testing.T) {
	workspace := standin.StartSlack(t)
	workspace.BreakMethod("chat.postMessage", standin.Fault{Status: 500, Lands: true})
	c := open(t, workspace.URL, bot.State{})
	c.Indicate(t.Context(), slowWork("one"), anyTime)
	c.Indicate(t.Context(), slowWork("two"), anyTime)
	c.Indicate(t.Context(), nil, anyTime)
	if posts := workspace.Posts(1); len(posts) != 1 || !slices.Contains(workspace.Changes(0), "chat.delete "+posts[0].TS) {
		t.Errorf("posts %v, and changes %q", posts, workspace.Changes(0))
	}
}

func TestAnOptionalCallStopsAtItsLimitAndNoOtherDoes(t *testing.T) {
	for _, each := range []struct {
		answer error
		want   int
	}{
		{nil, 3}, {errors.New("a broken connection"), 3},
		{slack.SlackErrorResponse{Err: "unknown_method"}, 1}, {&slack.RateLimitedError{RetryAfter: time.Hour}, 1},
	} {
		answer, want := each.answer, each.want
		c, calls := open(t, "", bot.State{}), map[string]int{}
		for _, name := range append(slices.Repeat([]string{"a"}, 5), "b") {
			_ = c.try(t.Context(), method{name, 3}, func(context.Context) error { calls[name]++; return answer })
		}
		if calls["a"] != want || calls["b"] != 1 {
			t.Errorf("after %v: calls %v; want %d and 1", answer, calls, want)
		}
	}
}

func TestOnlyAnInertTableGoesAsMarkdown(t *testing.T) {
	const table = "| a | b |\n|:--|--:|\n| 1 | 2 |\n\n"
	for _, text := range []string{table, "a|b\n-|-\n1|2", table + "R&D, [the source](https://a.test/x?y=1)"} {
		if !needsMarkdown(text) {
			t.Errorf("%q does not go as Markdown", text)
		}
	}
	for _, text := range []string{
		"a | b", "a | b\n\n---\n", table + "<!channel>", table + "@here", table + "&lt;!here&gt;", table + "&#64;here", table + `\<`,
		table + "![x](https://a.test/x)", table + "[x](!channel)", table + "[bank.test](https://a.test)", table + "[x]\n\n[x]: https://a.test",
		table + strings.Repeat("字", longestMarkdown),
	} {
		if needsMarkdown(text) {
			t.Errorf("%.60q goes as Markdown", text)
		}
	}
}

// No item is opened here, so nothing is called.
func TestOnlyAFileOnSlacksFileHostCanBeOpened(t *testing.T) {
	c := open(t, "https://slack.com/api/", nil)
	for address, want := range map[string]bool{
		"https://files.slack.com/a": true, "http://files.slack.com/a": false, "https://files.slack.com.other.test/a": false,
		"https://files.slack.com@other.test/a": false, "https://slack.com/api/auth.revoke": false, "": false,
	} {
		if got := c.itemOf(&slack.File{URLPrivateDownload: address}).Open != nil; got != want {
			t.Errorf("%q can be opened: %v", address, got)
		}
	}
	if c.itemOf(&slack.File{URLPrivateDownload: "https://files.slack.com/a", IsExternal: true}).Open != nil {
		t.Error("an external file can be opened")
	}
}
