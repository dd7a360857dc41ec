package configs

// ApprovalPhrases are what is said around the owner's approval.
type ApprovalPhrases struct {
	// To the member. Each takes the request's number.
	Asked, Declined, Lapsed string
	AskedLater              string // takes a time first

	Relayed string // heads a member's message to another chat

	// To the owner.
	OwnRequest, Request, AskedFor, AfterReading, HowToDecide string
	RunCommand, SendMessage, UseTool                         string
	Grants, NoGrants, Reads, Writes, Variables               string
	Network, Hours, Minutes                                  string

	// Answers to a decision. Each takes the request's number.
	Approved, ApprovedAlways, Denied, Undone, NotStanding, NoSuchRequest string
	AlreadyApproved, AlreadyDenied, AlreadyLapsed, AlreadyWithdrawn      string
	WhichOne, NothingWaits, NoProposals                                  string
}

func approvalPhrases(t either) ApprovalPhrases {
	return ApprovalPhrases{
		Asked:      t("That needs the owner's OK, so I've asked (request %d).", "这需要主人同意，我已经去问了（请求 %d）。"),
		AskedLater: t("That needs the owner's OK. I'll ask them at %s (request %d).", "这需要主人同意，我会在 %s 去问（请求 %d）。"),
		Declined:   t("The owner denied request %d, so I did not do it.", "主人拒绝了请求 %d，这件事没有做。"),
		Lapsed:     t("Request %d expired without the owner's answer, so I did not do it.", "请求 %d 没等到主人答复，已过期，这件事没有做。"),

		Relayed: t("From %s:", "来自 %s："),

		Request:      t("**Request %d** from %s in %s:", "**请求 %d**，来自 %s，在 %s："),
		OwnRequest:   t("**Request %d**, from your DM:", "**请求 %d**，来自你的私聊："),
		AskedFor:     t("They asked: %s", "原话：%s"),
		AfterReading: t("I ask because this task has read text that others wrote.", "这个任务读过别人写的内容，所以先问你。"),
		HowToDecide: t("Reply `approve %[1]d` or `deny %[1]d`. It expires %[2]s after this message, with nothing done.",
			"回「同意 %[1]d」或「拒绝 %[1]d」。%[2]s内不回就作废，什么都不做。"),
		RunCommand:  t("run this command", "运行这条命令"),
		SendMessage: t("send this message to %s", "向 %s 发送这条消息"),
		UseTool:     t("use the tool %s", "调用工具 %s"),
		Grants:      t("Besides the chat's workspace it gets: %s.", "除该会话的工作区外，它还能：%s。"),
		NoGrants:    t("It gets only the chat's workspace, and no network.", "它只能用该会话的工作区，不能联网。"),
		Reads:       t("reading %s", "读取 %s"),
		Writes:      t("writing %s", "写入 %s"),
		Variables:   t("the variable %s", "使用变量 %s"),
		Network:     t("this machine's whole network", "访问本机能到的所有网络"),
		Hours:       t("%d h", "%d 小时"),
		Minutes:     t("%d min", "%d 分钟"),

		Approved: t("Approved %d.", "已同意 %d。"),
		ApprovedAlways: t("Approved %[1]d. That exact action needs no asking in that chat or schedule until you say `undo %[1]d`.",
			"已同意 %[1]d。以后在该会话或定时任务里，完全相同的操作不再问你；想撤回就回「撤销 %[1]d」。"),
		Denied:           t("Denied %d.", "已拒绝 %d。"),
		Undone:           t("Undone %d: that action needs your OK again.", "已撤销 %d：这个操作以后会重新问你。"),
		NotStanding:      t("%d is not in force, so there is nothing to undo.", "%d 不在生效中，没有可撤销的。"),
		NoSuchRequest:    t("There is no request %d.", "没有请求 %d。"),
		AlreadyApproved:  t("%d was already approved, and does not run again.", "%d 已经同意过了，不会再执行一次。"),
		AlreadyDenied:    t("%d was already denied.", "%d 已经拒绝过了。"),
		AlreadyLapsed:    t("%d has expired, and was not run.", "%d 已过期，没有执行。"),
		AlreadyWithdrawn: t("%d was withdrawn, and was not run.", "%d 已撤回，没有执行。"),
		WhichOne:         t("Which one? Waiting: %s. Reply `approve %[2]d` or `deny %[2]d`.", "哪一个？在等你定的有：%s。请回「同意 %[2]d」或「拒绝 %[2]d」。"),
		NoProposals:      t("No proposal is waiting for you.", "没有等你定的提议。"),
		NothingWaits:     t("Nothing is waiting for you.", "没有等你定的事。"),
	}
}
