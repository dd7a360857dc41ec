package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"reins/bot/slack"
	"reins/bot/wechat"
	"reins/bot/wecom"
	"reins/configs"
	"reins/gates"
	"reins/internal/bell"
	"reins/internal/datadir"
	"reins/internal/store"
	"reins/selfmodify/probe"
	"reins/selfmodify/reload"
	"reins/selfmodify/settings"
	"reins/selfmodify/setup"
	"reins/tasks"
)

// initFlags are a script's answers.
type initFlags struct {
	model    setup.Model
	search   setup.Search
	channel  setup.Channel
	cap      setup.Cap
	untested bool
}

func newInit(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "init", Args: cobra.NoArgs,
		Short: "Set up the model, search, a channel, the owner and a daily spending cap, testing each",
		Long: "Asks for the model, search, a channel, the owner and a daily spending cap, and tests each answer.\n" +
			"Given answers as flags, it asks nothing, changes only those, and saves nothing unless all pass.\n" +
			"Write a secret as '${NAME}' to keep it out of the file and the shell's history.",
		Example: "  reins init\n  reins init --provider deepseek --api-key '${DEEPSEEK_API_KEY}' --model deepseek-chat --daily-cap 2M",
	}
	f, language := addInitFlags(cmd), addLanguage(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		in, err := language()
		source, failed := opts.source()
		if err := cmp.Or(err, failed); err != nil {
			return err
		}
		u := setup.Setup{Editor: settings.Editor{Source: source}, Prober: newProber(configs.PhrasesIn(in)), Untested: f.untested}
		defer u.HTTP.CloseIdleConnections()
		u.ProbeChannel = func(ctx context.Context, name string, s configs.Settings) []probe.Result {
			if !opts.isLive(cmd, name) {
				return probeChannel(ctx, u.Prober, name, s, signIn)
			} else if name == slack.Name { // asking for a socket's address disturbs nothing
				return probeChannel(ctx, u.Prober, name, s, knock)
			}
			return []probe.Result{probe.Skip(name, u.Probe.LeftAlone)}
		}
		answers := f.answers()
		if answers != nil {
			err = f.apply(cmd.Context(), u, answers, cmd.OutOrStdout())
		} else {
			err = setup.Interview{Setup: u, In: cmd.InOrStdin(), Out: cmd.OutOrStdout(), SlackLink: slack.CreationLink()}.Run(cmd.Context())
		}
		if errors.Is(err, context.Canceled) {
			return errors.New(u.Setup.Stopped)
		} else if err != nil {
			return err
		}
		return opts.finishInit(cmd, u, answers == nil)
	}
	return cmd
}

func addInitFlags(cmd *cobra.Command) *initFlags {
	f, flags := &initFlags{}, cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.model.Provider, "provider", "", "a preset, such as openai, deepseek, qwen or ollama")
	flags.StringVar(&f.model.BaseURL, "base-url", "", "the address of any OpenAI-compatible server")
	flags.StringVar(&f.model.Key, "api-key", "", "the model's key")
	flags.StringVar(&f.model.Name, "model", "", "the model's name")
	flags.StringVar(&f.search.Provider, "search", "", "tavily, brave, bocha, zhipu, searxng or none")
	flags.StringVar(&f.search.BaseURL, "search-url", "", "the search service's address")
	flags.StringVar(&f.search.Key, "search-key", "", "the search service's key")
	flags.StringVar(&f.channel.Name, "channel", "", "slack, wecom, ilink or wechat")
	flags.StringVar(&f.channel.BotToken, "slack-bot-token", "", "the xoxb- token")
	flags.StringVar(&f.channel.AppToken, "slack-app-token", "", "the xapp- token")
	flags.StringVar(&f.channel.BotID, "wecom-bot-id", "", "the AI bot's id")
	flags.StringVar(&f.channel.Secret, "wecom-secret", "", "its secret; the test cuts off a bot that runs on other data")
	flags.StringVar(&f.channel.URL, "channel-url", "", "an address in place of Slack's or WeCom's own")
	flags.BoolVar(&f.channel.AcceptsRisk, "accept-wechat-risk", false, "go on, although WeChat has restricted accounts for using the personal route")
	flags.StringVar(&f.channel.Owner, "owner", "", "your member id on that channel")
	flags.StringVar(&f.cap.Amount, "daily-cap", "", "tokens, as in 2M, or money, as in 3usd or 20元")
	flags.StringVar(&f.cap.InputPrice, "input-price", "", "of a million tokens; a cap on money needs both prices")
	flags.StringVar(&f.cap.OutputPrice, "output-price", "", "of a million tokens")
	flags.BoolVar(&f.untested, "no-test", false, "make no call, and save the answers untested")
	for _, ofSlack := range []string{"slack-bot-token", "slack-app-token"} {
		cmd.MarkFlagsMutuallyExclusive(ofSlack, "wecom-bot-id")
		cmd.MarkFlagsMutuallyExclusive(ofSlack, "wecom-secret")
	}
	return f
}

