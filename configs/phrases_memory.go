package configs

// MemoryPhrases are what is said of instructions, forgetting and erasing.
type MemoryPhrases struct {
	Forgotten, Remembered                                  string
	Instructions, NoInstructions, InstructionsSet, TooLong string

	AsksErasure, ConfirmErasure, WhatToErase, Erasing, Erased, NothingToErase, Echoes string
	OfNote, OfMember, OfChat                                                          string

	NoteProposal, NoteAdmitted, NoteOutdated string
}

func memoryPhrases(t either) MemoryPhrases {
	return MemoryPhrases{
		Forgotten: t("What you have said is now hidden from me, and I record no more. I've asked the owner to erase it. To be recorded again, say `remember me`.",
			"你说过的话已经对我隐藏，以后也不再记录；已请主人彻底删除。想恢复记录就说「记住我」。"),
		Remembered: t("I'll record what you say from now on. What was hidden stays hidden.", "从现在起恢复记录；已隐藏的仍然隐藏。"),

		Instructions:    t("Standing instructions for %s:", "%s 的长期指示："),
		NoInstructions:  t("%s has no standing instructions. To set them: `instructions [GROUP]: text`.", "%s 没有长期指示。设置方法：「指示 [群号]：内容」。"),
		InstructionsSet: t("Set for %s.", "已为 %s 设好。"),
		TooLong:         t("That is too long: the limit is %d characters. Nothing has changed.", "太长了，最多 %d 字；没有改动。"),

		AsksErasure:    t("**Request %d**: %s asks to be forgotten. What they said is hidden; erase it for good?", "**请求 %d**：%s 要求被遗忘，其内容已隐藏。要彻底删除吗？"),
		ConfirmErasure: t("**Request %d**: erase %s for good? This cannot be undone.", "**请求 %d**：彻底删除%s？删除后无法恢复。"),
		WhatToErase:    t("Say `erase note N`, `erase member @who` or `erase group N`.", "请说「删除笔记 N」「删除成员 @某人」或「删除群 N」。"),
		Erasing:        t("Approved %d. Erasing now.", "已同意 %d，正在删除。"),
		Erased:         t("Erased %s (messages: %d, task trails: %d).", "已删除%s（消息 %d 条，任务记录 %d 份）。"),
		NothingToErase: t("Nothing of %s is on record.", "没有%s的记录。"),
		Echoes:         t("Messages by others that hold some of the same words, and stay: %d.", "另有 %d 条别人的消息含有相同字句，未删除。"),
		OfNote:         t("note %d", "笔记 %d"),
		OfMember:       t("all that %s said", " %s 的全部内容"),
		OfChat:         t("the chat %s", "会话 %s"),

		NoteProposal: t("**Proposal %d**: show this often-recalled note by %s to every task in %s: %s", "**提议 %d**：把 %s 这条常被查到的笔记常驻在 %s：%s"),
		NoteAdmitted: t("Approved %d. The note moves in tonight.", "已同意 %d，这条笔记今晚起常驻。"),
		NoteOutdated: t("The note of proposal %d has since changed or gone cold, so nothing was done.", "提议 %d 的笔记已经变动或不再常用，没有改动。"),
	}
}
