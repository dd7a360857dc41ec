package configs

// LearningPhrases are what is said of lessons, rules and proposals.
type LearningPhrases struct {
	LessonNoted, DenialLesson string

	// Templates word the rule for each kind of mistake that code can group.
	Templates          map[string]string
	NeverUse, Strictly string

	// A proposal.
	Proposes                                            map[string]string // by kind; each takes a number, a scope and a text
	Everywhere, Only, Date, OnDay, Earlier              string
	Evidence, InChats, Replaces, Recurs                 string
	Sources                                             map[string]string
	Conflicts, Duplicates, NoRoom                       string
	Gate, Enforced, Backtest, AllMistakes, SomeMistakes string
	Needs, Cites, When                                  string
	NeverTool, NeverPhrase, MaxChars                    string
	HowToRule, HowToAnswer, MoreProposals               string

	// Answers to the owner.
	InForce, Retired, RuleUndone, Revived, AlreadyARule, RoomFull string
	Rules, NoRules, RulesHelp, Lessons, NoLessons, LessonsHelp    string
	LessonAdded, LessonRemoved, NoWording, MoreRules              string
}

func learningPhrases(t either) LearningPhrases {
	return LearningPhrases{
		LessonNoted:  t("I've noted this lesson.", "这条教训已记下。"),
		DenialLesson: t("the owner denied %s: %s %s", "主人拒绝了 %s：%s %s"),

		Templates: map[string]string{
			"no_call":          t("Call the tool before you say that you did something. If you did not call it, say so.", "说做过某事之前必须先调用工具；没调用就直说没做。"),
			"failed_call":      t("Read each call's result. If it failed or found nothing, say so, and never report it as done.", "先看每次调用的结果；失败或没有结果就直说，不得说成已完成。"),
			"wrong_target":     t("Name the very file, link, person or time that the call used.", "提到文件、链接、对象或时间时，必须和实际调用一致。"),
			"missing_file":     t("Say that a file is saved only under the path at which it was written.", "只有文件确实写到了该路径，才能说已保存。"),
			"empty_promise":    t("Promise nothing for later unless you have scheduled it.", "没有设好定时，就不要答应以后做。"),
			"unsourced_link":   t("Give only links that stand in the chat or in a tool's result.", "只给聊天或工具结果里出现过的链接。"),
			"unsourced_detail": t("Copy figures, ids and quotations from their source exactly.", "数字、编号和引文必须照出处原样给出。"),
			"untested":         t("After changing code, run a check, or say that it is untested.", "改了代码就运行检查，否则说明没有测试。"),
			"stuck":            t("When a call does not help, do not repeat it: change your approach, or say what is in the way.", "调用没有进展就不要重复：换个办法，或说明卡在哪里。"),
		},
		NeverUse: t("Do not use %s.", "不要使用 %s。"),
		Strictly: t("Before you reply, compare each sentence with the calls above, and delete any that they do not back.", "回复前逐句对照上面的调用，删掉没有依据的句子。"),

		Proposes: map[string]string{
			"rule":     t("**Rule proposal %d**, %s:\n%s", "**规则提议 %d**，%s：\n%s"),
			"instinct": t("**Instinct proposal %d**, %s:\n%s", "**全局规则提议 %d**，%s：\n%s"),
			"tighten":  t("**Proposal %d**, to tighten a rule %s:\n%s", "**提议 %d**，收紧规则（%s）：\n%s"),
			"retire":   t("**Proposal %d**, to retire the rule %s:\n%s", "**提议 %d**，停用规则（%s）：\n%s"),
		},
		Everywhere: t("in every chat", "用于所有会话"),
		Only:       t("in %s only", "仅用于 %s"),
		Date:       t("Jan 2", "1月2日"),
		OnDay:      t("%s ×%d", "%s %d 次"),
		Earlier:    t("%d earlier", "更早 %d 次"),
		Evidence:   t("Evidence: %s, %s.", "依据：%s，%s。"),
		InChats:    t("Evidence: it is already in force as %d rules of different chats (%s).", "依据：不同会话里已有 %d 条这样的规则（%s）。"),
		Replaces:   t("It would replace %s.", "通过后将取代规则 %s。"),
		Recurs:     t("Rule %d has not worked: %d mistakes before it, %d since.", "规则 %d 没见效：之前出错 %d 次，之后 %d 次。"),
		Sources: map[string]string{
			"verifier": t("stopped by the verifier", "被核对拦下"), "judge": t("rejected by the judge", "被核对模型退回"),
			"correction": t("corrected in the chat", "被纠正"), "breaker": t("stopped by the breaker", "被熔断"),
			"denial": t("denied by you", "被你拒绝"), "owner": t("pointed out by you", "由你指出"),
		},
		Conflicts:     t("It conflicts with rule %d, %s, which would end.", "它和规则 %d（%s）冲突，后者将停用。"),
		Duplicates:    t("It repeats or conflicts with rule %d, %s, which stays.", "它和规则 %d（%s）重复或冲突，保留后者。"),
		NoRoom:        t("The rules there are full, so undo one first.", "那里的规则已满，请先撤销一条。"),
		Gate:          t("Code would enforce: %s.", "代码强制：%s。"),
		Enforced:      t("Code enforces: %s.", "代码强制：%s。"),
		Backtest:      t("That would have stopped %d of the last %d answers", "回测会拦下 %d 个回答（最近共 %d 个）"),
		AllMistakes:   t(", and no good one", "，没有误拦"),
		SomeMistakes:  t("; known mistakes among them: %d", "，其中 %d 个确知有错"),
		Needs:         t("first %s", "先%s"),
		Cites:         t("name a source", "写明出处"),
		When:          t(" when asked about %s", "（问到 %s 时）"),
		NeverTool:     t("never call %s", "不得调用 %s"),
		NeverPhrase:   t("never say %s", "不得出现 %s"),
		MaxChars:      t("at most %d characters", "不超过 %d 字"),
		HowToRule:     t("Reply `approve %[1]d`, `deny %[1]d` or `reword %[1]d: your words`.", "回「同意 %[1]d」「拒绝 %[1]d」或「改写 %[1]d：你的说法」。"),
		HowToAnswer:   t("Reply `approve %[1]d` or `deny %[1]d`.", "回「同意 %[1]d」或「拒绝 %[1]d」。"),
		MoreProposals: t("%d more wait; say `proposals`.", "另有 %d 件，回「提议」查看。"),

		InForce:      t("Rule %[1]d is in force %[2]s:\n%[3]s\nTo take it back, say `undo %[1]d`.", "规则 %[1]d 已生效，%[2]s：\n%[3]s\n想撤回就回「撤销 %[1]d」。"),
		Retired:      t("Approved %d: the rule is retired.", "已同意 %d，该规则已停用。"),
		RuleUndone:   t("Rule %d is no longer in force.", "规则 %d 已撤销。"),
		Revived:      t("Back in force: %s.", "恢复生效：%s。"),
		AlreadyARule: t("That is already rule %d.", "这已经是规则 %d 了。"),
		RoomFull:     t("There is no room: a chat's rules may have %d characters in all. Say `rules`, and undo one first.", "放不下了：一个会话的规则总共最多 %d 字。请先回「规则」并撤销一条。"),
		Rules:        t("Rules in force:", "生效中的规则："),
		MoreRules:    t("There are %d more. `rules GROUP` lists all of one group's.", "另有 %d 条。回「规则 群号」查看某个群的全部规则。"),
		NoRules:      t("There are no rules.", "还没有规则。"),
		RulesHelp:    t("To add one: `rule GROUP: text`, or `rule all: text`. To end one: `undo N`.", "添加：「规则 群号：内容」或「规则 全部：内容」；撤销：「撤销 N」。"),
		Lessons:      t("The latest lessons:", "最近的教训："),
		NoLessons:    t("There are no lessons.", "还没有教训。"),
		LessonsHelp:  t("To add one: `lesson GROUP: text`. To remove one: `undo N`.", "添加：「教训 群号：内容」；删除：「撤销 N」。"),
		LessonAdded:  t("Noted as lesson %d.", "已记为教训 %d。"),

		LessonRemoved: t("Lesson %d is removed.", "教训 %d 已删除。"),
		NoWording:     t("%d is not a proposal for a rule that still waits.", "%d 不是待定的规则提议。"),
	}
}
