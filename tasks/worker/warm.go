package worker

import (
	"encoding/json"

	"reins/gates/verify"
	"reins/internal/goal"
	"reins/internal/llm"
	"reins/tasks"
)

// Warm builds the tables that every answer needs, and that the first would otherwise wait for.
func Warm() {
	llm.Warm()
	_, _ = json.Marshal(tasks.StepBody{}) // for what encoding/json learns of the type
	goal.Read("")
	complaint()
	verify.Audit("", verify.Evidence{})
}