func (f *initFlags) answers() (answers []setup.Answer) {
	if c := &f.channel; c.BotToken+c.AppToken != "" {
		c.Name = cmp.Or(c.Name, slack.Name)
	} else if c.BotID+c.Secret != "" {
		c.Name = cmp.Or(c.Name, wecom.Name)
	}
	for _, answer := range []setup.Answer{f.model, f.search, f.channel, f.cap} {
		if !slices.Contains([]setup.Answer{setup.Model{}, setup.Search{}, setup.Channel{}, setup.Channel{Name: "none"}, setup.Cap{}}, answer) {
			answers = append(answers, answer)
		}
	}
	return answers
}

func (f *initFlags) apply(ctx context.Context, u setup.Setup, answers []setup.Answer, out io.Writer) error {
	results, err := u.Apply(ctx, answers...)
	if strings.EqualFold(strings.TrimSpace(f.channel.Name), wechat.Name) {
		results = append(results, weChatRisk(u.Phrases))
	}
	if err = cmp.Or(printResults(out, results, false), err); err == nil && probe.AnyFailed(results) {
		return errors.New(u.Setup.NothingSaved)
	}
	return err
}

// isLive reports whether a running bot serves a channel, or may.
func (o *options) isLive(cmd *cobra.Command, channel string) (live bool) {
	a, err := o.load(cmd, onlyLooks, slog.LevelWarn)
	if err != nil { // --config names a new file, so a bot would be using another
		return o.config == "" || (&options{data: o.data, logFormat: "text"}).isLive(cmd, channel)
	}
	err = a.open(cmd.Context(), onlyLooks, func(a *app) error {
		all, err := a.liveChannels(cmd.Context())
		live = slices.ContainsFunc(all, func(h tasks.ChannelHealth) bool { return h.Channel == channel })
		return err
	})
	return live || err != nil && !errors.Is(err, datadir.ErrEmpty)
}

// finishInit has a running bot reload, or says how to start one. A script gets no pairing code, since its output is often kept.
func (o *options) finishInit(cmd *cobra.Command, u setup.Setup, attended bool) error {
	p := u.Setup
	lines := []string{"", fmt.Sprintf(p.Saved, u.Source.Path)}
	a, err := o.load(cmd, configs.NeedModel|configs.NeedSlack, slog.LevelWarn)
	switch {
	case err != nil && attended:
		return fmt.Errorf("%s:\n%w", p.StillWrong, err)
	case err != nil: // a script may give the rest later, or leave a variable to the service
		lines = append(lines, probe.Warn("settings", p.StillWrong, err.Error()).String())
	case attended && configuredChannels(a.settings) != nil:
		code, err := o.codeIfUnowned(cmd)
		if err != nil {
			return err
		} else if code != "" {
			lines = append(lines, fmt.Sprintf(p.PairWith, gates.CodeLife.Minutes(), code))
		}
	}
	if _, failed := fmt.Fprintln(cmd.OutOrStdout(), strings.Join(lines, "\n")); failed != nil || err != nil {
		return failed
	}
	last := p.Reloaded
	if err := reload.Request(cmd.Context(), a.dir); errors.Is(err, bell.ErrNobody) {
		last = fmt.Sprintf(p.Next, o.asFlags())
	} else if err != nil {
		return fmt.Errorf("%s:\n%w", p.StillWrong, err)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), last)
	return err
}

func (o *options) codeIfUnowned(cmd *cobra.Command) (code string, _ error) {
	err := o.with(cmd, configs.NeedData, slog.LevelWarn, func(a *app) error {
		owned, err := a.ownedChannels(cmd.Context())
		if err != nil || !slices.Contains(slices.Collect(maps.Values(owned)), false) {
			return err
		}
		return a.db.Write(cmd.Context(), func(tx *store.Tx) (err error) {
			code, err = gates.NewCode(tx)
			return err
		})
	})
	return code, err
}

// asFlags gives another command the same data and settings.
func (o *options) asFlags() (line string) {
	for _, flag := range [][2]string{{"data", o.data}, {"config", o.config}} {
		if strings.ContainsAny(flag[1], " &;()'") {
			flag[1] = `"` + flag[1] + `"`
		}
		if flag[1] != "" {
			line += " --" + flag[0] + " " + flag[1]
		}
	}
	return line
}
