package configs

import (
	"cmp"
	"fmt"
	"slices"

	"reins/internal/chat"
)

// ChannelKind is how one channel is set up. Its table has its name.
type ChannelKind struct {
	Name string
	Read func(ChannelTable) ChannelSettings
	Form Form
}

// ChannelSettings is a channel's table, as a type of that channel's own. It may also be Owned.
type ChannelSettings interface {
	// Configured reports whether the channel is to be served.
	Configured() bool
}

// Owned is a channel's settings with the key "owner".
type Owned interface {
	// OwnerID is that account's id, which is also its DM's address. It is empty if the owner pairs by code.
	OwnerID() string
}

// Form is what `reins init` says and asks for a channel. Any part may be left out.
type Form struct {
	About   chat.Words        // beside its name in the list
	Steps   func() chat.Words // how to come by the answers, for one who has none yet
	Caution chat.Words        // said before the questions
	Risk    chat.Words        // a line that the owner must accept, and a line of advice
	// Fields are the keys that it needs. With none, it needs `enabled = true`.
	Fields     []Field
	AddressKey string     // the key that --channel-url sets
	AskOwner   chat.Words // the question for the key "owner"
	OwnerNote  chat.Words // said in its place
}

// Field is a key that is asked for. It also gives a flag: "bot_id" of "wecom" is --wecom-bot-id.
type Field struct {
	Key      string
	Question chat.Words
	Help     string // of the flag
}

// Channel is a kind of channel, as the settings have it.
type Channel struct {
	ChannelKind
	Settings ChannelSettings

	texts              map[string]string
	secretKeys         []string
	secrets, addresses []string
}

// Owner is the id of the account that the settings name, if they do.
func (c Channel) Owner() string {
	if owned, ok := c.Settings.(Owned); ok {
		return owned.OwnerID()
	}
	return ""
}

// Text is the value of a key that was read with Text or Secret.
func (c Channel) Text(key string) (text string, isSecret bool) {
	return c.texts[key], slices.Contains(c.secretKeys, key)
}

// routes counts a login as a secret, though the settings do not hold it.
func (c Channel) routes() (routes []Route) {
	secret := ""
	if c.Settings.Configured() {
		secret = fmt.Sprintf("%s %q", c.Name, c.secrets)
	}
	for _, address := range c.addresses {
		routes = append(routes, Route{c.Name, address, secret})
	}
	return routes
}

// Channels has every kind, configured or not, in the order of the Source.
type Channels []Channel

// Configured leaves out those that are not to be served.
func (all Channels) Configured() Channels {
	return slices.DeleteFunc(slices.Clone(all), func(c Channel) bool { return !c.Settings.Configured() })
}

// Names lists them.
func (all Channels) Names() (names []string) {
	for _, c := range all {
		names = append(names, c.Name)
	}
	return names
}

// Named finds one.
func (all Channels) Named(name string) (Channel, bool) {
	if i := slices.Index(all.Names(), name); i >= 0 {
		return all[i], true
	}
	return Channel{}, false
}

func readChannels(r *reader, kinds []ChannelKind, needed bool) (all Channels) {
	for _, kind := range kinds {
		c := Channel{ChannelKind: kind, texts: map[string]string{}}
		c.Settings = kind.Read(ChannelTable{r.table(kind.Name, needed), &c})
		all = append(all, c)
	}
	return all
}

// ChannelTable reads a channel's keys, of which it must be asked for all: any other is refused. It
// keeps each secret to be masked, and each address, so that the owner is told of a change that moves one.
type ChannelTable struct {
	t  table
	of *Channel
}

// Text reads a text that anyone may see.
func (c ChannelTable) Text(key string) string {
	c.of.texts[key] = c.t.text(key, "")
	return c.of.texts[key]
}

// Secret reads a text that nothing may show.
func (c ChannelTable) Secret(key string) string {
	secret := c.Text(key)
	c.of.secretKeys, c.of.secrets = append(c.of.secretKeys, key), append(c.of.secrets, secret)
	return secret
}

// List reads a list of texts.
func (c ChannelTable) List(key string) []string { return c.t.list(key) }

// Flag reads true or, by default, false.
func (c ChannelTable) Flag(key string) bool { return c.t.flag(key, false) }

// Count reads a number from 1 up.
func (c ChannelTable) Count(key string, fallback int64) int { return c.t.count(key, fallback) }

// BaseURL reads an HTTP address to which paths can be added. It has no trailing slash.
func (c ChannelTable) BaseURL(key, fallback string) string {
	return c.keep(cmp.Or(c.t.baseURL(key, ""), fallback))
}

// Address reads a whole address with one of the schemes.
func (c ChannelTable) Address(key, fallback string, schemes ...string) string {
	return c.keep(c.t.address(key, fallback, schemes...))
}

func (c ChannelTable) keep(address string) string {
	c.of.addresses = append(c.of.addresses, address)
	return address
}

// MustBeComplete reports whether the table has a key, and the command is going to connect.
func (c ChannelTable) MustBeComplete() bool { return c.t.needed && c.t.filled }

// Refuse stops the settings from loading. It must not repeat a value, since a secret can be pasted under any key.
func (c ChannelTable) Refuse(key, format string, args ...any) { c.t.refuse(key, format, args...) }
