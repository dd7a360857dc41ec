package store

import (
	"context"
	"fmt"
	"regexp"
)

// Every query is written for an index, and for a planner that knows nothing of
// the data, as SQLite's. This file has PostgreSQL plan in the same way.

// plannerSettings also keep it from a bitmap scan, which reads all of a chat to find its newest rows.
func plannerSettings() map[string]string {
	return map[string]string{"enable_seqscan": "off", "seq_page_cost": "1", "random_page_cost": "1", "jit": "off"}
}

// keepNoStatistics ends a migration, for the tables that it makes. Statistics taken while the
// queue is empty would have each claim read all of a later backlog, and those of
// a few busy chats would have a quiet one's messages sought through the whole
// table. They would also keep samples of text that has been erased.
func keepNoStatistics(migration []byte) (statements string) {
	for _, table := range regexp.MustCompile(`(?m)^CREATE TABLE (\w+)`).FindAllSubmatch(migration, -1) {
		statements += fmt.Sprintf(`
-- +goose StatementBegin
DO $$ BEGIN EXECUTE (
	SELECT 'ALTER TABLE %s ' || string_agg(format('ALTER %%I SET STATISTICS 0', attname), ', ')
	FROM pg_attribute WHERE attrelid = CAST('%[1]s' AS regclass) AND attnum > 0 AND NOT attisdropped); END $$;
-- +goose StatementEnd
`, table[1])
	}
	return statements
}

// How many statements a plan serves.
const shortestPlan, longestPlan = 1000, 100_000

// replan drops the plans each time that the session has done as much again, and
// no less often than longestPlan. On a small table any index is as good as another.
func (s *pgSession) replan() error {
	if s.statements++; s.statements < s.replanAt || len(s.queued) > 0 || s.conn == nil || s.conn.TxStatus() != 'I' {
		return nil
	}
	s.replanAt = s.statements + min(s.statements, longestPlan)
	s.extendDeadline()
	return s.failure(s.conn.Exec(context.Background(), `DISCARD PLANS`).Close(), `DISCARD PLANS`)
}
