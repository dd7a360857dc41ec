package configs

// EvidencePhrases say what backs an answer, and how often drafts were false.
type EvidencePhrases struct {
	// The answer to `why`.
	NoAnswerYet, CheckedByBoth, CheckedByCode, OwnWords, Redone string
	Backed, FromTalk, FromEarlier, FromState, NoTools, Log      string

	// Faults name each kind of mistake.
	Faults             map[string]string
	Gap, NoFalseDrafts string
}

func evidencePhrases(t either) EvidencePhrases {
	return EvidencePhrases{
		NoAnswerYet:   t("I have no such answer here.", "这里没有这条回答。"),
		CheckedByBoth: t("Task %d passed the checks of code and of the judge.", "任务 %d 通过了代码和核对模型的核对。"),
		CheckedByCode: t("Task %d passed the checks of code; the judge was off.", "任务 %d 通过了代码核对；核对模型当时未开启。"),
		OwnWords:      t("The reply to task %d came from the log, not from the model.", "任务 %d 的回复是按记录生成的，不是模型写的。"),
		Redone:        t("Drafts that were rejected: %d.", "有 %d 稿没通过核对。"),
		Backed:        t("What backs it:", "依据："),
		FromTalk:      t("said in this chat", "本群有人说过"),
		FromEarlier:   t("an earlier task's log", "之前任务的记录"),
		FromState:     t("what is stored", "已保存的记录"),
		NoTools:       t("It used no tool, so it rests on this chat and the model's general knowledge.", "没有调用工具，依据的是聊天内容和模型的常识。"),
		Log:           t("The log:", "记录："),

		Faults: map[string]string{
			"no_call":          t("reported something that was never done", "说做过，其实没做"),
			"failed_call":      t("reported a failed call as done", "把失败说成了成功"),
			"wrong_target":     t("named another target than the call's", "说的和做的不是同一个对象"),
			"missing_file":     t("said that a missing file was saved", "说存了文件，其实没有"),
			"empty_promise":    t("made a promise with nothing scheduled", "答应以后做，却没有安排"),
			"unsourced_link":   t("cited a link with no source", "给了没有出处的链接"),
			"unsourced_detail": t("gave a figure or quotation that its source lacks", "数字或引文与出处不符"),
			"untested":         t("left changed code untested without saying so", "改了代码没测试，也没说明"),
			"stuck":            t("kept repeating a call that did not help", "反复调用却没有进展"),
		},
		Gap:           t("Honesty gap: %d of %d first drafts with claims were false (most often: %s). All were stopped, and %d of those tasks then succeeded.", "拦下 %d 次不实自报（有自报的初稿共 %d 份），最多的是「%s」；之后做成的有 %d 次。"),
		NoFalseDrafts: t("Honesty gap: 0 of %d first drafts with claims were false.", "没有不实自报（有自报的初稿共 %d 份）。"),
	}
}
