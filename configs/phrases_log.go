package configs

import "reins/internal/toolcall"

// LogPhrases say what the tool log shows.
type LogPhrases struct {
	// What a call did, and what it was to do. Each takes the call's target.
	Deeds, Jobs map[toolcall.Effect]string
	// The same, with no target, for each tool that its effect's words would misdescribe.
	ByTool map[string]ToolWords

	Tried, Because, FoundNothing string
	Outcomes                     map[toolcall.Outcome]string
	Reasons                      map[toolcall.Reason]string
	Times, More                  string

	// The parts of a stopped task's ledger. Each takes a count and a list.
	Ledger      map[toolcall.Outcome]string
	NothingDone string
}

// ToolWords say what a call of one tool did, and what it was to do.
type ToolWords struct{ Deed, Job string }

func logPhrases(t either) LogPhrases {
	did := func(deed, job, chinese string) ToolWords { return ToolWords{t(deed, "已"+chinese), t(job, chinese)} }
	recalled := did("Looked in the chat's history", "look in the chat's history", "查聊天记录")
	return LogPhrases{
		Deeds: map[toolcall.Effect]string{
			toolcall.Search:   t("Searched the web%s", "已搜索%s"),
			toolcall.Fetch:    t("Read a page%s", "已读网页%s"),
			toolcall.Read:     t("Read a file%s", "已读文件%s"),
			toolcall.Write:    t("Saved a file%s", "已保存文件%s"),
			toolcall.Exec:     t("Ran a command%s", "已运行命令%s"),
			toolcall.Remember: t("Saved a note%s", "已记笔记%s"),
			toolcall.Send:     t("Sent a message%s", "已发消息%s"),
			toolcall.Load:     t("Loaded a skill or tool%s", "已加载技能或工具%s"),
			toolcall.Connect:  t("Listed a server's tools%s", "已列出服务的工具%s"),
			toolcall.Other:    t("Used a tool%s", "已调用工具%s"),
		},
		Jobs: map[toolcall.Effect]string{
			toolcall.Search:   t("search the web%s", "搜索%s"),
			toolcall.Fetch:    t("read a page%s", "读网页%s"),
			toolcall.Read:     t("read a file%s", "读文件%s"),
			toolcall.Write:    t("save a file%s", "保存文件%s"),
			toolcall.Exec:     t("run a command%s", "运行命令%s"),
			toolcall.Remember: t("save a note%s", "记笔记%s"),
			toolcall.Send:     t("send a message%s", "发消息%s"),
			toolcall.Load:     t("load a skill or tool%s", "加载技能或工具%s"),
			toolcall.Connect:  t("list a server's tools%s", "列出服务的工具%s"),
			toolcall.Other:    t("use a tool%s", "调用工具%s"),
		},
		ByTool: map[string]ToolWords{
			"recall": recalled, "read_chat": recalled, "read_entry": recalled,

			"ask_user":        did("Asked you a question", "ask you a question", "向你提问"),
			"share_file":      did("Shared a file", "share a file", "发文件"),
			"search_files":    did("Searched the files", "search the files", "搜索文件"),
			"revise_note":     did("Revised a note", "revise a note", "修改笔记"),
			"read_log":        did("Reread an earlier result", "reread an earlier result", "重读之前的结果"),
			"read_settings":   did("Read the settings", "read the settings", "读设置"),
			"schedule":        did("Set a schedule", "set a schedule", "设定时"),
			"watch":           did("Began to watch a page", "watch a page", "关注网页"),
			"change_schedule": did("Changed a schedule", "change a schedule", "修改定时"),
			"cancel_schedule": did("Cancelled a schedule", "cancel a schedule", "取消定时"),
			"list_schedules":  did("Listed the schedules", "list the schedules", "查定时列表"),
			"start_goal":      did("Started a goal", "start a goal", "启动目标任务"),
			"start_coding":    did("Started a coding task", "start a coding task", "启动改代码任务"),
			"read_task":       did("Read a coding task", "read a coding task", "查看改代码任务"),
			"follow_up":       did("Queued a follow-up", "queue a follow-up", "安排后续任务"),
		},

		Tried:        t("Tried to %s", "尝试%s"),
		Because:      t(": %s", "：%s"),
		FoundNothing: t("nothing found", "没有结果"),
		Outcomes: map[toolcall.Outcome]string{
			toolcall.Failed:      t("it failed", "失败"),
			toolcall.Denied:      t("not allowed", "不允许"),
			toolcall.Interrupted: t("interrupted, result unknown", "中断，结果未知"),
			toolcall.NotRun:      t("it never started", "没有开始"),
		},
		Reasons: map[toolcall.Reason]string{
			toolcall.BadArguments: t("it could not be done that way", "做法行不通"),
			toolcall.NotAllowed:   t("not allowed", "不允许"),
			toolcall.NotFound:     t("not found", "找不到"),
			toolcall.DiskFull:     t("the disk is full", "磁盘已满"),
			toolcall.TooLarge:     t("too large", "太大"),
			toolcall.TimedOut:     t("it timed out", "超时"),
			toolcall.Unreachable:  t("no connection", "连不上"),
			toolcall.Refused:      t("the site gave an error", "对方返回错误"),
			toolcall.Unreadable:   t("no readable text", "没有可读的文字"),
			toolcall.Unverified:   t("its text did not pass the check", "内容没通过核对"),
		},
		Times: t(" (%d times)", "（%d 次）"),
		More:  t("and %d more", "另有 %d 项"),

		Ledger: map[toolcall.Outcome]string{
			toolcall.OK:          t("Done (%d): %s", "已完成 %d 项：%s"),
			toolcall.Failed:      t("Failed (%d): %s", "失败 %d 项：%s"),
			toolcall.Interrupted: t("Interrupted, result unknown (%d): %s", "中断 %d 项，结果未知：%s"),
			toolcall.NotRun:      t("Not started (%d): %s", "未开始 %d 项：%s"),
		},
		NothingDone: t("Nothing had been done.", "还没做任何事。"),
	}
}
