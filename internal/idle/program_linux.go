package idle

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

type span struct{ start, end uintptr }

// unmapProgram lets go of the code and constants of the program and of the C library. They stay in the
// system's file cache, so using one again costs a page fault and no read.
func unmapProgram() {
	path, err := os.Readlink("/proc/self/exe")
	if err != nil {
		return
	}
	if program, err := os.Open("/proc/self/exe"); err == nil { // until a new file is on disk, Linux will not split its blocks
		_, _ = program.Sync(), program.Close()
	}
	smaps, _ := os.ReadFile("/proc/self/smaps") // what cannot be read stays mapped
	for _, s := range append(unchanged(string(smaps), "  "+path), unchanged(string(smaps), "/libc.so.6")...) {
		// A new file is cached in blocks of up to 2 MB, each of which would come
		// back whole. Linux splits a block if it hears that a part is cold.
		for at := s.start; at < s.end; at += 128 << 10 {
			advise(span{at, at + 1}, unix.MADV_COLD)
		}
		advise(s, unix.MADV_DONTNEED)
	}
}

func advise(s span, advice uintptr) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, s.start, s.end-s.start, advice) // a refusal only leaves the pages where they are
}

// unchanged lists the read-only mappings of a file that hold nothing but the file's own bytes.
// One that a loader or a debugger has written to has anonymous pages, which would be lost.
func unchanged(smaps, pathEnd string) (spans []span) {
	var current span
	var readOnly bool
	for line := range strings.Lines(smaps) {
		first, rest, _ := strings.Cut(line, " ")
		if !strings.HasSuffix(first, ":") { // the heading of a mapping
			_, err := fmt.Sscanf(first, "%x-%x", &current.start, &current.end)
			readOnly = err == nil && strings.HasPrefix(rest, "r-") && strings.HasSuffix(rest, pathEnd+"\n")
		} else if readOnly && first == "Anonymous:" && strings.TrimSpace(rest) == "0 kB" {
			spans = append(spans, current)
		}
	}
	return spans
}
