package idle

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestOnlyUnchangedPagesOfTheProgramAreDropped(t *testing.T) {
	const smaps = `00400000-00500000 r-xp 00000000 fe:00 7                /my bin/reins
Rss:                 512 kB
Anonymous:             0 kB
00500000-00600000 r--p 00100000 fe:00 7                /my bin/reins
Anonymous:             4 kB
00600000-00700000 rw-p 00200000 fe:00 7                /my bin/reins
Anonymous:             0 kB
00700000-00800000 r--p 00000000 00:00 0 
Anonymous:             0 kB
00800000-00900000 r--s 00000000 fe:00 8                /my bin/reins.db-shm
Anonymous:             0 kB
`
	if got, want := unchanged(smaps, "/my bin/reins"), []span{{0x400000, 0x500000}}; !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestUnmappingShrinksTheProcess(t *testing.T) {
	mapped := func() (kB int) {
		status, _ := os.ReadFile("/proc/self/status")
		_, rest, _ := strings.Cut(string(status), "RssFile:")
		if _, err := fmt.Sscan(rest, &kB); err != nil {
			t.Fatal(err)
		}
		return kB
	}
	before := mapped()
	unmapProgram()
	if after := mapped(); after >= before {
		t.Errorf("%d kB of files were mapped before, and %d kB after", before, after)
	}
}
