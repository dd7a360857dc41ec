package configs

// LoopPhrases are what is said of goals, steps, sub-agents and follow-ups.
type LoopPhrases struct {
	MustPass, MustExist, MustHold                     string
	GoalStarted, DoneWhen, FollowsUp, GoOn, EachRound string
	GoalMet, AlreadyMet, Progress                     string
	NoProgress, TooManyRounds, Uncheckable            string
	StepStopped, StepSkipped, StepFellBack            string
	Unmet, InRound, AtStep                            string
	HowToReply, NoQuestion                            string
	AwaitsAnswer, AwaitsChildren, AwaitsTask          string
}

func loopPhrases(t either) LoopPhrases {
	return LoopPhrases{
		MustPass:    t("%s passes", "%s 通过"),
		MustExist:   t("%s exists", "%s 存在"),
		MustHold:    t("the judge agrees: %s", "核对模型认可：%s"),
		GoalStarted: t("Task %[1]d will work on this; `stop %[1]d` ends it.", "任务 %[1]d 会一直做到达标，想停就说「停 %[1]d」。"),
		DoneWhen:    t("It is done when:", "验收标准："),
		FollowsUp:   t("Task %[1]d follows; `cancel %[1]d` drops it.", "接下来是任务 %[1]d；不需要就说「取消 %[1]d」。"),
		GoOn:        t("go on with this follow-up task", "接着做这个后续任务"),
		EachRound: t("It is the task's acceptance check, so it runs again after each round, on files that the task may have changed.",
			"这是该任务的验收命令，每轮结束都会再运行，届时工作区的文件可能已被改动。"),

		GoalMet:       t("Checked after round %d:", "第 %d 轮后验收通过："),
		AlreadyMet:    t("There was nothing to do. Checked:", "不用再做，验收已经通过："),
		Progress:      t("Task %d is still at it: %d of %d criteria are met after round %d.", "任务 %d 还在做：已达标 %d / %d 项，做了 %d 轮。"),
		NoProgress:    t("Three rounds made no progress, so I stopped.", "连续三轮没有进展，先停下了。"),
		TooManyRounds: t("I stopped after %d rounds.", "做了 %d 轮仍未达标，先停下了。"),
		Uncheckable:   t("I may not run the check here, so I stopped.", "这里不能运行验收命令，先停下了。"),
		StepStopped:   t("I stopped at the step %s, which had used its tries.", "步骤 %s 的尝试次数用完了，到此停止。"),
		StepSkipped:   t("The step %s was skipped, as it had used its tries.", "步骤 %s 的尝试次数用完了，已跳过。"),
		StepFellBack:  t("The step %s used its tries, and took its fallback.", "步骤 %s 的尝试次数用完了，改用了备用办法。"),
		Unmet:         t("Not met:", "未达标："),
		InRound:       t("Round %d.", "第 %d 轮。"),
		AtStep:        t("Step %d of %d, %s, try %d.", "第 %d 步（共 %d 步）%s，第 %d 次尝试。"),

		HowToReply:     t("(Task %[1]d waits. Reply now, or later with `answer %[1]d: …`.)", "（任务 %[1]d 在等你。可以直接回复，或之后说「回答 %[1]d：…」。）"),
		NoQuestion:     t("Task %d is not waiting for your answer.", "任务 %d 没有在等你回答。"),
		AwaitsAnswer:   t("Task %d is waiting for your answer.", "任务 %d 在等你回答。"),
		AwaitsChildren: t("Task %d is waiting for its sub-agents.", "任务 %d 在等子任务。"),
		AwaitsTask:     t("Task %d starts when the one before it has replied.", "任务 %d 等前一个任务回复后开始。"),
	}
}
