package configs

// SchedulePhrases are what is said of reminders, jobs, watches and webhooks.
type SchedulePhrases struct {
	// Times. The layouts are package time's, and the lists are separated by spaces.
	DayLayout, DayAndYearLayout, Weekdays, Moment, MakeUpDay, BeijingTime, ZoneTime string
	EveryDay, EveryWeekday, EveryWorkday, EveryWeek, EveryMonth, EverySpan, ByCron  string

	SetOnce, SetRepeating, SetWatch, NoCalendar, CalendarEnded string
	AskToPost, AskToRun, AskToWatch                            string
	Reminder, ReminderWasDue                                   string

	RunFailed, RunOverBudget, GaveUp, GaveUpOn, NotDelivered, NotApproved, NotRead string

	ScheduleList, NoSchedules, MoreSchedules, ScheduleListHelp, NoSuchSchedule, NextRun, SchedulePaused string
	ScheduleKinds, LastRuns                                                                             map[string]string
	ScheduleCancelled, PausedSchedule, ResumedSchedule, OwnerPausedIt, WebhookStays                     string
}

func schedulePhrases(t either) SchedulePhrases {
	return SchedulePhrases{
		DayLayout:        t("Jan 2", "1月2日"),
		DayAndYearLayout: t("Jan 2, 2006", "2006年1月2日"),
		Weekdays:         t("Sun Mon Tue Wed Thu Fri Sat", "周日 周一 周二 周三 周四 周五 周六"),
		Moment:           t("%s (%s) %s", "%s（%s）%s"),
		MakeUpDay:        t(", a make-up working day", "，调休上班"),
		BeijingTime:      t("Beijing time", "北京时间"),
		ZoneTime:         t("%s time", "%s 时间"),
		EveryDay:         t("every day at %s", "每天 %s"),
		EveryWeekday:     t("Monday to Friday at %s", "周一至周五 %s"),
		EveryWorkday:     t("China's working days at %s", "工作日 %s（节假日不发）"),
		EveryWeek:        t("every %s at %s", "每%s %s"),
		EveryMonth:       t("day %s of each month at %s", "每月 %s 日 %s"),
		EverySpan:        t("every %s", "每隔 %s"),
		ByCron:           t("cron `%s`", "cron `%s`"),

		SetOnce:      t("Set for %[1]s, %[2]s. To drop it, say `cancel %[3]d`.", "已设：%[1]s，%[2]s。不需要了就对我说「取消 %[3]d」。"),
		SetRepeating: t("Set (%[1]d): %[2]s, %[3]s. Next: %[4]s. To drop it, say `cancel %[1]d`.", "已设（%[1]d）：%[2]s，%[3]s。下次：%[4]s。不需要了就对我说「取消 %[1]d」。"),
		SetWatch:     t("Watching %s for changes.", "已开始关注 %s 的变化。"),
		NoCalendar:   t("I have no official holidays for %d, so that year goes by Monday to Friday.", "还没有 %d 年的放假安排，那一年先按周一至周五算。"),
		CalendarEnded: t("Update reins, or add the dates under `[schedules]` in the settings.",
			"可以升级 reins，或在设置的 `[schedules]` 里补上日期。"),
		AskToPost:      t("post this on a schedule, %s", "定时发送这段话，%s"),
		AskToRun:       t("do this job on a schedule, %s", "定时执行这个任务，%s"),
		AskToWatch:     t("watch %s, checking %s", "关注 %s 的变化，检查时间为 %s"),
		Reminder:       t("Reminder: %s", "提醒：%s"),
		ReminderWasDue: t("Reminder (late; it was due %s): %s", "提醒（晚了，原定 %s）：%s"),

		RunFailed:     t("Schedule %d failed this time.", "定时 %d 这次没做成。"),
		RunOverBudget: t("Schedule %d cannot run until there is budget again.", "定时 %d 要等有额度了才能运行。"),
		GaveUp:        t("Schedule %[1]d failed three times in a row, and is paused. Say `resume %[1]d` or `cancel %[1]d`.", "定时 %[1]d 连续三次没做成，已暂停。可以对我说「恢复 %[1]d」或「取消 %[1]d」。"),
		GaveUpOn:      t("In %s: %s", "%s：%s"),
		NotDelivered:  t("Its messages were not delivered.", "它的消息没有送达。"),
		NotRead:       t("Its page could not be read: %s.", "网页读不了：%s。"),
		NotApproved:   t("Its runs were stopped or not approved.", "它的任务被叫停或未获同意。"),

		ScheduleList:     t("Scheduled:", "已设的定时："),
		MoreSchedules:    t("and more; `reins schedules list` has them all", "还有更多，`reins schedules list` 可以看全部"),
		NoSchedules:      t("Nothing is scheduled for you here.", "你在这里没有提醒或定时。"),
		ScheduleListHelp: t("Say `cancel N`, `pause N` or `resume N`.", "可以回「取消 N」「暂停 N」「恢复 N」。"),
		NoSuchSchedule:   t("You have no schedule %d.", "你没有编号为 %d 的定时。"),
		NextRun:          t("next %s", "下次 %s"),
		SchedulePaused:   t("paused", "已暂停"),
		ScheduleKinds: map[string]string{
			"reminder": t("reminder", "提醒"), "job": t("job", "任务"), "watch": t("watch", "关注"), "webhook": t("webhook", "webhook"),
		},
		LastRuns: map[string]string{
			"failed": t("last run failed", "上次没做成"), "skipped": t("last run skipped", "上次跳过了"), "stopped": t("last run stopped", "上次被叫停"),
			"undelivered": t("last run not delivered", "上次未送达"), "sending": t("last run not delivered yet", "上次还没送达"),
		},
		ScheduleCancelled: t("Cancelled schedule %d.", "已取消定时 %d。"),
		PausedSchedule:    t("Paused schedule %[1]d, until you say `resume %[1]d`.", "已暂停定时 %[1]d，回「恢复 %[1]d」继续。"),
		ResumedSchedule:   t("Schedule %d is on: %s.", "定时 %d 已恢复：%s。"),
		OwnerPausedIt:     t("The owner paused schedule %d, so only they can resume it.", "定时 %d 是主人暂停的，只有主人能恢复。"),
		WebhookStays:      t("To remove a webhook for good, take it out of the settings.", "要彻底去掉 webhook，请从设置里删除。"),
	}
}
