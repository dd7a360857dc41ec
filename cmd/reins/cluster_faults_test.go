//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"reins/internal/standin"
)

const stormLanes, stormRounds = 500, 10

// storm is a cluster under load, to which things happen.
type storm struct {
	*cluster
	server   *standin.Postgres
	random   *rand.Rand
	takeover time.Duration // the longest
}

// A mishap begins, and returns what waits for the cluster to cope and then ends it.
type mishap func(*storm) (mend func())

func (s *storm) anyNode() *node { return s.nodes[s.random.IntN(len(s.nodes))] }

// fell signals a node, and returns what waits until the others have all its work.
func (s *storm) fell(n *node, signal syscall.Signal) (awaitTakeover func()) {
	holder, ctx, began := n.holder(), standin.Context(s), time.Now()
	s.must(n.Process.Signal(signal))
	var watching errgroup.Group
	watching.Go(func() error {
		_, err := s.awaitValue(ctx, takenOver, holder)
		s.takeover = max(s.takeover, time.Since(began))
		return err
	})
	return func() { s.must(watching.Wait()) }
}

func killTheSender(s *storm) func() {
	n := s.leader("channel slack")
	awaitTakeover := s.fell(n, syscall.SIGKILL)
	return func() {
		awaitTakeover()
		n.kill()
		n.boot()
	}
}

func restartANode(s *storm) func() {
	n := s.anyNode()
	holder := n.holder()
	n.kill()
	n.boot()
	s.equal("seats of the killed process, once its successor runs", s.value(`SELECT count(*) FROM seats WHERE holder = $1`, holder), 0)
	return func() {}
}

func freeze(pick func(*storm) *node) mishap {
	return func(s *storm) func() {
		n := pick(s)
		awaitTakeover := s.fell(n, syscall.SIGSTOP)
		return func() {
			awaitTakeover()
			s.value(allAnswered) // so that anything which it still sends is a second answer
			s.must(n.Process.Signal(syscall.SIGCONT))
			s.value(`SELECT 'yes' FROM seats HAVING count(*) = 3`)
		}
	}
}

func crashTheDatabase(s *storm) func() {
	s.server.Crash()
	unstored := s.slack.Say(said{Channel: "C1", User: "UA", Text: "talk while the database is away"})
	for _, n := range s.nodes {
		n.log.Await("the database is away")
	}
	s.equal("acknowledged with no database", s.slack.IsAcked(unstored), false)
	s.server.Start()
	return func() { s.slack.Acked(unstored) }
}

const allAnswered = `SELECT 'yes' WHERE NOT EXISTS (SELECT 1 FROM bot_tasks WHERE ended_at = 0 UNION ALL SELECT 1 FROM outbox WHERE ended_at = 0)`

func weatherAStorm(t testing.TB, seed uint64) *storm {
	server := standin.StartPostgres(t)
	s := &storm{cluster: startCluster(t, server.URL, echoes, noLimits), server: server, random: rand.New(rand.NewPCG(seed, 0))}
	s.add(3)
	mishaps := []mishap{killTheSender, restartANode, crashTheDatabase, freeze((*storm).anyNode), freeze(func(s *storm) *node { return s.leader("channel slack") })}
	s.random.Shuffle(len(mishaps), func(i, j int) { mishaps[i], mishaps[j] = mishaps[j], mishaps[i] })

	threads, last, asked := make([]string, stormLanes), make([]standin.Event, stormLanes), 0
	ask := func(count int) {
		for range count {
			lane := asked % stormLanes
			s.slack.Acked(last[lane]) // a lane's order is that in which its messages were stored
			last[lane] = s.slack.Say(said{Channel: fmt.Sprint("C0", lane), User: "UA", Thread: threads[lane], Text: fmt.Sprint(standin.Mention, " number ", asked/stormLanes)})
			if asked++; threads[lane] == "" {
				threads[lane] = last[lane].TS
			}
		}
	}
	share := stormLanes * stormRounds / len(mishaps)
	for _, begin := range mishaps {
		before := stormLanes/2 + s.random.IntN(share-stormLanes)
		ask(before)
		mend := begin(s)
		ask(share - before)
		mend()
	}
	for _, event := range last {
		s.slack.Acked(event)
	}
	s.value(allAnswered)
	s.equal("tasks done", s.value(`SELECT count(*) FROM bot_tasks WHERE status = 'done'`), asked)
	s.wantEachAnsweredOnceInOrder()
	return s
}

func (s *storm) wantEachAnsweredOnceInOrder() {
	answers := map[string][]string{}
	for _, post := range s.slack.Posts(0) {
		if _, number, isAnswer := strings.Cut(post.Text, "number "); isAnswer {
			answers[post.Channel] = append(answers[post.Channel], number)
		}
	}
	want := make([]string, stormRounds)
	for i := range want {
		want[i] = strconv.Itoa(i)
	}
	for lane := range stormLanes {
		s.equal(fmt.Sprint("the answers in lane ", lane), answers[fmt.Sprint("C0", lane)], want)
	}
}

func TestThreeNodesAnswerEachRequestOnceAndInOrderThroughKillsFreezesAndADatabaseCrash(t *testing.T) {
	if standin.OnPostgres() {
		t.Skip("it starts a server of its own, in the run on SQLite")
	}
	t.Parallel()
	t.Log("the longest takeover:", weatherAStorm(t, 1).takeover)
}

// BenchmarkClusterTakeover weathers a storm with another seed each time.
func BenchmarkClusterTakeover(b *testing.B) {
	var longest time.Duration
	for seed := uint64(2); b.Loop(); seed++ {
		s := weatherAStorm(b, seed)
		for _, n := range s.nodes {
			n.kill()
		}
		longest = max(longest, s.takeover)
	}
	b.ReportMetric(longest.Seconds(), "s/takeover")
}

// BenchmarkClusterThroughput has a model so slow that each node's workers are the limit.
func BenchmarkClusterThroughput(b *testing.B) {
	const workers, thinking, requests = 16, 500 * time.Millisecond, 960
	slow := func(a ask) say {
		thought := make(chan struct{})
		time.AfterFunc(thinking, func() { close(thought) })
		return a.After(thought, echoes(a))
	}
	for _, nodes := range []int{1, 3} {
		b.Run(fmt.Sprint(nodes, " nodes"), func(b *testing.B) {
			c, asked := startCluster(b, standin.StartPostgres(b).URL, slow, fmt.Sprint(noLimits, "\nworkers = ", workers)), 0
			c.add(nodes)
			for b.Loop() {
				for range requests {
					asked++
					c.askInNewChannel(asked)
				}
				c.slack.Posts(asked)
			}
			b.ReportMetric(float64(asked)/b.Elapsed().Seconds(), "answers/s")
		})
	}
}
