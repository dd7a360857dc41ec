package configs

import (
	"strings"
	"sync"

	"reins/internal/chat"
)

// Cause words why something failed. A cause is logged and stored in English, as errors
// joined end to end. Its usual parts are translated here, and any other stays as it is.
func (p *Phrases) Cause(cause string) string {
	if p.Language != chat.Chinese {
		return cause
	}
	return causesInChinese().Replace(cause)
}

var causesInChinese = sync.OnceValue(func() *strings.Replacer {
	pairs := []string{"connection refused", "连接被拒绝", "no such host", "找不到这个域名", "network is unreachable", "网络不通", "i/o timeout", "超时", "context deadline exceeded", "超时"}
	pairs = append(pairs, "WeCom answered ", "企业微信返回 ", "operate too often", "操作太频繁", "ratelimited", "发得太频繁，被限流") // a platform's own words
	for _, part := range ownCauses() {
		pairs = append(pairs, part[:]...)
	}
	return strings.NewReplacer(pairs...)
})

// ownCauses has each part as our source spells it, which a test checks.
func ownCauses() [][2]string {
	return [][2]string{
		// Any channel.
		{"reins run is not running", "reins run 没有在运行"},
		{"not connected yet", "还没有连上"},
		{"messages cannot be stored", "消息存不进数据库"},
		{"asking for a QR code: ", "获取二维码失败："},
		{"posting to alerts.webhook_url: ", "向 alerts.webhook_url 发送失败："},
		// Slack.
		{"the connection was lost", "连接断开了"},
		{"connecting to Slack: ", "连接 Slack 失败："},
		{"signing in to Slack: ", "登录 Slack 失败："},
		{"; check slack.app_token", "；请检查 slack.app_token"},
		{"; check slack.bot_token", "；请检查 slack.bot_token"},
		// WeCom.
		{"another program has connected as this bot, and WeCom allows only one; ", "另一个程序以这个机器人的身份连上了，企业微信只允许一个连接；"},
		{"stop it, then say “reconnect wecom” or restart reins", "请先停掉它，再回「重连企业微信」或重启 reins"},
		{"WeCom refused the bot's id or secret (853000); check wecom.bot_id and wecom.secret", "企业微信不认这个 Bot ID 或 Secret（853000）；请检查 wecom.bot_id 和 wecom.secret"},
		{"connecting to WeCom: ", "连接企业微信失败："},
		{"signing in to WeCom: ", "登录企业微信失败："},
		{"WeCom has stopped answering pings", "企业微信不再回应心跳"},
		{"WeCom is not connected", "企业微信没有连上"},
		{"; the bot can write only to someone who has written to it", "；机器人只能给先找过它的人发消息"},
		// iLink.
		{"scan the code with the owner's WeChat", "请用主人的微信扫码"},
		{"WeChat no longer accepts the bot's token; ", "机器人的登录已失效；"},
		{"the QR code was not scanned and confirmed", "二维码没有人扫码确认"},
		{"; for a new code, say “reconnect ilink” or restart reins", "；要新的二维码，请回「重连 ilink」或重启 reins"},
		{"type the number that the phone shows into the terminal, or say “ilink code NUMBER” in a DM", "请把手机上显示的数字输入终端，或私聊发「ilink 验证码 数字」"},
		{"that number was wrong; ", "刚才的数字不对；"},
		{"too many wrong numbers were given; scan again", "数字输错的次数太多，请重新扫码"},
		{"WeChat says that the account is already bound, but this data folder has no token; remove the bot in WeChat and scan again", "微信说这个账号已经绑定，但这个数据目录里没有它的 token；请在微信里移除机器人后重新扫码"},
		{"an account other than the owner's scanned, and was refused; to change the owner, run “reins unpair ilink” and restart", "扫码的不是主人的账号，已拒绝；要换主人，请运行「reins unpair ilink」后重启"},
		{"polling iLink: ", "向 iLink 收取消息失败："},
		{"iLink is not connected", "iLink 没有连上"},
		{"WeChat takes no more messages until the owner writes to the bot again", "要等主人再给机器人发一句，微信才允许接着发"},
		{"the last messages that WeChat allows are kept for the answer to the owner", "微信允许的最后几条消息，要留给对主人的回答"},
		// WeChat.
		{"confirm the login on the account's phone", "请在这个账号的手机上确认登录"},
		{"the login was not confirmed in time", "登录没有及时确认"},
		{"opening the session", "恢复登录失败"},
		{"waiting for messages", "等待消息时出错"},
		{"sending the message", "发消息失败"},
		{"fetching messages", "收取消息失败"},
		{"WeChat answered ", "微信返回 "},
		{"WeChat is not connected", "微信没有连上"},
		{"WeChat's present login does not know this chat", "微信这次登录后找不到这个会话"},
		{"this chat waits for the owner to re-attach it", "这个会话在等主人重新关联"},
		// A task, or its reply.
		{"only the supported part was sent", "只发出了有依据的部分"},
		{"the same result came three times", "连续三次得到同样的结果"},
		{"its criteria were not met", "没有达到验收标准"},
		{"the channel that it is about has recovered", "它说的那个渠道已经恢复"},
		{"it was decided elsewhere while this channel was failing", "这个渠道出故障期间，已在别处做了决定"},
		{"there is nothing in it that this channel can show", "里面没有这个渠道能显示的内容"},
		{"held until it was of no more use", "暂存太久，已经没用了"},
	}
}
