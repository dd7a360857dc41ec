package setup

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"reins/configs"
	"reins/internal/checkup"
	"reins/internal/llm"
)

// Interview is the guided set-up.
type Interview struct {
	Setup
	In  io.Reader
	Out io.Writer
}

// interview remembers the last answers, so that after a failed test only the wrong one is typed again.
type interview struct {
	Interview
	*prompt
	now     present
	model   Model
	search  Search
	channel Channel
}

// Run asks, tests and saves one step after another.
func (i Interview) Run(ctx context.Context) (err error) {
	v := &interview{Interview: i, prompt: newPrompt(ctx, i.Phrases.Setup, i.In, i.Out)}
	steps := []struct {
		title string
		ask   func(again bool) Answer // nil leaves the file as it is
	}{
		{v.p.ModelTitle, v.askModel}, {v.p.SearchTitle, v.askSearch}, {v.p.ChannelTitle, v.askChannel}, {v.p.OwnerTitle, v.askOwner}, {v.p.CapTitle, v.askCap},
	}
	for n, step := range steps {
		if v.now, err = v.present(); err != nil {
			return err
		} else if n == 0 {
			v.say(fmt.Sprintf(v.p.Welcome, v.Source.Path))
		}
		v.say(fmt.Sprintf("\n%d/%d  %s", n+1, len(steps), step.title))
		if err := v.settle(step.ask); err != nil {
			return err
		}
	}
	return nil
}

// settle asks until an answer is saved, or the step is left out.
func (v *interview) settle(ask func(again bool) Answer) error {
	for answer := ask(false); answer != nil && v.err == nil; {
		c, s, err := v.draft(answer, nil)
		choices := []option{{"change", v.p.Retype}, {"skip", v.p.LeaveOut}}
		switch {
		case err != nil:
			v.say(checkup.Fail(c.check, err.Error(), "").String())
		case v.Untested && !c.instant || v.passes(c, s):
			return v.Save(c.edits)
		default:
			choices = append(choices, option{"retry", v.p.Retry}, option{"save", v.p.KeepAnyway})
		}
		switch v.choose(v.p.AfterFailure, "change", choices, nil) {
		case "change":
			answer = ask(true)
		case "save":
			return v.Save(c.edits)
		case "skip":
			return nil
		}
	}
	return v.err
}

func (v *interview) passes(c change, s configs.Settings) bool {
	if !c.instant {
		v.say(v.p.Testing)
	}
	results := c.bound(v.ctx, s)()
	v.err = cmp.Or(v.err, v.ctx.Err())
	for _, r := range results {
		v.say(r.String())
	}
	return !checkup.AnyFailed(results)
}

func (v *interview) keeps(what string) bool { return v.confirm(fmt.Sprintf(v.p.Keep, what), true) }

func (v *interview) askModel(again bool) Answer {
	if m := v.now.Model; !again && v.now.HasModel() && v.keeps(m.Name+", "+m.Host()) {
		return Model{}
	}
	var presets []option
	for _, p := range llm.Providers() {
		presets = append(presets, option{p.Name, p.BaseURL})
	}
	last := v.model
	where := v.choose(v.p.Provider, cmp.Or(last.Provider, last.BaseURL), presets, func(typed string) bool {
		_, named := llm.ProviderNamed(typed)
		return named || strings.ContainsAny(typed, ":/")
	})
	preset, named := llm.ProviderNamed(where)
	if v.model = (Model{BaseURL: withScheme(where)}); named {
		v.model = Model{Provider: preset.Name}
	}
	if v.model.Provider != last.Provider || hostOf(v.model.BaseURL) != hostOf(last.BaseURL) {
		last.Key = ""
	}
	inFile := cmp.Or(v.model.BaseURL, preset.BaseURL) == v.now.Model.BaseURL && v.now.Model.APIKey != ""
	if named && !preset.Local || last.Key != "" || inFile {
		v.model.Key = v.secret(v.p.Key, last.Key, inFile)
	} else {
		v.model.Key = v.read(v.p.KeyIfAny, "", true)
	}
	for v.model.Name = v.text(v.p.ModelName, last.Name); v.model.Name == "?"; {
		v.model.Name = v.pickModel()
	}
	return v.model
}

func (v *interview) pickModel() string {
	var offered []option
	if _, s, err := v.draft(v.model, nil); err == nil {
		for _, name := range v.Offered(v.ctx, s.Model) {
			offered = append(offered, option{name: name})
		}
	}
	if offered == nil {
		v.say(v.p.NoList)
	}
	return v.choose(v.p.ModelName, "", offered, func(string) bool { return true })
}

func hostOf(address string) string { return llm.Endpoint{BaseURL: address}.Host() }

func (v *interview) askSearch(again bool) Answer {
	if provider := v.now.Search.Provider; !again && provider != "" && v.keeps(provider) {
		return Search{}
	}
	last := v.search
	services := []option{{none, v.p.NoSearch}}
	for _, name := range configs.SearchProviders() {
		services = append(services, option{name: name})
	}
	if v.search = (Search{Provider: v.choose(v.p.Service, cmp.Or(last.Provider, none), services, nil)}); v.search.Provider != last.Provider {
		last = Search{}
	}
	switch v.search.Provider {
	case none:
		if v.now.Search.Provider == "" {
			return nil
		}
	case configs.SelfHostedSearch:
		v.search.BaseURL = v.text(v.p.SearchAddress, last.BaseURL)
	default:
		v.search.Key = v.secret(v.p.Key, last.Key, v.search.Provider == v.now.Search.Provider && v.now.Search.APIKey != "")
	}
	return v.search
}

func (v *interview) askCap(bool) Answer {
	limits := v.now.Limits
	shown := humanize.Comma(limits.DailyTokens)
	if limits.DailyCost > 0 {
		shown = limits.Currency + strconv.FormatFloat(limits.DailyCost, 'f', -1, 64)
	}
	a := Cap{Amount: v.read(v.p.Cap, shown, false)}
	limit, _ := parseAmount(a.Amount)
	if limit.currency != "" && (v.now.Model.Prices == llm.Prices{} || limit.currency != limits.Currency) {
		a.InputPrice = v.text(v.p.InputPrice+" ("+limit.currency+")", "")
		a.OutputPrice = v.text(v.p.OutputPrice+" ("+limit.currency+")", "")
	}
	return a
}
