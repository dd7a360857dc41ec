package configs

import (
	"slices"
	"testing"
)

// pager is a channel's settings.
type pager struct{ token string }

func (p pager) Configured() bool { return p.token != "" }

func readPager(t ChannelTable) ChannelSettings {
	p := pager{t.Secret("bot_token")}
	t.Secret("app_token")
	t.Text("owner")
	t.List("allowed_groups")
	t.BaseURL("api_url", "https://pager.example")
	if t.MustBeComplete() && !p.Configured() {
		t.Refuse("bot_token", "is missing")
	}
	return p
}

func TestAChannelsSecretsAndAddressesAreKnownFromItsReadingThem(t *testing.T) {
	routeOf := func(text string) Route { return mustLoadText(t, text, nil, 0).Routes()[0] }
	unused, one, other := routeOf(""), routeOf("pager.bot_token = 'one'"), routeOf("pager.bot_token = 'other'")
	wantSame(t, unused, Route{"pager", "https://pager.example", ""})
	wantSame(t, one.Secret != "" && one.Secret != other.Secret, true)

	s := mustLoadText(t, "pager = {bot_token = 'one', owner = 'me', api_url = 'https://me:two@a.example/'}", nil, NeedChannels)
	wantSame(t, slices.DeleteFunc(s.Secrets(), func(secret string) bool { return secret == "" }), []string{"one", "two"})
	wantSame(t, s.Routes()[0].Address, "https://me:two@a.example")
}
