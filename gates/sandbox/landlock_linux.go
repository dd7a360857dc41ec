package sandbox

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// enterLandlock confines the calling thread, and what it starts, to the places.
func enterLandlock(p places) error {
	rules := []landlock.Rule{
		landlock.RWFiles("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom").IgnoreIfMissing(),
		landlock.ROFiles("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/loadavg", "/proc/uptime").IgnoreIfMissing(),
		landlock.RODirs("/sys/devices/system/cpu").IgnoreIfMissing(),
	}
	for path := range p {
		rules = append(rules, p.landlockRules(path)...)
	}
	// Version 6 is the first that keeps signals in, and so protects the keeper.
	// The network is left to the system call filter, which covers every protocol.
	config := landlock.Config{HandledAccessFS: landlock.V6.HandledAccessFS, Scoped: landlock.V6.Scoped}
	ruleset, flags, err := config.NewRulesetFD(rules...)
	if err != nil {
		return fmt.Errorf("build the Landlock rules: %w", err)
	}
	defer unix.Close(ruleset)
	return ll.LandlockRestrictSelf(ruleset, flags)
}

// landlockRules opens a path. Landlock can only add rights, so a folder with a
// more closed place inside is opened entry by entry.
func (p places) landlockRules(path string) []landlock.Rule {
	wanted := p.at(path)
	if wanted == noAccess {
		return nil
	}
	whole, listable := wanted, true
	for inner, a := range p {
		if within(inner, path) {
			whole = min(whole, a)
			listable = listable && (a != noAccess || !isFolder(inner))
		}
	}
	var rules []landlock.Rule
	if whole != noAccess {
		rules = append(rules, landlockRule(path, whole).IgnoreIfMissing())
	} else if listable { // the right reaches every folder below
		rules = append(rules, landlock.PathAccess(ll.AccessFSReadDir, path))
	}
	if whole == wanted {
		return rules
	}
	entries, _ := os.ReadDir(path) // what cannot be listed stays closed
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 { // a rule would open the link's target
			rules = append(rules, p.landlockRules(filepath.Join(path, entry.Name()))...)
		}
	}
	return rules
}

func landlockRule(path string, a access) landlock.FSRule {
	switch folder := isFolder(path); {
	case folder && a == readWrite:
		return landlock.RWDirs(path).WithRefer()
	case folder:
		return landlock.RODirs(path)
	case a == readWrite:
		return landlock.RWFiles(path)
	}
	return landlock.ROFiles(path)
}
