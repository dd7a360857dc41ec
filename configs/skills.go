package configs

import "embed"

// Skills holds the skills that reins ships, as skills/NAME/SKILL.md.
//
//go:embed skills
var Skills embed.FS

// SkillPrompt is for finding a skill, or an edit to one, in a chat's tasks.
//
//go:embed prompts/skill.txt
var SkillPrompt string
