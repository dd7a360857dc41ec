package setup

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/checkup"
	"reins/selfmodify/settings"
)

// Channel is the answer about one channel. The others stay as they are.
type Channel struct {
	Name        string
	Values      map[string]string // by the keys of its form's fields
	URL, Owner  string
	AcceptsRisk bool
}

// ChannelName is a channel's name, however it was typed.
func ChannelName(typed string) string { return strings.ToLower(clean(typed)) }

// RiskFlag is the flag with which a script accepts a channel's risk.
func RiskFlag(channel string) string { return "accept-" + channel + "-risk" }

func (a Channel) change(u Setup, now present) (change, error) {
	channel, known := now.Channels.Named(a.Name)
	if !known {
		return change{check: "channel"}, fmt.Errorf("name the channel: one of %s", strings.Join(now.Channels.Names(), ", "))
	}
	_, isProbed := channel.Settings.(checkup.Probed)
	_, isOwned := channel.Settings.(configs.Owned)
	c := change{check: a.Name, needs: configs.NeedChannels, reads: []string{a.Name}, risks: u.Risk(channel), instant: !isProbed}
	c.test = func(ctx context.Context, s configs.Settings) []checkup.Result {
		changed, _ := s.Channels.Named(a.Name)
		if u.IsLive(a.Name) {
			return u.Channel(ctx, changed, checkup.Beside)
		}
		return u.Channel(ctx, changed, checkup.SignIn)
	}
	switch form := channel.Form; {
	case c.risks != nil && !a.AcceptsRisk:
		return c, fmt.Errorf(u.Setup.RiskNotAccepted, "--"+RiskFlag(a.Name))
	case a.Owner != "" && !isOwned:
		return c, fmt.Errorf("%s has no id to name an owner by; %s", a.Name, u.Probe.FixNoOwner)
	case a.URL != "" && form.AddressKey == "":
		return c, fmt.Errorf("%s has no address to set", a.Name)
	case form.Fields == nil:
		c.edits = []settings.Edit{{Key: a.Name + ".enabled", Value: "true"}}
	}
	for _, field := range channel.Form.Fields {
		c.set(a.Name+"."+field.Key, clean(a.Values[field.Key]))
	}
	c.set(a.Name+"."+channel.Form.AddressKey, clean(a.URL))
	c.set(a.Name+".owner", strings.TrimRight(strings.TrimLeft(clean(a.Owner), "<@"), ">"))
	if c.edits == nil && !now.has(a.Name) {
		return c, fmt.Errorf("%s needs its credentials; see `reins init --help`", a.Name)
	}
	return c, nil
}

func (v *interview) askChannel(bool) Answer {
	menu := []option{{none, v.p.NoChannel}}
	for _, c := range v.now.Channels {
		o := option{c.Name, c.Form.About.In(v.Language)}
		if c.Settings.Configured() {
			o.about += "  ✓"
		}
		menu = append(menu, o)
	}
	c, chosen := v.now.Channels.Named(v.choose(v.p.Channel, cmp.Or(v.channel.Name, none), menu, nil))
	if !chosen {
		return nil
	}
	if c.Name != v.channel.Name {
		v.channel = Channel{Name: c.Name, Values: map[string]string{}}
		if c.Form.Steps != nil && !c.Settings.Configured() {
			v.tell(c.Form.Steps())
		}
	}
	v.tell(c.Form.Caution)
	if risk := c.Form.Risk.In(v.Language); risk != "" {
		v.say("\n" + risk)
		if v.channel.AcceptsRisk = v.confirm(v.p.AcceptRisk, false); !v.channel.AcceptsRisk {
			v.channel = Channel{}
			return v.askChannel(true)
		}
	}
	for _, field := range c.Form.Fields {
		question, earlier := field.Question.In(v.Language), v.channel.Values[field.Key]
		if inFile, isSecret := c.Text(field.Key); isSecret {
			v.channel.Values[field.Key] = v.secret(question, earlier, inFile != "")
		} else {
			v.channel.Values[field.Key] = v.text(question, cmp.Or(earlier, inFile))
		}
	}
	return v.channel
}

func (v *interview) askOwner(bool) Answer {
	configured := v.now.Channels.Configured()
	for _, c := range configured {
		if question := c.Form.AskOwner.In(v.Language); question != "" {
			if id := v.optional(question, c.Owner()); id != c.Owner() {
				return Channel{Name: c.Name, Owner: id}
			}
			return nil
		}
	}
	for _, c := range configured {
		v.tell(c.Form.OwnerNote)
	}
	v.say(v.p.OwnerPairs)
	return nil
}

// tell says nothing of what a form leaves out.
func (v *interview) tell(words chat.Words) {
	if text := words.In(v.Language); text != "" {
		v.say(text)
	}
}
