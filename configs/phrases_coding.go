package configs

// CodingPhrases are what is said of coding tasks.
type CodingPhrases struct {
	Start, Started, AwaitsTurn, Undoing           string
	Ask, Landed                                   map[string]string // by the way of landing
	AndDeploy, Interrupted, DiffOf, DiffCut       string
	Commit, Passed, Changed, Deployed, HowToUndo  string
	NotConfirmed, NotLanded, Kept, HowToRetry     string
	StepFailed, RolledBack, NoChange, KeptMoving  string
	Unregistered, CannotStart, InTheWay, NoReview string
	CannotLand, DeployedOnly, CannotUndo, AtLimit string
	Overtaken, GoesOn, Moved, MovedWhileLanding   string
	Faults, Warnings                              map[string]string
}

func codingPhrases(t either) CodingPhrases {
	return CodingPhrases{
		Start:      t("start this coding task in %s", "在 %s 里开始这个编码任务"),
		Started:    t("Task %[1]d will work on this in %[2]s; `stop %[1]d` ends it.", "任务 %[1]d 会在 %[2]s 里做这件事，想停就说「停 %[1]d」。"),
		AwaitsTurn: t("Task %d is waiting for another change to the same repository.", "任务 %d 在等同一仓库的另一个改动。"),
		Undoing:    t("Task %[2]d will revert the change of task %[1]d, and ask you before it lands.", "任务 %[2]d 会还原任务 %[1]d 的改动，合入前会先问你。"),
		Ask: map[string]string{
			ByMerge:       t("merge this into %s of %s", "把这个改动合入 %s（%s）"),
			ByPush:        t("push this as a branch off %s of %s", "把这个改动作为 %s 的分支推送（%s）"),
			ByPullRequest: t("open a pull request for this against %s of %s", "为这个改动向 %s 发起合并请求（%s）"),
		},
		Landed: map[string]string{
			ByMerge:       t("Merged %s into %s.", "已把 %s 合入 %s。"),
			ByPush:        t("Pushed %s as %s.", "已把 %s 推送为 %s。"),
			ByPullRequest: t("Opened a pull request for %s: %s", "已为 %s 发起合并请求：%s"),
		},
		AndDeploy:   t(", and deploy it", "，并部署"),
		Interrupted: t("An earlier deploy of it was interrupted, and its effect is unknown.", "上一次部署被中断，结果未知。"),
		DiffOf:      t("The diff of task %d:", "任务 %d 的改动："),
		DiffCut:     t("That is not all of it. The whole: %s", "以上不是全部。完整内容：%s"),
		Commit:      t("Commit %s, on the branch %s", "提交 %s，在分支 %s 上"),
		Passed:      t("Passed: %s.", "已通过：%s。"),
		Changed:     t("Changed: %s.", "改动了：%s。"),
		HowToUndo:   t("`undo %d` reverts it.", "想还原就说「撤销 %d」。"),
		Deployed:    t("It was deployed, and still is.", "它已经部署，目前仍在运行。"),

		NotConfirmed: t("**Not confirmed.** %d rounds failed.", "**未能确认。**%d 轮都没有通过。"),
		NotLanded:    t("**Not landed.**", "**没有合入。**"),
		Kept:         t("The change is on %s, unmerged.", "改动在分支 %s 上，尚未合入。"),
		HowToRetry:   t("`retry %d` tries again.", "想再试就说「重试 %d」。"),
		StepFailed:   t("The step %s failed:", "步骤 %s 失败："),
		RolledBack:   t("It was rolled back.", "已回滚。"),
		Overtaken:    t("The change does not fit with what has landed meanwhile.", "这个改动和其间合入的改动不兼容。"),
		GoesOn:       t("Task %d works on it again, and will ask again.", "任务 %d 会重做，做完再请求同意。"),
		NoChange:     t("There was nothing to change.", "没有需要改动的地方。"),
		KeptMoving:   t("The branch kept changing under it.", "目标分支一直在变。"),
		Unregistered: t("No repository %s is open to this task.", "这个任务不能使用仓库 %s。"),
		CannotStart:  t("The work could not go on: %s", "无法继续：%s"),
		InTheWay:     t("The main checkout has uncommitted changes to %s.", "主工作区里 %s 有未提交的改动。"),
		NoReview:     t("The reviewer gave no verdict.", "审查模型没有给出结论。"),
		CannotLand:   t("git refused: %s", "git 拒绝了：%s"),
		DeployedOnly: t("Deploying the earlier commit again failed too, so look at what is running.", "重新部署原来的提交也失败了，请检查正在运行的版本。"),
		AtLimit:      t("It reached the limit `%s`, which the settings can raise.", "它用完了 `%s` 的限额，可以在设置里调高。"),
		CannotUndo:   t("Task %d merged nothing that can be reverted.", "任务 %d 没有可还原的合入。"),

		Moved: t("The node that held this change has gone.", "存放这个改动的节点已经离线。"),
		MovedWhileLanding: t("The node that was landing it has gone. It may have been deployed, merged or pushed there, so look before you try again.",
			"正在合入它的节点已经离线。它可能已在那里部署、合入或推送，重试前请先检查。"),

		Faults: map[string]string{
			"maker":    t("The maker did not finish.", "编写方没有做完。"),
			"report":   t("The maker's report did not match git and the log.", "编写方的自述与 git 和日志不符。"),
			"change":   t("The maker changed nothing, or too much to review.", "编写方没有改动，或改动太大无法审查。"),
			"review":   t("The reviewer objected to the diff.", "审查模型不认可这个改动。"),
			"checkout": t("The main checkout changed while the maker ran: %s.", "编写方运行期间主工作区变了：%s。"),
		},
		Warnings: map[string]string{
			"deleted":  t("Note: it deletes the test file %s.", "注意：删除了测试文件 %s。"),
			"weakened": t("Note: it removes, changes or skips a test or an assertion in %s.", "注意：%s 里有测试或断言被删除、改动或跳过。"),
			"checks":   t("Note: it changes %s, which defines a check. The checks ran with the old one.", "注意：改动了定义检查的 %s。检查用的是改动前的版本。"),
			"binary":   t("Note: the diff cannot show the binary file %s.", "注意：二进制文件 %s 无法在差异中显示。"),
			"checkout": t("Note: %s changed in the main checkout meanwhile.", "注意：其间主工作区的 %s 变了。"),
		},
	}
}
