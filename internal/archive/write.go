// Package archive packs folders into a gzipped tar, and unpacks one, as streams.
// An archive holds only folders, plain files, and links that stay inside it.
package archive

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// marker is the first entry of every archive, and names its format.
const marker = "reins-backup-1"

// Writer packs one archive.
type Writer struct {
	// Ignore, if set, picks entries to pass over, by their last name.
	Ignore func(entry string) bool

	omitted func(name string, why error)
	zip     *gzip.Writer
	tar     *tar.Writer
}

// NewWriter begins an archive. It tells omitted of each file that cannot be packed as it is.
func NewWriter(out io.Writer, omitted func(name string, why error)) (*Writer, error) {
	zip, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // a valid level
	w := &Writer{omitted: omitted, zip: zip, tar: tar.NewWriter(zip)}
	return w, w.tar.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: marker, Mode: 0o600, ModTime: time.Now()})
}

// Close ends the archive. Without it, the archive is refused as cut short.
func (w *Writer) Close() error { return errors.Join(w.tar.Close(), w.zip.Close()) }

// AddFolder adds an empty folder, whose content must come next.
func (w *Writer) AddFolder(name string) error {
	return w.tar.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: 0o700, ModTime: time.Now()})
}

// Add packs a file, or a folder and all below it, under a name. It follows
// source if that is a link, and no link below it.
func (w *Writer) Add(ctx context.Context, source, name string) error {
	source, err := filepath.EvalSymlinks(source)
	if err != nil {
		return w.omit(name, err)
	}
	parent, err := os.OpenRoot(filepath.Dir(source))
	if err != nil {
		return w.omit(name, err)
	}
	defer parent.Close()
	return w.add(ctx, parent, filepath.Base(source), name)
}

// omit passes over a file that has gone, or that a member's command has put out of reach.
func (w *Writer) omit(name string, why error) error {
	if errors.Is(why, syscall.EIO) {
		return fmt.Errorf("%s: %w", name, why)
	}
	if !errors.Is(why, fs.ErrNotExist) {
		w.omitted(name, why)
	}
	return nil
}

// add opens each entry within its own folder, so one that turns into a link meanwhile cannot lead out of that.
func (w *Writer) add(ctx context.Context, parent *os.Root, entry, name string) error {
	info, err := parent.Lstat(entry)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return w.omit(name, err)
	case info.IsDir():
		return w.addTree(ctx, parent, entry, name)
	case info.Mode().IsRegular():
		return w.addFile(ctx, parent, entry, name)
	case info.Mode()&fs.ModeSymlink == 0:
		return nil // a socket or a pipe holds no data
	}
	target, err := parent.Readlink(entry)
	if err != nil {
		return w.omit(name, err)
	}
	if target = path.Clean(filepath.ToSlash(target)); !staysInside(name, target) {
		return w.omit(name, errors.New("it is a link that leads outside the data folder"))
	}
	return w.tar.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target, Mode: 0o700, ModTime: info.ModTime()})
}

func (w *Writer) addTree(ctx context.Context, parent *os.Root, entry, name string) error {
	folder, err := parent.OpenRoot(entry)
	if err != nil {
		return w.omit(name, err)
	}
	defer folder.Close()
	entries, err := fs.ReadDir(folder.FS(), ".")
	if err != nil {
		return w.omit(name, err)
	}
	err = w.AddFolder(name)
	for _, child := range slices.Backward(entries) { // so that git's refs come before the objects that they name
		if err == nil && (w.Ignore == nil || !w.Ignore(child.Name())) {
			err = w.add(ctx, folder, child.Name(), name+"/"+child.Name())
		}
	}
	return err
}

func (w *Writer) addFile(ctx context.Context, parent *os.Root, entry, name string) error {
	file, err := parent.OpenFile(entry, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a pipe
	if err != nil {
		return w.omit(name, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	header := &tar.Header{Typeflag: tar.TypeReg, Name: name, Size: info.Size(), Mode: int64(private(info.Mode())), ModTime: info.ModTime()}
	if err := w.tar.WriteHeader(header); err != nil {
		return err
	}
	copied, err := io.CopyN(w.tar, stoppable{ctx.Err, file}, header.Size)
	if errors.Is(err, io.EOF) {
		w.omitted(name, errors.New("it shrank while it was read, so its end is zeros"))
		_, err = io.CopyN(w.tar, zeros{}, header.Size-copied)
	}
	return err
}

// private keeps only whether a file may be run.
func private(mode fs.FileMode) fs.FileMode { return 0o600 | mode&0o100 }

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

type stoppable struct {
	stopped func() error
	io.Reader
}

func (s stoppable) Read(p []byte) (int, error) {
	if err := s.stopped(); err != nil {
		return 0, err
	}
	return s.Reader.Read(p)
}
