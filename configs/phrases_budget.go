package configs

// BudgetPhrases are what is said of limits and spending.
type BudgetPhrases struct {
	// To a member. Each takes the time at which the limit resets.
	TooManyRequests, MemberSpent, ChatSpent, DaySpent string

	RequestTooLong   string // takes its length, and the limit
	ThisDM, TheNight string // what a budget is for

	// To the owner.
	HowToRaise, DayNearlySpent, ChatNearlySpent string
	Spending, Tokens, Cost, Raised, BudgetHelp  string
	NoPrices, RaisedForAll                      string
}

func budgetPhrases(t either) BudgetPhrases {
	return BudgetPhrases{
		RequestTooLong: t("That is too long: %s characters, and I take up to %s. Send a part of it, or share it as a file.",
			"太长了：有 %s 字，我一次最多收 %s 字。可以只发一部分，或者发成文件。"),
		ThisDM:          t("This DM", "这个私聊"),
		TheNight:        t("The nightly reflection", "夜间复盘"),
		TooManyRequests: t("You have reached your limit of requests for this hour. It resets at %s.", "你这一小时的提问次数用完了，%s 恢复。"),
		MemberSpent:     t("You have used up your budget for today. It resets at %s.", "你今天的额度用完了，%s 恢复。"),
		ChatSpent:       t("This chat has used up its budget for today. It resets at %s.", "本群今天的额度用完了，%s 恢复。"),
		DaySpent:        t("Today's budget is used up. It resets at %s.", "今天的总额度用完了，%s 恢复。"),

		HowToRaise:      t("To raise it for today, say `budget %s`.", "想调高今天的额度，就回「预算 %s」。"),
		DayNearlySpent:  t("Most of today's budget is spent: %s.", "今天的总额度快用完了：%s。"),
		ChatNearlySpent: t("%s has spent most of its budget for today: %s.", "%s 今天的额度快用完了：%s。"),
		Spending:        t("Spent today: %s.", "今天已用：%s。"),
		Tokens:          t("%s of %s tokens", "%s / %s token"),
		Cost:            t("%s of %s", "%s / %s"),
		Raised:          t("Set, for today only.", "已调整，仅今天有效。"),
		RaisedForAll:    t("Set for all chats together, for today only. For this one, say `budget here 3m`.", "已调整总额度，仅今天有效。只改本群：「预算 本群 300万」。"),
		BudgetHelp: t("To change it for today: `budget 8m`, or `budget CHAT 3m` for one chat.",
			"只改今天：「预算 800万」；只改一个群：「预算 群号 300万」。"),
		NoPrices: t("The settings give no prices, so only tokens are counted.", "设置里没有填价格，只能按 token 计。"),
	}
}
