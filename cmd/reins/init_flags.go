package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"reins/configs"
	"reins/selfmodify/setup"
)

// initFlags are a script's answers.
type initFlags struct {
	model    setup.Model
	search   setup.Search
	channel  setup.Channel
	cap      setup.Cap
	untested bool

	fields []channelFlag
	risks  map[string]*bool // by channel
}

type channelFlag struct {
	channel, key string
	value        *string
}

func addInitFlags(cmd *cobra.Command) *initFlags {
	f, flags := &initFlags{risks: map[string]*bool{}}, cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.model.Provider, "provider", "", "a preset, such as openai, deepseek, qwen or ollama")
	flags.StringVar(&f.model.BaseURL, "base-url", "", "the address of any OpenAI-compatible server")
	flags.StringVar(&f.model.Key, "api-key", "", "the model's key")
	flags.StringVar(&f.model.Name, "model", "", "the model's name")
	flags.StringVar(&f.search.Provider, "search", "", strings.Join(configs.SearchProviders(), ", ")+" or none")
	flags.StringVar(&f.search.BaseURL, "search-url", "", "the search service's address")
	flags.StringVar(&f.search.Key, "search-key", "", "the search service's key")
	f.addChannels(cmd)
	flags.StringVar(&f.channel.URL, "channel-url", "", "an address in place of that platform's own")
	flags.StringVar(&f.channel.Owner, "owner", "", "your member id on that channel")
	flags.StringVar(&f.cap.Amount, "daily-cap", "", "tokens, as in 2M, or money, as in 3usd or 20元")
	flags.StringVar(&f.cap.InputPrice, "input-price", "", "of a million tokens; a cap on money needs both prices")
	flags.StringVar(&f.cap.OutputPrice, "output-price", "", "of a million tokens")
	flags.BoolVar(&f.untested, "no-test", false, "make no call, and save the answers untested")
	return f
}

func (f *initFlags) addChannels(cmd *cobra.Command) {
	flags, kinds := cmd.Flags(), channelKinds()
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	flags.StringVar(&f.channel.Name, "channel", "", "one of "+strings.Join(names, ", "))
	for _, kind := range kinds {
		for _, field := range kind.Form.Fields {
			value := flags.String(kind.Name+"-"+strings.ReplaceAll(field.Key, "_", "-"), "", cmp.Or(field.Help, field.Question.English))
			f.fields = append(f.fields, channelFlag{kind.Name, field.Key, value})
		}
		if risk, _, _ := strings.Cut(kind.Form.Risk.English, "\n"); risk != "" {
			f.risks[kind.Name] = flags.Bool(setup.RiskFlag(kind.Name), false, "go on, although "+strings.TrimSuffix(risk, "."))
		}
	}
}

// answers is nil if there are none.
func (f *initFlags) answers() (answers []setup.Answer, _ error) {
	if f.model != (setup.Model{}) {
		answers = append(answers, f.model)
	}
	if f.search != (setup.Search{}) {
		answers = append(answers, f.search)
	}
	c, err := f.channelAnswer()
	if c.Name != "" && c.Name != "none" || c.URL+c.Owner != "" || len(c.Values) > 0 || c.AcceptsRisk {
		answers = append(answers, c)
	}
	if f.cap != (setup.Cap{}) {
		answers = append(answers, f.cap)
	}
	return answers, err
}

// channelAnswer takes a flag of one channel's for that channel's name.
func (f *initFlags) channelAnswer() (setup.Channel, error) {
	c := f.channel
	c.Name, c.Values = setup.ChannelName(c.Name), map[string]string{}
	for _, field := range f.fields {
		if *field.value == "" {
			continue
		}
		if c.Name = cmp.Or(c.Name, field.channel); c.Name != field.channel && adapterNamed(c.Name).Read != nil { // any other name is refused later
			return c, fmt.Errorf("the flags are for both %s and %s; set up one channel at a time", c.Name, field.channel)
		}
		c.Values[field.key] = *field.value
	}
	for name, accepted := range f.risks {
		c.AcceptsRisk = c.AcceptsRisk || *accepted && cmp.Or(c.Name, name) == name
	}
	return c, nil
}
