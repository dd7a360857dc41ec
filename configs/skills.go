package configs

import "embed"

// Skills holds the skills that reins ships, as skills/NAME/SKILL.md.
//
//go:embed skills
var Skills embed.FS
