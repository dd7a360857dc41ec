package tasks

import (
	"reins/internal/chat"
	"reins/internal/store"
)

// CameFromOutside reports whether text came into a chat from a person, a site,
// or a file that no task can have written, rather than from the model.
func CameFromOutside(tx *store.Tx, in chat.ID, text string) (bool, error) {
	return store.Exists(tx, `
		WITH calls AS (
			SELECT tool, effect, outcome, output FROM tool_use_log
			WHERE task_id IN (SELECT task_id FROM messages WHERE chat = $1 AND role = 'answer' UNION SELECT id FROM bot_tasks WHERE ended_at = 0 AND chat = $1))
		SELECT 1 FROM messages WHERE chat = $1 AND role IN ('talk', 'request') AND sender <> '' AND instr(text, $2) > 0
		UNION ALL SELECT 1 FROM calls WHERE outcome = 'ok' AND instr(output, $2) > 0 AND (effect IN ('fetch', 'search')
			OR tool = 'read_file' AND NOT EXISTS (SELECT 1 FROM calls WHERE effect IN ('write', 'exec') AND outcome IN ('ok', 'failed', 'interrupted')))`,
		in, text)
}
