package configs

// WeChatPhrases are about logging in to personal WeChat, and re-attaching its chats.
type WeChatPhrases struct {
	QRExpired, LoginRefused, MaybeRestricted, OtherAccount        string
	LoginBegun, LoginWaits, LoggedIn, Reconnecting, Unreadable    string
	FreshLogin, Waiting, PairToOwn, PairToAttach, CodeFollows     string
	ClearMatches, UnclearMatches, NotSeen, HowToAttach, HowToPick string
	Group, Person, Renamed, Members, Latest                       string
	Attached, Detached, NothingWaits, NoSuchMatch, Contradictory  string
}

func weChatPhrases(t either) WeChatPhrases {
	again := t(" Send me `login` to try again, or restart reins.", "要再试，请私聊我「登录」，或重启 reins。")
	return WeChatPhrases{
		QRExpired:    t("The WeChat QR code has expired, and I will send no more.", "微信二维码已过期，我不会再发。") + again,
		LoginRefused: t("WeChat refused the login: %s.", "微信拒绝了登录：%s。") + again,
		MaybeRestricted: t("WeChat ended the session just after the login, which often means that the account is restricted. "+
			"Look at its phone first: more logins may make it worse.", "微信在登录后马上断开了会话，这往往表示账号已被限制。请先查看该账号的手机，反复登录可能加重限制。") + again,
		OtherAccount: t("A different WeChat account has logged in: %s.", "登录的是另一个微信账号：%s。"),

		LoginBegun: t("If WeChat is logged out, I will log in now. Confirm on the account's phone if it asks; otherwise a QR code follows.",
			"微信若已掉线，我现在就登录。该账号的手机若弹出确认请点一下，否则稍后发二维码。"),
		LoginWaits:   t("Scan this with the account's phone: <%s>", "请用该账号的手机扫码：<%s>"),
		LoggedIn:     t("WeChat is logged in.", "微信已登录。"),
		Reconnecting: t("WeChat cannot be reached. I am trying again, and need no login for that.", "暂时连不上微信，正在重试，不需要重新登录。"),
		Unreadable:   t("I could not read what waits, so nothing was changed. The log says why.", "读不到待确认的内容，未做任何改动。原因见日志。"),

		FreshLogin: t("WeChat has logged in afresh, which changes every id. Messages and replies are held until you say which chat is which.",
			"微信已重新登录，所有 id 都变了。在你确认之前，消息和回复先暂存。"),
		Waiting:      t("WeChat chats wait for your word.", "有微信聊天等你确认。"),
		PairToOwn:    t("To be the owner on WeChat again, DM the bot there within 10 minutes: `pair %s`", "要恢复微信上的主人身份，请在 10 分钟内在微信私聊机器人：`配对 %s`"),
		PairToAttach: t("That also re-attaches the clear matches.", "这会同时接回明确匹配的群。"),
		CodeFollows:  t("A new pairing code follows.", "新的配对码随后发来。"),

		ClearMatches:   t("Clear matches:", "明确匹配："),
		UnclearMatches: t("Check these, since a name proves nothing:", "这些请核对，名字不能作准："),
		NotSeen:        t("Not seen yet; I will ask when they next speak: %s", "还没见到，等有人发言时再问你：%s"),
		HowToAttach:    t("Reply `attach` to re-attach the clear matches.", "回复「接回」即可接回明确匹配的群。"),
		HowToPick:      t("Reply `attach W%d` if one is right, or `detach W%d` if not.", "对的回复「接回 W%d」，不对的回复「不接回 W%d」。"),

		Group:   t("%s: %d members; %d of the %d that %s had", "%s：%d 人；有 %d 人在原来的 %d 人之中（%s）"),
		Person:  t("%s: a DM, perhaps %s; only the name matches, and trust does not carry over", "%s：私聊，可能是 %s；只有名字相同，信任不会沿用"),
		Renamed: t("; it was called %s", "；原名 %s"),
		Members: t("; with %s", "；成员有 %s"),
		Latest:  t("; last said: %s", "；最新消息：%s"),

		Attached:      t("Re-attached: %s.", "已接回：%s。"),
		Detached:      t("Not attached: %s.", "不接回：%s。"),
		NothingWaits:  t("No WeChat chat waits to be re-attached.", "没有等待接回的微信聊天。"),
		NoSuchMatch:   t("W%d is not on offer, so nothing was changed.", "没有 W%d，未做任何改动。"),
		Contradictory: t("W%d and W%d cannot both be right, so nothing was changed.", "W%d 和 W%d 不可能都对，未做任何改动。"),
	}
}
