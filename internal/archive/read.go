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
	"strings"
	"time"

	"reins/internal/disk"
)

// Reader unpacks one archive.
type Reader struct {
	MadeAt time.Time

	zip *gzip.Reader
	tar *tar.Reader
}

// NewReader reads only as far as to know an archive of ours.
func NewReader(in io.Reader) (*Reader, error) {
	zip, err := gzip.NewReader(in)
	if err == nil {
		r := &Reader{zip: zip, tar: tar.NewReader(zip)}
		var first *tar.Header
		if first, err = r.tar.Next(); err == nil && first.Name == marker {
			r.MadeAt = first.ModTime
			return r, nil
		}
	}
	if _, unread := errors.AsType[*fs.PathError](err); unread {
		return nil, err
	}
	return nil, errors.New("it is not a backup that this reins can read")
}

// Is reports whether a file begins as an archive of ours.
func Is(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = NewReader(file)
	return err == nil
}

// Unpack writes everything into an empty folder, private and synced. The
// checksum comes last, so after an error the folder's content is not to be used.
func (r *Reader) Unpack(ctx context.Context, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for folder := "."; ; { // the last one made; it and those above it are known not to be links
		header, err := r.tar.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, stoppable{ctx.Err, r.zip})
			return explained(err)
		} else if err != nil {
			return explained(err)
		}
		name := strings.TrimSuffix(header.Name, "/")
		if parent := path.Dir(name); name != path.Clean(name) || !filepath.IsLocal(name) || parent != "." && !strings.HasPrefix(folder+"/", parent+"/") {
			return fmt.Errorf("its path %q leads outside the folders that it holds", header.Name)
		}
		switch header.Typeflag {
		case tar.TypeDir:
			folder, err = name, root.Mkdir(name, 0o700)
		case tar.TypeReg:
			err = writeFile(root, name, header, stoppable{ctx.Err, r.tar})
		case tar.TypeSymlink:
			if !staysInside(name, header.Linkname) {
				return fmt.Errorf("its link %q leads outside the data folder", name)
			}
			err = root.Symlink(filepath.FromSlash(header.Linkname), name)
		default:
			return fmt.Errorf("its entry %q is not a file, a folder or a symbolic link", name)
		}
		if err != nil {
			return explained(err)
		}
	}
}

// staysInside needs a clean target, in which ".." comes only at the start: after another link it could lead anywhere.
func staysInside(link, target string) bool {
	native := filepath.FromSlash(target)
	return target == path.Clean(target) && native == filepath.Clean(native) && !path.IsAbs(target) && filepath.VolumeName(native) == "" &&
		filepath.IsLocal(path.Join(path.Dir(link), target))
}

func writeFile(root *os.Root, name string, header *tar.Header, content io.Reader) error {
	if err := disk.Create(root, name, private(header.FileInfo().Mode()), content); err != nil {
		return err
	}
	return root.Chtimes(name, header.ModTime, header.ModTime)
}

// explained tells a fault of the archive from one of the disk.
func explained(err error) error {
	_, ofFile := errors.AsType[*fs.PathError](err)
	_, ofLink := errors.AsType[*os.LinkError](err)
	switch {
	case err == nil || ofFile || ofLink || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("it is cut short")
	}
	return fmt.Errorf("it is damaged: %w", err)
}
