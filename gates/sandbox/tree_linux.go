package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const maxThreads = 512

// checkCaps measures the whole tree. Resource limits cannot do this: they bind
// each process alone, count memory that is only reserved, and exempt root.
func checkCaps(p plan) error {
	_, tree := family(os.Getpid())
	total := 0
	for i := 0; i < len(tree); i++ {
		threads, children := family(tree[i])
		tree = append(tree, children...)
		if total += threads; max(total, len(tree)) > maxThreads {
			return fmt.Errorf("stopped for running more than %d processes and threads", maxThreads)
		}
	}
	leftKB := int64(p.MemoryMB) << 10
	for _, folder := range p.RAMFolders {
		var fs unix.Statfs_t
		if unix.Statfs(folder, &fs) == nil {
			leftKB -= int64(fs.Blocks-fs.Bfree)*int64(fs.Bsize)>>10 + int64(fs.Files-fs.Ffree) //nolint:unconvert // Bsize's type varies
		}
	}
	// The quick count takes pages that forks share for each fork's own.
	if sum(tree, residentKB) > leftKB && sum(tree, shareKB) > leftKB {
		return fmt.Errorf("stopped for using more than %d MB of memory", p.MemoryMB)
	}
	return nil
}

func sum(pids []int, measure func(pid int) int64) (total int64) {
	for _, pid := range pids {
		total += measure(pid)
	}
	return total
}

func residentKB(pid int) int64 {
	for _, thread := range threadsOf(pid) { // the first may have exited before the others
		if kb, ok := procKB(thread+"/status", "RssAnon", "RssShmem", "VmSwap", "VmPTE"); ok {
			return kb
		}
	}
	return 0
}

func shareKB(pid int) int64 {
	if kb, ok := procKB(fmt.Sprintf("/proc/%d/smaps_rollup", pid), "Pss_Anon", "Pss_Shmem", "SwapPss"); ok {
		tables, _ := procKB(fmt.Sprintf("/proc/%d/status", pid), "VmPTE")
		return kb + tables
	}
	return residentKB(pid)
}

// procKB adds up lines such as "RssAnon: 12 kB", and says whether all were there.
func procKB(path string, names ...string) (total int64, ok bool) {
	text, _ := os.ReadFile(path) // a process may end at any time
	found := 0
	for line := range strings.Lines(string(text)) {
		if name, value, _ := strings.Cut(line, ":"); slices.Contains(names, name) {
			kb, _ := strconv.ParseInt(strings.Trim(value, " \tkB\n"), 10, 64)
			total += kb
			found++
		}
	}
	return total, found == len(names)
}

// threadsOf lists the folders in /proc of a process's threads.
func threadsOf(pid int) (folders []string) {
	tasks := fmt.Sprintf("/proc/%d/task/", pid)
	entries, _ := os.ReadDir(tasks)
	for _, entry := range entries {
		folders = append(folders, tasks+entry.Name())
	}
	return folders
}

func family(pid int) (threads int, children []int) {
	folders := threadsOf(pid)
	for _, thread := range folders {
		list, _ := os.ReadFile(thread + "/children")
		for field := range strings.FieldsSeq(string(list)) {
			if child, err := strconv.Atoi(field); err == nil {
				children = append(children, child)
			}
		}
	}
	return len(folders), children
}

// reap yields each child that has ended, without waiting for any.
func reap(yield func(int, syscall.WaitStatus) bool) {
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, unix.WNOHANG|unix.WALL, nil)
		if pid <= 0 || !yield(pid, status) {
			return
		}
	}
}

// endDescendants kills the keeper's children until it has none, since those
// that they leave become its own. A child's id is not reused before it is reaped.
func endDescendants() {
	ours, _ := unix.Getpgid(0)
	for {
		_, children := family(os.Getpid())
		for _, child := range children {
			// A group dies at one stroke, which forking cannot outrun. The shell
			// began a session, so its descendants' groups hold nobody else.
			if group, err := unix.Getpgid(child); err == nil && group > 1 && group != ours {
				_ = unix.Kill(-group, unix.SIGKILL)
			}
			_ = unix.Kill(child, unix.SIGKILL)
		}
		for range reap { // their statuses are of no use
		}
		if unix.Waitid(unix.P_ALL, 0, &unix.Siginfo{}, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT|unix.WALL, nil) == unix.ECHILD {
			return
		}
		time.Sleep(time.Millisecond)
	}
}
