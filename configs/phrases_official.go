package configs

// OfficialPhrases are what is said on WeCom and iLink alone.
type OfficialPhrases struct {
	AnswerFollows             string
	CardTitle, CardPressed    string
	CardApprove, CardDeny     string // each is also the command
	Reconnecting, NotAway     string
	WindowSpent               string
	CodeTaken, NoCodeIsWanted string
}

func officialPhrases(t either) OfficialPhrases {
	return OfficialPhrases{
		AnswerFollows: t("Received. Any answer will come in a new message.", "已收到，如有结果会另发一条消息。"),
		CardTitle:     t("Request %d", "请求 %d"),
		CardPressed:   t("You pressed “%s”", "你点了「%s」"),
		CardApprove:   t("Approve", "同意"),
		CardDeny:      t("Deny", "拒绝"),
		Reconnecting:  t("Trying to connect again.", "正在重新连接。"),
		NotAway:       t("That channel is connected, or is already trying to.", "这个渠道已经连上，或正在连接。"),
		WindowSpent: t("(WeChat lets me send no more until you write again. Anything further is kept.)",
			"（微信限制了连发条数。你再发一句，我才能接着发；后面的消息会先存着。）"),
		CodeTaken:      t("Passing that number on to WeChat.", "正在把这个数字交给微信。"),
		NoCodeIsWanted: t("WeChat is not asking for a number now.", "微信现在没有要求输入数字。"),
	}
}
