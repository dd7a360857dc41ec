//go:build unix

package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func unpack(t *testing.T, packed []byte, dir string) error {
	r, err := NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	return r.Unpack(t.Context(), dir)
}

func pack(t *testing.T, fill func(*Writer) error) (packed []byte, omitted []string) {
	var out bytes.Buffer
	w, err := NewWriter(&out, func(name string, _ error) { omitted = append(omitted, name) })
	must(t, err, fill(w), w.Close())
	return out.Bytes(), omitted
}

func sample(t *testing.T) (packed []byte, omitted []string) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	must(t, os.MkdirAll(in("a/b"), 0o755), os.WriteFile(in("a/b/笔记.sh"), []byte("echo 你好"), 0o755), os.WriteFile(in("a/plain"), nil, 0o644),
		os.Symlink("./b/笔记.sh", in("a/near")), os.Symlink("../../../far", in("a/far")), os.Symlink(t.TempDir(), in("a/absolute")), syscall.Mkfifo(in("a/pipe"), 0o600))
	return pack(t, func(w *Writer) error { return w.Add(t.Context(), dir, "top") })
}

func TestAFolderComesBackPrivateAndWithoutLinksThatLeaveIt(t *testing.T) {
	packed, omitted := sample(t)
	if !slices.Equal(omitted, []string{"top/a/far", "top/a/absolute"}) {
		t.Errorf("omitted %v", omitted)
	}
	dir := t.TempDir()
	must(t, unpack(t, packed, dir))
	if text, err := os.ReadFile(filepath.Join(dir, "top/a/near")); string(text) != "echo 你好" {
		t.Errorf("read %q: %v", text, err)
	}
	for name, want := range map[string]os.FileMode{"top/a": 0o700, "top/a/b/笔记.sh": 0o700, "top/a/plain": 0o600} {
		info, err := os.Stat(filepath.Join(dir, name))
		if must(t, err); info.Mode().Perm() != want {
			t.Errorf("%s has the mode %v", name, info.Mode())
		}
	}
}

func TestACutOrDamagedArchiveIsRefused(t *testing.T) {
	packed, _ := sample(t)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 20 {
		if length := max(len(packed)-1-i*i, 0); unpack(t, packed[:length], t.TempDir()) == nil {
			t.Errorf("%d of %d bytes were accepted", length, len(packed))
		}
		const header = 10 // of gzip, which no checksum covers
		damaged, at := slices.Clone(packed), header+random.IntN(len(packed)-header)
		if damaged[at] ^= 0xff; unpack(t, damaged, t.TempDir()) == nil {
			t.Errorf("damage at byte %d was accepted", at)
		}
	}
}

func TestNothingInAnArchiveLeadsOutside(t *testing.T) {
	file := func(name string) tar.Header { return tar.Header{Typeflag: tar.TypeReg, Name: name} }
	link := func(name, to string) tar.Header {
		return tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: to}
	}
	folder, outside := tar.Header{Typeflag: tar.TypeDir, Name: "a/"}, t.TempDir()
	for name, entries := range map[string][]tar.Header{
		"a path up":            {file("../x")},
		"a path down and up":   {folder, file("a/../../x")},
		"an absolute path":     {file(outside + "/x")},
		"a link up":            {folder, link("a/l", "../../x")},
		"an absolute link":     {link("l", outside)},
		"up after a link":      {folder, link("a/l", ".."), link("m", "a/l/..")},
		"a link within a link": {folder, link("a/l", ".."), link("a/l/m", "../x")},
		"a hard link":          {{Typeflag: tar.TypeLink, Name: "l", Linkname: "../x"}},
	} {
		packed, _ := pack(t, func(w *Writer) (err error) {
			for i := range entries {
				err = errors.Join(err, w.tar.WriteHeader(&entries[i]))
			}
			return err
		})
		dir, err := os.MkdirTemp(outside, "")
		must(t, err)
		if err := unpack(t, packed, dir); err == nil || !strings.HasPrefix(err.Error(), "its ") {
			t.Errorf("%s: %v", name, err)
		}
		if _, err := os.Lstat(filepath.Join(outside, "x")); err == nil {
			t.Fatalf("%s: a file was written outside", name)
		}
	}
}
