//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reins/internal/datadir"
	"reins/internal/standin"
)

func TestOldTrailsLoseTheirBulkAndNothingThatIsNeeded(t *testing.T) {
	const quoted = "the launch code is tangerine"
	works := []say{
		{Uses: []use{{Tool: "write_file", Args: fmt.Sprintf(`{"path":"a.md","content":%q}`, quoted+strings.Repeat(" bulk", 1000))}}},
		{Uses: []use{{Tool: "read_file", Args: `{"path":"a.md"}`}}},
		{Text: "I saved it to a.md."},
	}
	s := newSite(t, standin.InTurn(works...), standin.Passes)
	s.chat(quoted+"\n", "--as", "old")
	s.model.Rescript(standin.InTurn(append([]say{{Text: "I saved it to a.md."}}, works...)...), standin.Passes)
	s.chat("save it\n", "--as", "caught")
	const ago = " - 8640000000" // 100 days
	s.exec(`UPDATE bot_tasks SET created_at = created_at` + ago + `, ended_at = ended_at` + ago)
	s.exec(`UPDATE outbox SET created_at = created_at` + ago + `, ended_at = ended_at` + ago)
	s.exec(`INSERT INTO tallies (name, count, ends_at) VALUES ('over', 1, 1)`)
	s.model.Rescript(standin.InTurn(works...), standin.Passes)
	s.chat("save it\n", "--as", "recent")
	leftover := filepath.Join(s.dir, datadir.ScratchPrefix+"1")
	s.must(os.Mkdir(leftover, 0o700))
	s.must(os.Chtimes(leftover, time.Time{}, time.Now().AddDate(0, 0, -2)))
	why := s.chat("why\n", "--as", "old")
	stats, _ := s.reins("", "stats")

	s.model.Rescript(standin.Always("{}"), standin.Passes)
	s.reins("", "reflect")
	s.reins("", "reflect")
	shown, _ := s.reins("", "tasks", "show", "1")
	s.contains("the old trail", shown, "write_file", "a.md", "I saved it to a.md.", "verdict: pass")
	s.equal("words of trimming", strings.Count(shown, "This trail was trimmed"), 1)
	s.equal("tasks that have their bulk", s.count(`SELECT count(DISTINCT task_id) FROM (SELECT task_id, body AS text FROM task_steps
		UNION ALL SELECT task_id, args || output FROM tool_use_log) AS texts WHERE text LIKE '%bulk%'`), 2) // the lesson's, and the recent one
	s.equal("the old reply", s.count(`SELECT count(*) FROM outbox WHERE task_id = 1 AND created_at < (SELECT max(created_at) FROM outbox) - 86400000`), 0)
	s.equal("ended tallies", s.count(`SELECT count(*) FROM tallies WHERE name = 'over'`), 0)
	_, err := os.Stat(leftover)
	s.equal("the leftover is gone", os.IsNotExist(err), true)

	s.equal("why", s.chat("why\n", "--as", "old"), why)
	after, _ := s.reins("", "stats")
	s.equal("the statistics", after, stats)
	s.reins("", "context", "show", "--task", "1")
	s.reins("", "memory", "erase", "--member", "old")
	s.equal("the erased words", s.count(`SELECT count(*) FROM bot_tasks WHERE request LIKE '%tangerine%'`), 0)
}
