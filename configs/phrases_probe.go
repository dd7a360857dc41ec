package configs

import "reins/internal/llm"

// ProbePhrases are the results of testing the settings, and their fixes.
type ProbePhrases struct {
	FixSettings, NoModel, FixUnset, NeedsSettings           string
	DatabaseSound, NoDatabase, FixDatabase, FixPostgres     string
	CalledTool, Answered, NoToolCall, FixTools, TooSlow     string
	FixModel                                                map[llm.Kind]string
	Offered                                                 string
	Judged, TooStrict, TooLax, FixJudge                     string
	JudgeOff, FixJudgeOff, SameModel                        string
	NoSearch, Searched, FoundNothing, FixSearch, FixEngines string
	Sandboxed, NoSandbox                                    string
	NoChannel, FixNoChannel, FixNetwork                     string
	Live, FixLive, FixScan, LeftAlone, AwaitsScan           string
	SlackWorks, SlackLacks, FixBotToken, FixAppToken        string
	WeComWorks, WeComReached, FixWeComUntested, FixWeCom    string
	OwnerIs, FixOwner, NoOwner, FixNoOwner                  string
	AllWell, SomeFailed                                     string
}

func probePhrases(t either) ProbePhrases {
	return ProbePhrases{
		FixSettings:   t("Correct that in %s.", "请在 %s 里改正。"),
		NoModel:       t("no model is set up", "还没有设置模型"),
		FixUnset:      t("Run `reins init`.", "请运行 `reins init`。"),
		NeedsSettings: t("not tested until the settings load", "设置能读入之后才能测试"),
		DatabaseSound: t("opens, and passes its check", "能打开，检查通过"),
		NoDatabase:    t("there is none yet", "还没有数据库"),
		FixDatabase: t("Check that you may write to %s and that its disk has room. If the file is damaged, restore a backup.",
			"请确认 %s 可写、磁盘未满。文件损坏的话，请从备份恢复。"),
		FixPostgres: t("Check database.url, and that the server is up.", "请检查 database.url，并确认数据库服务已启动。"),

		CalledTool: t("%s called a tool, in %v", "%s 调用了工具，用时 %v"),
		Answered:   t("%s answered, in %v", "%s 已回答，用时 %v"),
		NoToolCall: t("%s answered, but did not call the tool that it was asked to", "%s 回答了，但没有按要求调用工具"),
		FixTools:   t("Choose a model that can call tools. llama.cpp needs --jinja for that.", "请换一个支持工具调用的模型。llama.cpp 需要加 --jinja。"),
		TooSlow:    t("%s did not finish within a minute", "%s 一分钟内没有答完"),
		FixModel: map[llm.Kind]string{
			llm.Outage:    t("Check the address, that the server is up, and any proxy.", "请检查地址和代理，并确认服务已启动。"),
			llm.RateLimit: t("The provider is limiting your rate. Wait a minute, or raise the limit with them.", "被服务商限流了。请等一分钟，或向服务商申请提额。"),
			llm.NoBalance: t("Add credit to the account.", "请给账户充值。"),
			llm.BadKey:    t("Check the API key: it must be whole, current, and for this provider and region.", "请检查 API key：要完整、未过期，且属于这个服务商和地区。"),
			llm.NoModel:   t("Check the model's name, and the address, which usually ends in /v1.", "请检查模型名称和地址，地址通常以 /v1 结尾。"),
			llm.Refused:   t("Check that the model takes tools, and that the key may use it.", "请确认这个模型支持工具调用，且这个 key 有权使用它。"),
		},
		Offered: t("Use one of the models at this address: %s", "请从这个地址提供的模型里选：%s"),

		Judged:      t("%s passed a true answer and caught a false claim", "%s 放行了正确的回答，拦下了虚假的说法"),
		TooStrict:   t("%s refused a true answer", "%s 拦下了正确的回答"),
		TooLax:      t("%s passed a false claim, so only the checks in code would catch it", "%s 放行了虚假的说法，只能靠代码里的核对来拦"),
		FixJudge:    t("Name a stronger model under [judge].", "请在 [judge] 里换一个更强的模型。"),
		JudgeOff:    t("is off, so only the checks in code run", "已关闭，只有代码里的核对在起作用"),
		FixJudgeOff: t("Remove enabled = false from [judge].", "请删掉 [judge] 里的 enabled = false。"),
		SameModel:   t("is the same model", "用的是同一个模型"),

		NoSearch:     t("not set up, so the bot cannot search the web", "未设置，机器人不能联网搜索"),
		Searched:     t("%s returned results", "%s 返回了结果"),
		FoundNothing: t("%s found nothing for a common word", "%s 搜常见词也没有结果"),
		FixSearch:    t("Check the search service's key and address.", "请检查搜索服务的 key 和地址。"),
		FixEngines:   t("Check that the service can reach its search engines.", "请确认该服务能连上它的搜索引擎。"),
		Sandboxed:    t("%s ran a command", "%s 成功执行了命令"),
		NoSandbox:    t("there is none, so the bot runs no commands", "没有沙箱，机器人不会执行命令"),

		NoChannel:    t("none is set up, so the bot is in no group", "未设置，机器人还不在任何群里"),
		FixNoChannel: t("Run `reins init` to add one.", "运行 `reins init` 来添加。"),
		FixNetwork:   t("Check the network, any proxy, and %s.", "请检查网络、代理和 %s。"),
		Live:         t("the running bot is connected", "运行中的机器人已连接"),
		FixLive:      t("See the log of `reins run`, and restart it once the cause is gone.", "请查看 `reins run` 的日志，排除原因后重启。"),
		FixScan:      t("Scan the code that `reins run` or the console shows.", "请扫描 `reins run` 或控制台里的二维码。"),
		LeftAlone:    t("not tested, because a running bot holds the connection", "未测试，因为运行中的机器人正占用连接"),
		AwaitsScan:   t("not tested: it logs in when `reins run` starts, by QR code if need be", "未测试：`reins run` 启动时才登录，需要时会显示二维码"),

		SlackWorks:  t("signed in as @%s in %s", "已登录为 @%s，工作区 %s"),
		SlackLacks:  t("the app lacks scopes", "应用缺少权限"),
		FixBotToken: t("Install the app, and copy the xoxb- token from its OAuth & Permissions page.", "请安装应用，再从 OAuth & Permissions 页复制 xoxb- 开头的 token。"),
		FixAppToken: t("Under Basic Information, make an xapp- token with connections:write, and turn Socket Mode on.",
			"请在 Basic Information 页生成带 connections:write 权限的 xapp- token，并开启 Socket Mode。"),
		WeComWorks:       t("accepted the bot's id and secret", "Bot ID 和 Secret 有效"),
		WeComReached:     t("is reachable, but the secret was not tested: signing in cuts off a bot that runs elsewhere", "能连上，但没有测试 Secret：登录会挤掉在别处运行的机器人"),
		FixWeComUntested: t("If none does, run `reins doctor --sign-in`.", "如果别处没有在运行，请执行 `reins doctor --sign-in`。"),
		FixWeCom:         t("Copy the id and the secret from the bot's page in WeCom, under the long connection.", "请到企业微信智能机器人的「长连接」设置里复制 Bot ID 和 Secret。"),

		OwnerIs:    t("%s, on %s", "%s（%s）"),
		FixOwner:   t("In Slack, open your profile, then ⋮ and “Copy member ID”.", "请在 Slack 里打开个人资料，点 ⋮ 再点「复制成员 ID」。"),
		NoOwner:    t("no account is the owner on %s, so nobody can approve there", "%s 上还没有主人，没人能在那里审批"),
		FixNoOwner: t("Run `reins pair`, and send its code to the bot in a DM.", "请运行 `reins pair`，把配对码私聊发给机器人。"),

		AllWell:    t("No check failed.", "没有发现故障。"),
		SomeFailed: t("a check failed; its fix is after the arrow", "有检查未通过，解决办法见箭头之后"),
	}
}
