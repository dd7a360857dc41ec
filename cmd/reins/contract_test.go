package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
)

// person is an account on a platform under test.
type person string

const (
	theOwner person = "owner"
	aMember  person = "member"
)

// place is a chat on a platform under test.
type place string

const (
	theGroup place = "group"
	ownersDM place = "the owner's DM"
)

// delivery is a message by the bot that a platform has accepted.
type delivery struct {
	place place
	text  string
}

// platform drives one channel's stand-in. The suite runs the channel's real
// client against it, in the built binary; see testContract.
type platform interface {
	// settings is the channel's table in reins.toml.
	settings() string
	// logIn does what a person does after the first start: it scans, pairs the
	// owner and enables the group. It returns once that is done.
	logIn(*site)
	// hasGroups is false if the bot has only the owner's DM.
	hasGroups() bool

	// say sends a message, and returns how to send the same one again. In the
	// group it mentions the bot. If the bot is not connected, it gets it once it is.
	say(from person, in place, text string) (replay func())
	// delivered waits for at least n of the bot's messages, and returns all so far.
	delivered(n int) []delivery

	// throttle refuses the next send as too fast, with as short a wait as it can ask for.
	throttle()
	// logOut ends the session or the connection, and lets no new one begin
	// until restore is called, which also does what a person then has to do.
	logOut(*site) (restore func())
}

// testContract is what every channel must do.
func testContract(t *testing.T, channel string, start func(*testing.T) platform) {
	t.Parallel()
	for name, play := range map[string]func(*contract){
		"a mention is answered":    (*contract).mentionIsAnswered,
		"the owner approves by DM": (*contract).ownerApproves,
		"a replay after a restart": (*contract).replayAfterRestart,
		"logout":                   (*contract).logout,
		"throttling":               (*contract).throttling,
	} {
		t.Run(name, func(t *testing.T) {
			c := &contract{site: newSite(t, echoesOrWrites, standin.Passes), platform: start(t), channel: channel, asker: theOwner, asksIn: ownersDM}
			if c.hasGroups() {
				c.asker, c.asksIn = aMember, theGroup
			}
			c.begin()
			play(c)
		})
	}
}

type contract struct {
	*site
	platform
	channel string
	asker   person
	asksIn  place
	bot     *process
	webhook *standin.Webhook
}

func echoesOrWrites(a ask) say {
	switch {
	case a.Last().Role == "tool":
		return say{Text: "the tool has returned"}
	case strings.Contains(request(a), "take a note"):
		return say{Uses: []use{{Tool: "write_file", Args: `{"path":"note.txt","content":"x"}`}}}
	}
	return echoes(a)
}

func (c *contract) begin() {
	c.webhook = standin.StartWebhook(c)
	c.configureOnly(fmt.Sprintf(`
[alerts]
webhook_url = %q
after_seconds = 1
[[permissions]]
tool = "write_file"
verdict = "ask"
%s`, c.webhook.URL, c.settings()))
	c.bot = c.run()
	c.logIn(c.site)
}

// hear waits until a place has been sent a text.
func (c *contract) hear(in place, text string) {
	c.Helper()
	for n := 1; ; {
		all := c.delivered(n)
		if slices.ContainsFunc(all, func(d delivery) bool { return d.place == in && strings.Contains(d.text, text) }) {
			return
		}
		n = len(all) + 1
	}
}

// ask returns once the answer has come and is recorded.
func (c *contract) ask(text string) (replay func()) {
	c.Helper()
	replay = c.say(c.asker, c.asksIn, text)
	c.hear(c.asksIn, "re: "+text)
	c.settled()
	return replay
}

func (c *contract) heardOnce(texts ...string) {
	c.Helper()
	all := fmt.Sprint(c.delivered(0))
	for _, text := range texts {
		c.equal("how often "+text+" was sent", strings.Count(all, text), 1)
	}
}

func (c *contract) mentionIsAnswered() {
	c.ask("今天学什么")
	c.heardOnce("re: 今天学什么")
}

func (c *contract) ownerApproves() {
	c.say(c.asker, c.asksIn, "take a note")
	c.hear(ownersDM, "write_file")
	approve := fmt.Sprint("approve ", c.number(`SELECT id FROM approvals`))
	if c.hasGroups() {
		c.say(aMember, theGroup, approve)
		c.hear(theGroup, "Only the owner")
		c.equal("approvals that are pending", c.number(`SELECT count(*) FROM approvals WHERE status = 'pending'`), 1)
	}
	c.say(theOwner, ownersDM, approve)
	c.hear(c.asksIn, "the tool has returned")
	c.equal("calls that ran", c.number(`SELECT count(*) FROM tool_use_log WHERE outcome = 'ok'`), 1)
}

func (c *contract) replayAfterRestart() {
	replay := c.ask("first")
	c.bot.kill()
	replay()
	c.say(c.asker, c.asksIn, "meanwhile")
	c.run()
	c.hear(c.asksIn, "re: meanwhile")
	c.ask("last")
	c.heardOnce("re: first", "re: meanwhile", "re: last")
}

func (c *contract) throttling() {
	c.settled()
	c.throttle()
	c.ask("too fast")
	c.heardOnce("re: too fast")
}

// logout has the owner hear of an outage and of its end, and the channel then work as before.
func (c *contract) logout() {
	c.ask("before")
	earlier := len(c.webhook.Texts(0)) // a first login may have been slow
	restore := c.logOut(c.site)
	english, chinese := configs.PhrasesIn(chat.English), configs.PhrasesIn(chat.Chinese)
	alert := c.webhook.Texts(earlier + 1)[earlier]
	c.equal("the channel's name in "+alert, strings.Contains(alert, english.ChannelName(c.channel)) || strings.Contains(alert, chinese.ChannelName(c.channel)), true)
	c.equal("channels that are up", c.number(`SELECT count(*) FROM channel_health WHERE state = 'up'`), 0)
	restore()
	c.await(`SELECT 1 FROM channel_health WHERE state = 'up' AND told_in = ''`)
	c.ask("after")
	alerts := strings.Join(c.webhook.Texts(0)[earlier:], "\n")
	back := func(p *configs.Phrases) int {
		return strings.Count(alerts, p.OfChannel(p.ChannelBack, c.channel)) + strings.Count(alerts, p.OfChannel(p.ChannelLoggedIn, c.channel))
	}
	c.equal("words of recovery in "+alerts, back(english)+back(chinese), 1)
}

// number is the result of a query on the running bot's database.
func (s *site) number(query string) (n int64) {
	s.Helper()
	db := standin.OpenDB(s, s.dir)
	s.must(db.Read(s.Context(), func(tx *store.Tx) (err error) {
		n, _, err = store.One(tx, store.Value[int64], query)
		return err
	}))
	s.must(db.Close())
	return n
}
