package configs

// SlackPhrases are the Slack channel's own words.
type SlackPhrases struct {
	// Approve and Deny label the buttons. In lower case they are the commands that a click gives.
	Approve, Deny                        string
	MissingScope, NotInvited, NoOutsider string
}

func slackPhrases(t either) SlackPhrases {
	return SlackPhrases{
		Approve: t("Approve", "同意"),
		Deny:    t("Deny", "拒绝"),
		MissingScope: t("The Slack app lacks %s. At https://api.slack.com/apps, add that under OAuth & Permissions, Bot Token Scopes, and reinstall the app. `reins slack manifest` lists all that it needs.",
			"Slack 应用缺少权限 %s。请到 https://api.slack.com/apps 的 OAuth & Permissions → Bot Token Scopes 添加，然后重新安装应用。`reins slack manifest` 列出了全部所需权限。"),
		NotInvited: t("I cannot post in %s, because I am not a member. Type `/invite @%s` there.", "我不在 %s 里，发不了消息。请在那里输入 `/invite @%s`。"),
		NoOutsider: t("Someone from another company mentioned me in %s. I take no requests from such people; to change that, set `slack.answer_outsiders = true`.",
			"有其他公司的人在 %s 里 @ 了我，我不接他们的请求。要回答他们，请设置 `slack.answer_outsiders = true`。"),
	}
}
