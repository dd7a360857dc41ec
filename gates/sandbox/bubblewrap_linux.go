package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// ramFolders are the private temporary folders, less any that a grant covers.
func (v view) ramFolders() []string {
	return slices.DeleteFunc([]string{"/tmp", "/dev/shm"}, func(path string) bool { return v.places.at(path) != noAccess })
}

// bubblewrapArgs builds the view from mounts. The program to run follows them.
func (v view) bubblewrapArgs(network bool) []string {
	args := []string{
		"--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try",
		"--cap-drop", "ALL", "--as-pid-1", "--proc", "/proc", "--dev", "/dev",
	}
	if !network {
		args = append(args, "--unshare-net")
	}
	for _, path := range v.ramFolders() {
		args = append(args, "--tmpfs", path)
	}
	sealed := []string{"/", "/dev", "/proc"} // made read-only once all is mounted in them
	mounts := v.pinned()
	for _, path := range mounts.outermostFirst() {
		switch {
		case mounts[path] == readWrite:
			args = append(args, "--bind", path, path)
		case mounts[path] == readOnly:
			args = append(args, "--ro-bind", path, path)
		case isFolder(path):
			args = append(args, "--tmpfs", path)
			sealed = append(sealed, path)
		default:
			args = append(args, "--ro-bind", os.DevNull, path)
		}
	}
	var linked []string
	for _, name := range slices.Sorted(maps.Keys(v.links)) {
		there := v.places.at(name) != noAccess || slices.ContainsFunc(linked, func(link string) bool { return within(name, link) })
		if !there && name != v.links[name] {
			args = append(args, "--symlink", v.links[name], name)
			linked = append(linked, name)
		}
	}
	for _, path := range sealed {
		args = append(args, "--remount-ro", path)
	}
	return append(args, "--")
}

// pinned adds the writable folders that lead to a place. A mount cannot be
// renamed, so no command can move a hidden file to where the next one sees it.
func (v view) pinned() places {
	mounts := maps.Clone(v.places)
	for path := range v.places {
		for parent := filepath.Dir(path); v.places.at(parent) == readWrite; parent = filepath.Dir(parent) {
			mounts[parent] = readWrite
		}
	}
	return mounts
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
