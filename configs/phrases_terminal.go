package configs

// TerminalPhrases are what the everyday commands print besides their results.
type TerminalPhrases struct {
	InDM, InRoom, Keys, BrokenLine, Kept string

	ConsoleLink, OpenSoon, LoggedOut, NoConsole      string
	Reloaded, NotReloaded, MayReload, NobodyToReload string
}

func terminalPhrases(t either) TerminalPhrases {
	return TerminalPhrases{
		InDM:       t("You are %s, in a DM with reins.", "你是 %s，正在和 reins 私聊。"),
		InRoom:     t("You are %s, in %s. Write %s to ask.", "你是 %s，在 %s 里。写上 %s 就是提问。"),
		Keys:       t(`A \ at the end of a line continues it. Ctrl-D leaves.`, `行尾加 \ 可以换行接着写。按 Ctrl-D 退出。`),
		BrokenLine: t("That line had a broken character. Please type it again.", "这一行里有残缺的字符，请重新输入。"),
		Kept:       t("Anything unanswered is kept, and goes on when this chat is next opened.", "还没回答的请求都已保存，下次打开这个会话时继续。"),

		ConsoleLink: t("Console: %s (`reins console` prints another)", "控制台：%s （`reins console` 可以再生成一个）"),
		OpenSoon:    t("Open this within %.0f minutes. It works once.", "请在 %.0f 分钟内打开这个链接，它只能用一次。"),
		LoggedOut:   t("Every browser is logged out.", "所有浏览器都已退出登录。"),
		NoConsole:   t("the console of %s is not running; start `reins run` first, with the same --data", "%s 的控制台没有在运行；请先用同样的 --data 启动 `reins run`"),

		Reloaded:       t("The new settings are in force.", "新设置已生效。"),
		NotReloaded:    t("the settings were not reloaded, so the old settings stay in force", "设置没有重新读取，仍在用原来的设置"),
		MayReload:      t("stopped waiting; the bot may still take the new settings, and its log will say", "不再等待；机器人仍可能换用新设置，结果见它的日志"),
		NobodyToReload: t("no `reins run` is using %s; the next one reads the settings when it starts", "没有 `reins run` 在使用 %s；下次启动时会读取设置"),
	}
}
