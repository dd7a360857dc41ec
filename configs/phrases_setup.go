package configs

// SetupPhrases are the questions of `reins init`.
type SetupPhrases struct {
	Welcome, Testing, Saved, Keep                         string
	NotAChoice, Needed, InputEnded, Stopped, NothingSaved string
	AfterFailure, Retype, Retry, KeepAnyway, LeaveOut     string

	ModelTitle, Provider, Key, KeyIfAny, KeyKept, ModelName, NoList, NoAddress string
	SearchTitle, Service, NoSearch, SearchAddress                              string

	ChannelTitle, Channel, NoChannel, AcceptRisk, RiskNotAccepted string
	OwnerTitle, OwnerPairs, PairWith                              string

	CapTitle, Cap, BadCap, InputPrice, OutputPrice, BadPrice, CapTokens, CapMoney string

	StillWrong, Reloaded, Next string
}

func setupPhrases(t either) SetupPhrases {
	return SetupPhrases{
		Welcome: t("Five short steps. Each is tested, then saved in %s.\nEnter takes what is in [brackets].\nA secret is not shown as you type; ${NAME} reads it from the environment.",
			"共五步。每一步先测试，再保存到 %s。\n直接回车即采用[方括号]里的值。\n输入密钥时不显示；写 ${名称} 则从环境变量读取。"),
		Testing:    t("Testing…", "正在测试…"),
		Saved:      t("Saved in %s.", "已保存到 %s。"),
		Keep:       t("Now: %s. Keep it?", "当前：%s。保留吗？"),
		NotAChoice: t("Type one of: %s", "请输入其中之一：%s"),
		Needed:     t("This one is needed.", "这一项必须填。"),
		InputEnded: t("the input ended, and the finished steps are saved; a script gives its answers as flags, see `reins init --help`",
			"输入已结束，完成的步骤已保存；脚本请用参数作答，见 `reins init --help`"),
		Stopped:      t("stopped; any finished step is saved", "已停止，完成的步骤已保存"),
		NothingSaved: t("nothing was saved", "没有保存任何设置"),
		AfterFailure: t("What now?", "接下来怎么办？"),
		Retype:       t("change my answers", "修改答案"),
		Retry:        t("test again", "再测一次"),
		KeepAnyway:   t("save them anyway", "仍然保存"),
		LeaveOut:     t("skip this step", "跳过这一步"),

		ModelTitle: t("Model", "模型"),
		Provider:   t("Provider, or the address of any OpenAI-compatible server", "服务商，或任何兼容 OpenAI 接口的地址"),
		Key:        t("API key", "API key"),
		KeyIfAny:   t("API key, if it needs one", "API key（不需要就留空）"),
		KeyKept:    t("as before", "不变"),
		ModelName:  t("Model name (? lists them)", "模型名称（输入 ? 列出可选的）"),
		NoAddress:  t("choose a provider, or give an address", "请选择服务商，或填写地址"),
		NoList:     t("This address gave no list. The provider's own pages have the names.", "这个地址没有给出列表，请查服务商的文档。"),

		SearchTitle:   t("Web search", "联网搜索"),
		Service:       t("Service", "搜索服务"),
		NoSearch:      t("no search", "不用搜索"),
		SearchAddress: t("Address of your SearXNG", "你的 SearXNG 的地址"),

		ChannelTitle:    t("Channel", "渠道"),
		Channel:         t("Where will the bot be?", "机器人放在哪里？"),
		NoChannel:       t("add none now", "暂不添加"),
		AcceptRisk:      t("Go on, with a spare account?", "用小号继续吗？"),
		RiskNotAccepted: t("to go on with a spare account, add %s", "确定用小号继续的话，请加上 %s"),

		OwnerTitle: t("Owner", "主人"),
		OwnerPairs: t("You are the owner in the terminal and the console. A chat account becomes the owner by a one-time code from `reins pair`.",
			"在终端和控制台里你就是主人。聊天账号要用 `reins pair` 给的一次性配对码来绑定。"),
		PairWith: t("To become the owner, send the bot this in a DM within %.0f minutes (`reins pair` makes a new code):\n\n    pair %s\n",
			"请在 %.0f 分钟内把下面这行私聊发给机器人，成为它的主人（过期了就运行 `reins pair`）：\n\n    配对 %s\n"),

		CapTitle:    t("Daily spending cap", "每日花费上限"),
		Cap:         t("Tokens, as in 2M, or money, as in $3", "token 数（如 200万）或金额（如 20元）"),
		BadCap:      t("write at least 10,000 tokens, as in 2M, or money with its sign, as in $3", "请写不少于 10000 的 token 数（如 200万），或带单位的金额（如 20元）"),
		InputPrice:  t("Price of a million input tokens", "每百万输入 token 的价格"),
		OutputPrice: t("Price of a million output tokens", "每百万输出 token 的价格"),
		BadPrice:    t("a price is a number, as in 0.28", "价格要写成数字，如 0.28"),
		CapTokens:   t("%s tokens a day", "每天 %s token"),
		CapMoney:    t("%s%v or %s tokens a day, whichever comes first", "每天 %s%v 或 %s token，先到为准"),

		StillWrong: t("the settings are saved, but the bot cannot use them yet", "设置已保存，但机器人还用不了"),
		Reloaded:   t("The running bot has read its settings again.", "运行中的机器人已重新读取设置。"),
		Next: t("Next:\n    reins run%[1]s      # starts the bot and its console\n    reins chat%[1]s     # talks to it here\n    reins doctor%[1]s   # tests everything again",
			"接下来：\n    reins run%[1]s      # 启动机器人和控制台\n    reins chat%[1]s     # 在终端里和它聊\n    reins doctor%[1]s   # 重新检查一遍"),
	}
}
