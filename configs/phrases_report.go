package configs

// ReportPhrases make up the nightly report.
type ReportPhrases struct {
	ToDecide, NothingToDecide, DayTasks, Mostly  string
	RuleWorks, RuleFails, RuleMixed, GateStopped string
	DaySpending, AllDelivered, Undelivered       string
	NotesTidied                                  string
}

func reportPhrases(t either) ReportPhrases {
	return ReportPhrases{
		ToDecide:        t("%s: %d for you to decide.", "%s：%d 件事等你定。"),
		NothingToDecide: t("%s: nothing for you to decide.", "%s：没有要你定的事。"),
		DayTasks:        t("Tasks: %d; %d achieved, %d not%s, %d stopped.", "任务 %d 个：完成 %d，没做成 %d%s，叫停 %d。"),
		Mostly:          t(" (mostly: %s)", "（多为%s）"),
		RuleWorks:       t("Rule %d works: %d mistakes before it, none since", "规则 %d 有效：之前出错 %d 次，之后没有"),
		RuleFails:       t("Rule %d is not working: %d mistakes before it, %d since", "规则 %d 没见效：之前出错 %d 次，之后 %d 次"),
		RuleMixed:       t("Rule %d: %d mistakes before it, %d since", "规则 %d：之前出错 %d 次，之后 %d 次"),
		GateStopped:     t("; its gate stopped %d", "；代码拦下 %d 次"),
		DaySpending:     t("Spent: %s.", "花费：%s。"),
		AllDelivered:    t("All messages were delivered.", "消息全部发出。"),
		Undelivered:     t("Messages not delivered: %d.", "%d 条消息没发出去。"),
		NotesTidied:     t("Notes merged or closed: %d.", "合并或关闭了 %d 条笔记。"),
	}
}
