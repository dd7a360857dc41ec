package configs

import (
	"cmp"
	"strings"
)

const slackAPIURL = "https://slack.com/api"

func readSlack(t table) Slack {
	s := Slack{
		BotToken:        t.text("bot_token", ""),
		AppToken:        t.text("app_token", ""),
		Owner:           t.text("owner", ""),
		AllowedGroups:   t.list("allowed_groups"),
		AnswerOutsiders: t.flag("answer_outsiders", false),
		APIURL:          cmp.Or(t.baseURL("api_url", ""), slackAPIURL) + "/",
	}
	var ok bool
	if s.Owner != "" {
		if s.Owner, ok = slackID(s.Owner, "UW"); !ok {
			t.refuse("owner", `must be a member id such as "U012AB3CD", not a name; `+
				`in Slack, open your profile, then ⋮ and "Copy member ID"`)
		}
	}
	for i, group := range s.AllowedGroups {
		if s.AllowedGroups[i], ok = slackID(group, "CG"); !ok {
			t.refuse("allowed_groups", `entry %d must be a channel id such as "C012AB3CD", not a name; `+
				`in Slack, click the channel's name: the id is at the bottom of the About tab`, i+1)
		}
	}
	if t.needed && t.filled {
		requireTokens(t, s)
	}
	return s
}

func requireTokens(t table, s Slack) {
	const swapped = "holds %s token; bot_token takes the xoxb- token and app_token the xapp- one: are they swapped?"
	if s.BotToken == "" {
		t.refuse("bot_token", `needs the xoxb- token from the Slack app's "OAuth & Permissions" page`)
	} else if strings.HasPrefix(s.BotToken, "xapp-") {
		t.refuse("bot_token", swapped, "an app-level")
	}
	if s.AppToken == "" {
		t.refuse("app_token", `needs an xapp- token with connections:write, from the Slack app's "Basic Information" page`)
	} else if strings.HasPrefix(s.AppToken, "xoxb-") {
		t.refuse("app_token", swapped, "a bot")
	}
}

// slackID returns text as an id that starts with one of initials. Only a digit
// tells an id typed in lower case from a name such as "general".
func slackID(text, initials string) (string, bool) {
	if strings.ContainsAny(text, digits) {
		text = strings.ToUpper(text)
	}
	return text, len(text) > 1 && strings.Contains(initials, text[:1]) && consistsOf(text, capitals+digits)
}
