package configs

// SkillPhrases are for proposals on skills.
type SkillPhrases struct {
	ProposesSkill map[string]string

	SkillIsShared, SkillInForce, SkillUndone string
}

func skillPhrases(t either) SkillPhrases {
	return SkillPhrases{
		ProposesSkill: map[string]string{
			"skill": t("**Proposal %d**: a new skill, %s. In %s, tasks %s did this well.",
				"**提议 %d**：新技能 %s。%s 的任务 %s 都做成了这类事。"),
			"skill_edit": t("**Proposal %d**: add this to the skill %s. In %s, tasks %s used it and went wrong.",
				"**提议 %d**：给技能 %s 补充下面的内容。%s 的任务 %s 用了它，但出了错。"),
		},
		SkillIsShared: t("It was written from that chat's talk, and every chat will be able to read it. Deny it if any of it is private.",
			"它是根据那个聊天的内容写的，批准后所有聊天都能读到。如有不宜公开的内容，请拒绝。"),
		SkillInForce: t("Proposal %[1]d is in force in every chat. `undo %[1]d` takes it back.", "提议 %[1]d 已在所有聊天生效。回复 `撤销 %[1]d` 可收回。"),
		SkillUndone:  t("Proposal %d is taken back, and no skill has its text now.", "提议 %d 已撤销，技能里不再有它的内容。"),
	}
}
