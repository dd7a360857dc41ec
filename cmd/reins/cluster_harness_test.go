//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"reins/internal/standin"
	"reins/internal/store"
)

// cluster is several `reins run`, each with a data folder of its own, on one database.
type cluster struct {
	*site
	db       *store.DB
	settings string
	nodes    []*node
}

type node struct {
	*site
	*process
}

func startCluster(t testing.TB, url string, worker standin.Script, settings string) *cluster {
	s := startSite(t, worker, standin.Passes)
	s.slack.Spread()
	db, err := store.Server{URL: url}.Open(t.Context(), s.dir, nil, standin.Log(t))
	s.must(err)
	t.Cleanup(func() { s.must(db.Close()) })
	return &cluster{site: s, db: db, settings: fmt.Sprintf("%s\n[database]\nurl = %q\n", settings, url)}
}

func (c *cluster) add(count int) {
	for range count {
		n := &node{site: &site{TB: c.TB, dir: c.TempDir(), model: c.model, slack: c.slack}}
		n.configure(c.settings)
		n.boot()
		c.nodes = append(c.nodes, n)
	}
}

func (n *node) boot() {
	n.process = n.startUntil(n.Context(), "", "run")
	n.log.Await("connected to Slack")
}

// holder is the name under which a node holds its rows.
func (n *node) holder() string {
	name, err := os.ReadFile(filepath.Join(n.dir, "locks", "0.holder"))
	n.must(err)
	return string(name)
}

// value waits until a query has a row.
func (c *cluster) value(query string, args ...any) (value string) {
	c.Helper()
	value, err := c.awaitValue(standin.Context(c), query, args...)
	c.must(err)
	return value
}

func (c *cluster) awaitValue(ctx context.Context, query string, args ...any) (value string, err error) {
	err = c.db.Await(ctx, func(tx *store.Tx) (found bool, err error) {
		value, found, err = store.One(tx, store.Value[string], query, args...)
		return found, err
	})
	return value, err
}

// leader is the node that has a duty.
func (c *cluster) leader(duty string) *node {
	c.Helper()
	holder := c.value(`SELECT holder FROM duties WHERE name = $1`, duty)
	i := slices.IndexFunc(c.nodes, func(n *node) bool { return n.holder() == holder })
	if i < 0 {
		c.Fatalf("%s is with %s, who is no node", duty, holder)
	}
	return c.nodes[i]
}

// takenOver has a row once a holder has nothing left, and others have all its duties.
const takenOver = `SELECT 'yes' WHERE NOT EXISTS (SELECT 1 FROM seats WHERE holder = $1
	UNION ALL SELECT 1 FROM bot_tasks WHERE at_head AND holder = $1 UNION ALL SELECT 1 FROM outbox WHERE at_head AND holder = $1)
	AND (SELECT count(*) FROM duties WHERE name IN ('scheduler', 'reflection', 'channel slack')) = 3`
