package configs

// CommandPhrases are the answers to chat commands.
type CommandPhrases struct {
	Help, OwnerHelp, OnlyOwner, OnlyInDM string

	// Each of these takes a task's number.
	Stopped, NotYours, AlreadyEnded, Retrying, NotRetriable  string
	NothingToStop, NothingToRetry, WhichTask, TooManyNumbers string

	Paused, PausedNotice, Resumed, NotPaused string

	Groups, NoGroups, GroupsHelp, Off               string
	Enabled, Disabled, DisabledHere, WhichChat      string
	Trusted, Untrusted, Muted, Unmuted, WhichPerson string
	IsOwner, PickPerson, LastSpoke, ChosePerson     string
	Paired, BadCode, PairInDM, OwnerIsConfigured    string

	// The lines of `status`.
	NoOpenTasks, TaskRunning, TaskQueued, TaskAsking, TaskHeld string
	RequestsLeft, Load, Waiting, Standing, IsPaused            string
	Proposals, TrustedList, MutedList, NoSandbox, JudgeOff     string
}

func commandPhrases(t either) CommandPhrases {
	return CommandPhrases{
		Help: t("Mention me with a question or a job. These work at once:\n"+
			"- `stop`: stop your task\n- `cancel N`, `retry N`: drop or redo task N\n- `status`: your tasks and limits\n"+
			"- `reminders`: what is scheduled\n- `why`: what backs my last answer\n- `forget me`: hide what you have said, and record no more",
			"有问题或要办的事，@我 就行。这些命令立即生效：\n"+
				"- 「停」：停止你的任务\n- 「取消 N」「重试 N」：取消或重做任务 N\n- 「状态」：你的任务和额度\n"+
				"- 「提醒列表」：已设的提醒和定时\n- 「依据」：上一条回答的依据\n- 「忘记我」：隐藏你说过的话，并不再记录"),
		OwnerHelp: t("For you alone:\n- `approve N`, `approve N always`, `deny N`, `undo N`\n- `pause`, `resume`: everyone else's tasks\n"+
			"- `groups`, `enable N`, `disable N`\n- `trust @who`, `untrust @who`, `mute @who`, `unmute @who`\n- `budget`, `budget 8m`\n"+
			"- `report`, `proposals`, `rules`, `lessons`\n- `instructions [N]: text`\n- `erase note N`, `erase member @who`, `erase group N`",
			"只有你能用：\n- 「同意 N」「总是同意 N」「拒绝 N」「撤销 N」\n- 「暂停」「恢复」：其他人的任务\n"+
				"- 「群列表」「启用 N」「停用 N」\n- 「信任 @某人」「取消信任 @某人」「屏蔽 @某人」「取消屏蔽 @某人」\n- 「预算」「预算 800万」\n"+
				"- 「日报」「提议」「规则」「教训」\n- 「指示 [N]：内容」\n- 「删除笔记 N」「删除成员 @某人」「删除群 N」"),
		OnlyOwner: t("Only the owner can do that.", "只有主人能这样做。"),
		OnlyInDM:  t("That concerns other chats, so ask me in a DM.", "这涉及别的会话，请私聊我。"),

		Stopped:        t("Stopped task %d.", "已停止任务 %d。"),
		NotYours:       t("You have no task %d here.", "你在这里没有任务 %d。"),
		AlreadyEnded:   t("Task %d has already ended.", "任务 %d 已经结束了。"),
		Retrying:       t("Doing task %d again, as task %d.", "重做任务 %d，新任务是 %d。"),
		NotRetriable:   t("Task %d is still open, so there is nothing to redo.", "任务 %d 还没结束，不用重试。"),
		NothingToStop:  t("You have nothing running here.", "你在这里没有进行中的任务。"),
		NothingToRetry: t("You have no recent task here to redo.", "你在这里最近没有可重试的任务。"),
		TooManyNumbers: t("Give at most %d numbers at a time. Nothing has changed.", "一次最多 %d 个编号；没有改动。"),
		WhichTask:      t("Which one? Open here: %s. Say `stop %d`.", "哪一个？这里进行中的有：%s。请说「停 %d」。"),

		Paused:       t("Paused. Others' tasks are held until you say `resume` (held now: %d).", "已暂停。其他人的任务先搁着，回「恢复」再继续（现有 %d 个）。"),
		PausedNotice: t("The owner has paused me. Requests are kept, and I'll answer them once I'm resumed.", "主人让我暂停了。请求都会保留，恢复后再回答。"),
		Resumed:      t("Resumed (tasks that were held: %d).", "已恢复（%d 个搁着的任务继续）。"),
		NotPaused:    t("I'm not paused.", "现在没有暂停。"),

		Groups:       t("Groups, with today's tokens:", "各群及今天用掉的 token："),
		NoGroups:     t("I have not heard from any group yet.", "还没有收到任何群的消息。"),
		GroupsHelp:   t("Say `disable N` or `enable N`.", "可以回「停用 N」或「启用 N」。"),
		Off:          t(" (disabled)", "（已停用）"),
		Enabled:      t("Enabled %s.", "已启用 %s。"),
		Disabled:     t("Disabled %s: I answer nothing and store nothing there.", "已停用 %s：不再回答，也不再记录。"),
		DisabledHere: t("I'm disabled here. Say `enable` to change that.", "我在这里已停用。说「启用」即可恢复。"),
		WhichChat:    t("Which chat? `groups` lists their numbers.", "哪个群？回「群列表」查看群号。"),
		Trusted:      t("%s is trusted: no personal limits, and commands run without asking.", "已信任 %s：不受个人额度限制，运行命令不用先问。"),
		Untrusted:    t("%s is an ordinary member.", "%s 现在是普通成员。"),
		Muted:        t("%s is muted: I ignore their requests.", "已屏蔽 %s：不再理会其请求。"),
		Unmuted:      t("%s is not muted.", "已取消屏蔽 %s。"),
		WhichPerson:  t("Who? Mention them, or give the number of one of their tasks or requests.", "是谁？请 @ 对方，或给出对方某个任务或请求的编号。"),
		PickPerson:   t("That name does not settle who is meant, so nothing was changed. Send the command that fits:", "单凭名字无法确定是谁，未做任何改动。请发送对应的命令："),
		LastSpoke:    t("%s: last spoke at %s in %s", "%s：最后一次发言是 %s，在 %s"),
		ChosePerson:  t("I take that to be %s.", "按名字找到的是 %s。"),
		IsOwner:      t("%s is the owner.", "%s 就是主人。"),

		Paired:   t("Paired: this account is now the owner. Say `help` to see what you can do.", "配对成功，这个账号现在是主人。回「帮助」查看命令。"),
		BadCode:  t("That code is wrong or has expired. `reins pair` makes a new one.", "配对码不对或已过期。运行 `reins pair` 可以再生成一个。"),
		PairInDM: t("Pair in a DM, with a new code: one that was shown here no longer works.", "请换一个新配对码私聊我；在群里出现过的配对码已失效。"),
		OwnerIsConfigured: t("The settings already name the owner here. That code no longer works; `reins pair` makes a new one for another channel.",
			"设置里已经指定了这个渠道的主人。这个配对码已失效；要绑定别的渠道，请运行 `reins pair` 再生成一个。"),

		NoOpenTasks:  t("You have no open task here.", "你在这里没有进行中的任务。"),
		TaskRunning:  t("Task %d is running.", "任务 %d 进行中。"),
		TaskQueued:   t("Task %d is queued.", "任务 %d 排队中。"),
		TaskAsking:   t("Task %d is waiting for the owner.", "任务 %d 在等主人同意。"),
		TaskHeld:     t("Task %d is held.", "任务 %d 已搁置。"),
		RequestsLeft: t("Requests left this hour: %d.", "这一小时还能问 %d 次。"),
		Load:         t("Tasks: %d running, %d queued, %d waiting.", "任务：进行中 %d，排队 %d，等待 %d。"),
		Waiting:      t("Waiting for you:", "等你定："),
		Standing:     t("Always allowed, until `undo N`:", "长期允许（回「撤销 N」收回）："),
		IsPaused:     t("I'm paused.", "目前已暂停。"),
		Proposals:    t("Proposals that wait: %d; say `proposals`.", "有 %d 条提议等你定，回「提议」查看。"),
		TrustedList:  t("Trusted: %s.", "已信任：%s。"),
		MutedList:    t("Muted: %s.", "已屏蔽：%s。"),
		NoSandbox:    t("There is no sandbox, so I cannot run commands; the log says how to get one.", "没有沙箱，不能运行命令；日志里有安装方法。"),
		JudgeOff:     t("The judge is off: only code checks my answers.", "核对模型已关闭：回答只经过代码核对。"),
	}
}
