package configs

// SelfPhrases are what is said when reins changes its own settings or binary.
type SelfPhrases struct {
	Started, Question, Unset, GoesTo, KeyGoesTo string
	Probed, ProbedAfter                         string
	Invalid, ProbeFailed, Same                  string
	Live, LiveAtNextStart, Restored             string
	UndoneAlready, ChangedSince                 string
	SettingsInCluster, BinaryInCluster          string
	Faults                                      map[string]string
}

func selfPhrases(t either) SelfPhrases {
	return SelfPhrases{
		Started:     t("Task %d will check the new settings, and then ask you.", "任务 %d 会先检查新设置，再请你确认。"),
		Question:    t("change the settings and restart:", "修改设置并重启："),
		Unset:       t("(not set)", "（未设置）"),
		GoesTo:      t("! %s will connect to %s", "! %s 将连接 %s"),
		KeyGoesTo:   t("! %s will send its key to %s", "! %s 将把密钥发往 %s"),
		Probed:      t("%s answered a test call.", "%s 已通过试调用。"),
		ProbedAfter: t("%s gets a test call after your yes.", "%s 会在你同意后试调用。"),

		Invalid:     t("The settings are unchanged, because the new ones are not valid:", "设置没有改动，因为新设置无效："),
		ProbeFailed: t("The settings are unchanged, because %s failed its test call:", "设置没有改动，因为 %s 试调用失败："),
		Same:        t("The settings already say that.", "设置本来就是这样。"),
		Live:        t("The new settings are in force. `undo %d` takes them back.", "新设置已生效。要改回去就说「撤销 %d」。"),
		LiveAtNextStart: t("The new settings are saved, and apply when reins next starts. `undo %d` takes them back.",
			"新设置已保存，下次启动 reins 时生效。要改回去就说「撤销 %d」。"),
		Restored: t("The old settings stay in force: %s.", "仍沿用旧设置：%s。"),

		UndoneAlready: t("The settings of task %d are no longer in force.", "任务 %d 改的设置已不再生效。"),
		ChangedSince:  t("I took nothing back, because %s has been changed again since.", "没有撤销，因为 %s 之后又被改过。"),

		SettingsInCluster: t("The settings are unchanged. With PostgreSQL each node reads its own file, and a change from here would reach only one. Edit `reins.toml` on every node, and run `reins reload` there.",
			"设置没有改动。使用 PostgreSQL 时每个节点各读各的设置文件，在这里改只会改到其中一个。请在每个节点上修改 `reins.toml`，再运行 `reins reload`。"),
		BinaryInCluster: t("With PostgreSQL I do not replace my own binary: only one node would get it. Merge the branch, and upgrade each node.",
			"使用 PostgreSQL 时我不会替换自己的程序，因为只有一个节点会换上新版。请合并分支，再逐个升级节点。"),

		Faults: map[string]string{
			"exited":      t("reins ended during the trial", "试运行时 reins 退出了"),
			"hung":        t("reins did not answer its probe", "试运行时 reins 没有响应"),
			"panicked":    t("a task crashed during the trial", "试运行时有任务崩溃"),
			"channel":     t("a channel did not come back", "有渠道没能重新连上"),
			"interrupted": t("the trial was cut short", "试运行被中断"),
			"install":     t("the file could not be replaced", "文件无法替换"),
		},
	}
}
