package sandbox

import (
	"fmt"
	"os"
	"os/exec"
)

// FindAgain is Find without the trial command, which is most of a start-up, if
// the file memo says that one worked under the same conditions. Should that have
// ceased to be so, commands fail to start; none runs unconfined.
func FindAgain(memo string, hidden ...string) (*Sandbox, error) {
	bwrap, _ := exec.LookPath("bwrap") // empty if there is none
	last, _ := os.ReadFile(memo)       // likewise
	for _, s := range []*Sandbox{{bwrap: bwrap}, {}} {
		if string(last) == s.Name()+conditions(bwrap) {
			if err := s.hide(hidden); err != nil {
				return nil, err
			}
			return s, nil
		}
	}
	s, err := Find(hidden...)
	if err == nil {
		_ = os.WriteFile(memo, []byte(s.Name()+conditions(bwrap)), 0o600) // it only saves time
	}
	return s, err
}

// conditions names the boot, the user, the container, and the copy of bubblewrap.
func conditions(bwrap string) string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	users, _ := os.Readlink("/proc/self/ns/user")
	mounts, _ := os.Readlink("/proc/self/ns/mnt")
	var changed int64
	if info, err := os.Stat(bwrap); err == nil {
		changed = info.ModTime().UnixNano()
	}
	return fmt.Sprintf(" %q %d %s %s %q %d\n", boot, os.Getuid(), users, mounts, bwrap, changed)
}
