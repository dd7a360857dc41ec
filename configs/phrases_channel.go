package configs

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ChannelPhrases are about channels: their health, opting in, and long answers.
type ChannelPhrases struct {
	WaitsInPrivate, StillMuted, OtherIDStays string

	ChannelNames map[string]string

	// Each of these is for OfChannel.
	ChannelUp, ChannelDown, ChannelLoggedOut, ChannelScan, ChannelLoggedIn, ChannelBack string

	NewestQR, LettersHeld, LettersFailing, LettersRefused, SeemsABot string

	NewGroup, OfferNotice, GroupNotice, Announced, EnableFirst string
	DMsAllowed, DMsIgnored, EveryoneOn, ChannelHelp            string

	HasMore, SentAbove, InFile, StillWorking, StillQueued string
}

func channelPhrases(t either) ChannelPhrases {
	return ChannelPhrases{
		OtherIDStays: t("What was said here under your name by another id, as before my last login, stays: ask my owner to erase it.",
			"本群里同名但 id 不同的发言（比如我重新登录之前的）不在其中，要删除请找主人。"),
		StillMuted:     t("%s has a new id, and stays muted by name. If that is wrong, say `unmute %s`.", "%s 的 id 变了，按名字继续屏蔽。如果不对，回「取消屏蔽 %s」。"),
		WaitsInPrivate: t("A channel needs your word. The question is in your DM, or in `reins chat`.", "有渠道等你确认，详情见你的私聊或 `reins chat`。"),

		ChannelNames: map[string]string{
			"slack": "Slack", "wechat": t("WeChat", "微信"), "wecom": t("WeCom", "企业微信"), "ilink": "iLink",
		},
		ChannelUp:        t("%s is up.", "%s 正常。"),
		ChannelDown:      t("%s is down.", "%s 已断开。"),
		ChannelLoggedOut: t("%s is logged out.", "%s 已退出登录。"),
		ChannelScan:      t("%s is waiting for you to scan a QR code.", "%s 在等你扫码登录。"),
		ChannelLoggedIn:  t("%s is logged in.", "%s 已登录。"),
		ChannelBack:      t("%s is up again.", "%s 已恢复。"),

		NewestQR:       t("If the code has expired, `status` gives the newest.", "二维码过期的话，回「状态」取最新的。"),
		LettersHeld:    t("Not delivered to %s (held: %d): %s", "发往 %s 的消息未送达（暂存 %d 条）：%s"),
		LettersFailing: t("Not delivered to %s (still trying: %d): %s", "发往 %s 的消息未送达（%d 条在重试）：%s"),
		LettersRefused: t("Not delivered to %s (given up: %d): %s", "发往 %s 的消息未送达（%d 条被拒，不再重试）：%s"),
		SeemsABot: t("%s in %s answers me like another bot, so I have stopped replying to that. If it is a person, say `trust %[3]d`; to ignore it for good, `mute %[3]d`.",
			"%s 在 %s 里像机器人一样接我的话，我不再回应。如果是真人，回「信任 %[3]d」；要一直忽略，回「屏蔽 %[3]d」。"),

		NewGroup: t("I was mentioned in %s. I stay silent there and store nothing until you say `enable %d`.",
			"有人在 %s 里 @ 了我。在你回「启用 %d」之前，我在那里不说话，也不记录。"),
		OfferNotice: t("To tell the group what I store and who sees it, say `announce %d`.", "要告诉群里我会记录什么、谁能看到，回「告知 %d」。"),
		GroupNotice: t("I'm an AI assistant: mention me to ask something. From now on I store the messages and files that reach me here, on my owner's computer. "+
			"My owner can read them, and those that an answer needs go to the model's provider. Other chats cannot see them. "+
			"Mention me with `forget me` to have yours hidden, and no more stored.",
			"我是 AI 助手，@我 即可提问。从现在起，我在本群收到的消息和文件会保存在主人的电脑上。"+
				"主人可以查看；回答要用到的内容会发给模型服务商；其他会话看不到。不想被记录，@我 说「忘记我」。"),
		Announced:   t("The notice is on its way to %s.", "告知正在发往 %s。"),
		EnableFirst: t("I'm disabled in %s, so I store nothing there.", "我在 %s 已停用，不记录任何内容。"),
		DMsAllowed:  t("I now answer DMs from %s.", "现在会回复 %s 的私聊。"),
		DMsIgnored:  t("DMs from %s are no longer allowed. That counts on channels where I ignore strangers.", "已收回对 %s 私聊的允许（只对默认不理陌生人的渠道有效）。"),
		EveryoneOn:  t("everyone on %s", "%s 上所有人"),
		ChannelHelp: t("- `announce N`, `allow dm @who`, `disallow dm @who`", "- 「告知 N」「允许私聊 @某人」「禁止私聊 @某人」"),

		HasMore:      t("(Mention me with `more` for the rest.)", "（@我 说「展开」看余下部分）"),
		InFile:       t("The answer is long, so it is in this file.", "回答较长，放在这个文件里了。"),
		StillWorking: t("Still working on task %d after %d min (steps done: %d). Mention me with `stop` to stop it.", "任务 %d 还在进行：已用 %d 分钟，完成 %d 步。@我 说「停」可以叫停。"),
		StillQueued:  t("Task %d is waiting for its turn.", "任务 %d 在排队。"),
		SentAbove:    t("The rest is above.", "余下部分已经发在上面了。"),
	}
}

// ChannelName is what people call a channel.
func (p *ChannelPhrases) ChannelName(channel string) string {
	return cmp.Or(p.ChannelNames[channel], channel)
}

// OfChannel puts a channel's name into a format. A Chinese name needs no space after it.
func (p *ChannelPhrases) OfChannel(format, channel string) string {
	name := p.ChannelName(channel)
	if last, _ := utf8.DecodeLastRuneInString(name); unicode.Is(unicode.Han, last) {
		format = strings.Replace(format, "%s ", "%s", 1)
	}
	return fmt.Sprintf(format, name)
}
