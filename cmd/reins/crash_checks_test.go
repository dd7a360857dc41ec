//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"reins/internal/datadir"
	"reins/internal/standin"
	"reins/internal/store"
)

func (o *ordeal) rows(query string) (rows []string) {
	o.Helper()
	o.must(o.db.Read(o.Context(), func(tx *store.Tx) (err error) {
		rows, err = store.All(tx, store.Value[string], query)
		return err
	}))
	return rows
}

// posts has a job's text in place of the notice that crashes ended it, since that is its one run.
func (o *ordeal) posts() []standin.Post {
	posts := slices.Clone(o.slack.Posts(0))
	for _, job := range o.rows(`SELECT '(task ' || id || ')|' || request FROM bot_tasks WHERE kind = 'job' AND status = 'failed'`) {
		number, text, _ := strings.Cut(job, "|")
		for i := range posts {
			if strings.Contains(posts[i].Text, number) {
				posts[i].Text = text
			}
		}
	}
	return posts
}

// isEffect tells a reminder, a job's result or a relayed message from what merely quotes its text.
func isEffect(text string) bool {
	return regexp.MustCompile(`^(<@\w+> )?(Reminder.*: |re: |From .*\n)?effect\d+(\n|$)`).MatchString(text)
}

// wantOneOutcomeEach goes by what the members saw, and then by what was recorded.
func (o *ordeal) wantOneOutcomeEach() {
	outcomes, keys, toOwner := map[string][]string{}, map[string]bool{}, ""
	for _, post := range o.posts() {
		key := post.Form.Get("metadata")
		if strings.Contains(key, "status-") { // the sign of a slow task, which is removed again
			continue
		}
		if keys[key] {
			o.Errorf("posted twice: %s", post.Text)
		}
		if keys[key] = true; post.Channel == "D0OWNER" {
			toOwner += "\n" + post.Text
		} else if !isEffect(post.Text) && !strings.Contains(post.Text, "needs the owner's OK") {
			outcomes[post.Thread] = append(outcomes[post.Thread], post.Text)
		}
	}
	recorded := tally(o.rows(`SELECT thread FROM bot_tasks WHERE kind = 'answer' AND ended_at > 0`))
	for n, event := range o.asked {
		if len(outcomes[event.TS]) != 1 || recorded[event.TS] != 1 {
			o.Errorf("request %d has %d ended tasks, and the answers %q", n, recorded[event.TS], outcomes[event.TS])
		}
	}
	for number := range o.decided {
		o.equal("answers to the owner's word on "+number, strings.Count(toOwner, "\nApproved "+number+".")+strings.Count(toOwner, "\nDenied "+number+"."), 1)
	}
	o.lacks("the owner's DM", toOwner, "already")
}

func tally(words []string) map[string]int {
	counts := map[string]int{}
	for _, word := range words {
		counts[word]++
	}
	return counts
}

// wantNoEffectTwice holds the log to what happened: once if it says ok, never if the call did not begin, and else at most once.
func (o *ordeal) wantNoEffectTwice() {
	o.mu.Lock()
	defer o.mu.Unlock()
	traces := slices.Concat(o.fetched, o.rows(`SELECT text FROM messages JOIN notes ON message_id = id`))
	workspaces := datadir.Workspaces
	if standin.OnPostgres() {
		workspaces = filepath.Join(datadir.Cache, "files")
	}
	files, err := filepath.Glob(filepath.Join(o.dir, workspaces, "*", "*", "effects"))
	o.must(err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		o.must(err)
		traces = append(traces, string(text))
	}
	for _, post := range o.posts() {
		if isEffect(post.Text) {
			traces = append(traces, post.Text)
		}
	}
	effect := regexp.MustCompile(`effect\d+`)
	count := func(texts []string) map[string]int { return tally(effect.FindAllString(strings.Join(texts, " "), -1)) }
	happened := count(traces)
	ok := count(o.rows(`SELECT args FROM tool_use_log WHERE outcome = 'ok'`))
	unknown := count(o.rows(`SELECT args FROM tool_use_log WHERE outcome = 'interrupted'`))
	for n := range o.asked {
		if word := fmt.Sprint("effect", n); happened[word] < ok[word] || happened[word] > min(1, ok[word]+unknown[word]) {
			o.Errorf("%s happened %d times, by %d calls that are ok and %d interrupted", word, happened[word], ok[word], unknown[word])
		}
	}
	if len(ok) == 0 {
		o.Error("no call had an effect")
	}
}

func (o *ordeal) wantNothingHalfDone() {
	for what, query := range map[string]string{
		"calls left open, or failed": `SELECT tool || ' ' || outcome || ': ' || output FROM tool_use_log WHERE outcome NOT IN ('ok', 'interrupted', 'not_run', 'denied')`,
		"calls denied unasked":       `SELECT output FROM tool_use_log WHERE outcome = 'denied' AND output NOT LIKE '%too many requests from this chat%' AND task_id NOT IN (SELECT task_id FROM approvals WHERE status = 'denied')`,
		"calls begun despite a no":   `SELECT args FROM tool_use_log WHERE started_at > 0 AND task_id IN (SELECT task_id FROM approvals WHERE status = 'denied')`,
		"approvals left open":        `SELECT action FROM approvals WHERE status = 'pending'`,
		"letters not delivered":      `SELECT status || ': ' || text FROM outbox WHERE status <> 'sent'`,
		"tasks that failed early":    `SELECT request || ': ' || cause FROM bot_tasks WHERE status = 'failed' AND crashes < 10`,
		"lessons drawn twice":        `SELECT min(text) FROM lessons GROUP BY task_id, topic HAVING count(*) > 1`,
		"rules proposed twice":       `SELECT min(text) FROM proposals GROUP BY chat, topic HAVING count(*) > 1`,
	} {
		o.equal(what, o.rows(query), []string{})
	}
}
