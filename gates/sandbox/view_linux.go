package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// systemPaths are what programs need to run. /etc is listed piece by piece,
// since it also holds passwords, keys and registry tokens.
const systemPaths = `/usr /bin /sbin /lib /lib32 /lib64 /nix/store
	/etc/alternatives /etc/ld.so.cache /etc/ld-musl-* /etc/passwd /etc/group /etc/nsswitch.conf /etc/hosts
	/etc/localtime /etc/os-release /etc/mime.types /etc/fonts /etc/java* /etc/ImageMagick-*
	/etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/crypto-policies
	/etc/ssl/certs /etc/ssl/cert.pem /etc/ca-certificates/extracted /etc/pki/ca-trust /etc/pki/tls/certs /etc/pki/tls/cert.pem`

const networkPaths = `/etc/resolv.conf /etc/services /etc/protocols`

type access int

const (
	noAccess access = iota
	readOnly
	readWrite
)

// places gives the access to real paths and all below them. The deepest one decides.
type places map[string]access

func (p places) at(path string) access {
	for {
		if a, ok := p[path]; ok {
			return a
		}
		parent := filepath.Dir(path)
		if parent == path {
			return noAccess
		}
		path = parent
	}
}

// outermostFirst lists every folder before the paths inside it.
func (p places) outermostFirst() []string { return slices.Sorted(maps.Keys(p)) }

func within(path, folder string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

// view is the file system as one command sees it.
type view struct {
	places places
	links  map[string]string // from a path as it was named to the real one
}

func newView(c Command, hidden []string) (view, error) {
	v := view{places: places{}, links: map[string]string{}}
	patterns := systemPaths
	if c.Grants.Network {
		patterns += " " + networkPaths
	}
	for pattern := range strings.FieldsSeq(patterns) {
		matches, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		for _, path := range matches {
			if target, err := filepath.EvalSymlinks(path); err == nil {
				v.links[path] = target
				if v.places.at(target) == noAccess {
					v.places[target] = readOnly
				}
			}
		}
	}
	v.hide("/usr/local/etc")
	for _, folder := range c.Grants.Folders {
		if err := v.open(folder, hidden); err != nil {
			return view{}, fmt.Errorf("granted folder %q: %w", folder.Path, err)
		}
	}
	for _, folder := range c.Skills {
		if err := v.open(Folder{Path: folder}, nil); err != nil {
			return view{}, fmt.Errorf("skill folder %q: %w", folder, err)
		}
	}
	if err := v.open(Folder{Path: c.Workspace, Writable: true}, nil); err != nil {
		return view{}, fmt.Errorf("workspace %q: %w", c.Workspace, err)
	}
	for _, path := range hidden {
		// Only what exists can be covered, and a link can be replaced.
		info, err := os.Lstat(path)
		if (err != nil || info.Mode()&os.ModeSymlink != 0) && v.places.at(resolve(filepath.Dir(path))) == readWrite {
			return view{}, fmt.Errorf("a command could create or replace %s; grant a narrower folder, or grant it read-only", path)
		}
		v.hide(path)
	}
	return v, nil
}

func (v view) open(folder Folder, hidden []string) error {
	if !filepath.IsAbs(folder.Path) {
		return errors.New("the path must be absolute")
	}
	target, err := filepath.EvalSymlinks(folder.Path)
	if err != nil {
		return err
	}
	for _, kernel := range []string{"/proc", "/sys", "/dev"} {
		if within(kernel, target) || within(target, kernel) && !within(target, "/dev/shm") {
			return fmt.Errorf("it would open %s; name a narrower folder", kernel)
		}
	}
	for _, path := range hidden {
		if within(target, resolve(path)) {
			return fmt.Errorf("it is part of %s, which commands never see", path)
		}
	}
	v.links[filepath.Clean(folder.Path)] = target
	v.places[target] = max(v.places[target], readOnly)
	if folder.Writable {
		v.places[target] = readWrite
	}
	return nil
}

func (v view) hide(path string) {
	if target, err := filepath.EvalSymlinks(path); err == nil && v.places.at(target) != noAccess {
		v.places[target] = noAccess
	}
}

// resolve follows the links in as much of an absolute path as exists.
func resolve(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if err != nil && path != "/" {
		return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
	}
	return cmp.Or(target, path)
}
