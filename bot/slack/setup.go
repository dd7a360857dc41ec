package slack

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"reins/bot"
	"reins/configs"
	"reins/internal/chat"
	"reins/internal/literal"
	"reins/tasks"
)

// CreationLink opens Slack's page for a new app, with the manifest filled in.
func CreationLink() string {
	var manifest bytes.Buffer
	_ = json.Compact(&manifest, []byte(configs.SlackManifest)) // a test reads it
	return "https://api.slack.com/apps?new_app=1&manifest_json=" + strings.ReplaceAll(url.QueryEscape(manifest.String()), "+", "%20")
}

// checkScopes goes by the header of any reply. Without a history scope nothing fails: events just do not come.
func (c *Channel) checkScopes(ctx context.Context, granted string) {
	c.tellOfScopes(ctx, missingScopes(granted))
}

func missingScopes(granted string) []string {
	var manifest struct {
		OAuth struct {
			Scopes struct{ Bot []string }
		} `json:"oauth_config"`
	}
	if granted == "" || json.Unmarshal([]byte(configs.SlackManifest), &manifest) != nil {
		return nil
	}
	return slices.DeleteFunc(manifest.OAuth.Scopes.Bot, func(scope string) bool { return slices.Contains(scopesIn(granted), scope) })
}

func scopesIn(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

// noteScope goes by the scope that Slack says is needed.
func (c *Channel) noteScope(ctx context.Context, err error) {
	if refusal, _ := errors.AsType[slack.SlackErrorResponse](err); refusal.Err == "missing_scope" {
		c.tellOfScopes(ctx, scopesIn(refusal.Needed))
	}
}

func (c *Channel) tellOfScopes(ctx context.Context, scopes []string) {
	c.tellOnce(ctx, scopes, func(p *configs.Phrases) string {
		return fmt.Sprintf(p.Slack.MissingScope, literal.Span(strings.Join(scopes, ", ")))
	})
}

// noteRefusal names the fix for a send that the app's set-up has failed.
func (c *Channel) noteRefusal(ctx context.Context, address string, err error) {
	c.noteScope(ctx, err)
	// A private channel is "not found" to those outside it.
	if code := codeOf(err); (code == "not_in_channel" || code == "channel_not_found") && strings.IndexAny(address, "CG") == 0 {
		c.tellOnce(ctx, []string{"invitation/" + address}, func(p *configs.Phrases) string {
			return fmt.Sprintf(p.Slack.NotInvited, c.names.label(address), cmp.Or(c.identity().User, "reins"))
		})
		_ = c.host.Commit(ctx, bot.Batch{Explained: []error{err}}) // at worst the owner hears of it twice
	}
}

// tellOnce logs a notice once in each run, and sends it to the owner unless they have heard of all its matters.
func (c *Channel) tellOnce(ctx context.Context, matters []string, notice tasks.Notice) {
	c.telling.Lock()
	defer c.telling.Unlock()
	if !slices.ContainsFunc(matters, func(matter string) bool { return !c.told[matter] }) {
		return
	}
	c.log.Warn(notice(configs.PhrasesIn(chat.English)))
	told, err := c.host.Load(ctx, "told/")
	news := bot.State{}
	for _, matter := range matters {
		if told["told/"+matter] == nil {
			news["told/"+matter] = []byte{1}
		}
	}
	if err == nil && len(news) > 0 {
		err = c.host.Commit(ctx, bot.Batch{State: news, Notices: []tasks.Notice{notice}})
	}
	for _, matter := range matters {
		c.told[matter] = err == nil
	}
}
