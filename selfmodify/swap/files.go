package swap

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"reins/internal/disk"
)

// Digest names a file's content.
func Digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// digestOf takes a file that cannot be read for an empty one.
func digestOf(path string) string {
	hash := sha256.New()
	if file, err := os.Open(path); err == nil {
		_, _ = io.Copy(hash, file)
		_ = file.Close()
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Stage stores the new file of a swap.
func (k Keeper) Stage(s Swap, content io.Reader) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(k.Staged(s)), 0o700), replace(k.Staged(s), content, s.Part.mode()))
}

// StagedDigest is that of a swap's new file, as it now is.
func (k Keeper) StagedDigest(s Swap) string { return digestOf(k.Staged(s)) }

// Replaced is where the settings that a swap replaced are kept.
func (k Keeper) Replaced(s Swap) string { return k.Staged(s) + ".before" }

func (p Part) mode() fs.FileMode {
	if p == Binary {
		return 0o700
	}
	return 0o600
}

// target follows links, so that a link stays one.
func (k Keeper) target(s Swap) string {
	path := k.SettingsPath
	if s.Part == Binary {
		path = k.Executable
	}
	resolved, _ := filepath.EvalSymlinks(path) // there may be no settings file yet
	return cmp.Or(resolved, path)
}

// WriteSettings replaces the settings file at once, with no trial, and leaves it private.
func WriteSettings(path string, content io.Reader) error {
	target := Keeper{SettingsPath: path}.target(Swap{Part: Settings})
	return cmp.Or(os.MkdirAll(filepath.Dir(target), 0o700), replace(target, content, Settings.mode()))
}

// MayReplace fails if this process could not install a part.
func (k Keeper) MayReplace(part Part) error {
	target := k.target(Swap{Part: part})
	probe, err := os.CreateTemp(filepath.Dir(target), ".reins-")
	if err != nil {
		return fmt.Errorf("reins may not replace %s: %w", target, err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (k Keeper) mayInstall(s Swap) error {
	switch {
	case k.StagedDigest(s) != s.Digest:
		return errors.New("the staged file is not the one that was approved")
	case s.Replaces != "" && digestOf(k.target(s)) != s.Replaces:
		return fmt.Errorf("%s was changed meanwhile", k.target(s))
	}
	return k.MayReplace(s.Part)
}

// install keeps a copy of the old file, and gives the new one its mode.
func (k Keeper) install(s Swap, as Status) Swap {
	target, mode, kept := k.target(s), s.Part.mode(), k.Replaced(s)
	if info, err := os.Stat(target); err == nil {
		mode = info.Mode().Perm()
	}
	if s.Part == Binary {
		kept = filepath.Join(filepath.Dir(kept), "previous")
	}
	err := k.mayInstall(s)
	if err == nil {
		if err = Copy(target, kept, s.Part.mode()); errors.Is(err, fs.ErrNotExist) {
			err = replace(kept, &bytes.Buffer{}, s.Part.mode())
		}
	}
	if err == nil {
		err = Copy(k.Staged(s), target, mode)
	}
	if s.Status = as; err != nil {
		return s.failed(CannotMove, err.Error())
	}
	return s
}

// Copy replaces a file with another's content, all at once.
func Copy(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return replace(to, source, mode)
}

// replace leaves the old file or the new one, whenever the power fails.
func replace(path string, content io.Reader, mode fs.FileMode) error {
	folder, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	name := filepath.Base(path)
	partial := "." + name + ".new"
	_ = folder.Remove(partial) // a kill may have left one
	if err := disk.Replace(folder, name, partial, mode, content); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	_ = disk.SyncFolders(folder, ".") // the rename stands, even where a folder cannot be synced
	return nil
}
