package bot

import (
	"testing"
	"testing/synctest"
	"time"

	"reins/tasks"
)

func TestAPostThatCanWaitTakesATurnOnlyInAQuietChat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPacer(Traits{ChatPace: []Rate{{Every: time.Second, Burst: 2}}})
		if !p.takeSpare("a:1") || p.takeSpare("a:1") || !p.takeSpare("a:2") {
			t.Error("each chat should have one turn to spare")
		}
		if !p.notBefore(tasks.Letter{ID: 1, Chat: "a:1"}).IsZero() || p.notBefore(tasks.Letter{ID: 2, Chat: "a:1"}).IsZero() {
			t.Error("one letter should go at once, and the next wait")
		}
		if time.Sleep(2 * time.Second); p.takeSpare("a:1") {
			t.Error("a turn was taken from a letter")
		}
	})
}
