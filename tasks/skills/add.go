package skills

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const (
	mostFiles = 5000
	mostBytes = 100 << 20
)

// Add copies skills into the library: from a SKILL.md, or from a folder or zip
// that holds one or several. It adds each whole or not at all, and returns
// them all; Broken says why one was not added.
func (l *Library) Add(source string, replace bool) (all []Skill, _ error) {
	err := eachIn(source, func(skill Skill, files fs.FS, only string) {
		if skill = l.vetted(skill); skill.Broken == "" {
			if err := l.install(&skill, files, only, replace); err != nil {
				skill.Broken = err.Error()
			}
		}
		all = append(all, skill)
	})
	return all, err
}

// Check reads the skills that Add would, and adds nothing.
func (l *Library) Check(source string) (all []Skill, _ error) {
	err := eachIn(source, func(skill Skill, _ fs.FS, _ string) { all = append(all, l.vetted(skill)) })
	return all, err
}

// eachIn gives use each skill with its folder, and with the one file to take from that if the source is no more.
func eachIn(source string, use func(skill Skill, files fs.FS, only string)) error {
	source, err := filepath.Abs(source)
	if err != nil {
		return err
	}
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return eachFolder(os.DirFS(source), filepath.Base(source), use)
	case strings.EqualFold(filepath.Ext(source), ".md"):
		files := os.DirFS(filepath.Dir(source))
		use(examine(files, info.Name(), filepath.Base(filepath.Dir(source))), files, info.Name())
		return nil
	}
	archive, err := zip.OpenReader(source) // its fs.FS has no name that leads out
	if err != nil {
		return fmt.Errorf("%s is not a folder, a .md file or a zip: %w", source, err)
	}
	return errors.Join(eachFolder(archive, strings.TrimSuffix(info.Name(), filepath.Ext(source)), use), archive.Close())
}

func eachFolder(files fs.FS, rootName string, use func(Skill, fs.FS, string)) error {
	found := false
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		} else if isClutter(entry.Name()) || entry.Name() == "node_modules" || strings.Count(name, "/") > 4 {
			return fs.SkipDir
		}
		folder, err := fs.Sub(files, name)
		if err != nil {
			return err
		}
		main := mainFile(folder)
		if _, err := fs.Stat(folder, main); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		found = true
		use(examine(folder, main, path.Base(path.Join(rootName, name))), folder, "")
		return fs.SkipDir
	})
	if err == nil && !found {
		return fmt.Errorf("there is no %s in %s", File, rootName)
	}
	return err
}

func isClutter(name string) bool { return name == ".git" || name == "__MACOSX" || name == ".DS_Store" }

// examine names a skill as its text does, or failing that as its folder is named.
func examine(files fs.FS, main, folder string) (skill Skill) {
	text, err := readText(files, main)
	if err == nil {
		skill, _ = Parse("", text) // only for the name
		skill, err = Parse(cmp.Or(asName(skill.Name), asName(folder), "skill"), text)
	}
	if skill.Name = cmp.Or(skill.Name, folder); err != nil {
		skill.Broken = err.Error()
	}
	return skill
}

func (l *Library) install(skill *Skill, files fs.FS, only string, replace bool) error {
	skill.Folder = filepath.Join(l.dir, skill.Name)
	if _, err := os.Lstat(skill.Folder); err == nil && !replace {
		return errors.New("there is a skill of that name already; --replace puts this one in its place")
	}
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(l.dir, ".adding-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // it is hidden from the library
	fresh, old := filepath.Join(scratch, "new"), filepath.Join(scratch, "old")
	if err := copySkill(fresh, files, only); err != nil {
		return err
	}
	if err := os.Rename(skill.Folder, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err = os.Rename(fresh, skill.Folder); err != nil {
		_ = os.Rename(old, skill.Folder) // there may have been none
	}
	return err
}

// copySkill takes no link, since one could bring in any file of this machine for every chat to read.
func copySkill(to string, files fs.FS, only string) error {
	main, count, size := cmp.Or(only, mainFile(files)), 0, int64(0)
	return fs.WalkDir(files, cmp.Or(only, "."), func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && isClutter(entry.Name()):
			return fs.SkipDir
		case entry.IsDir(), isClutter(entry.Name()):
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		count, size = count+1, size+info.Size()
		if !info.Mode().IsRegular() || !filepath.IsLocal(name) {
			return fmt.Errorf("%s is a link or a special file; put a copy in its place", name)
		} else if count > mostFiles || size > mostBytes || info.Size() < 0 {
			return fmt.Errorf("it has more than %d files or %d MB", mostFiles, mostBytes>>20)
		}
		content, err := fs.ReadFile(files, name)
		target, mode := filepath.Join(to, name), 0o600|info.Mode()&0o100
		if name == main {
			target = filepath.Join(to, File)
		} else if strings.HasPrefix(string(content[:min(2, len(content))]), "#!") { // a zip may have lost the bit
			mode |= 0o100
		}
		if err = cmp.Or(err, os.MkdirAll(filepath.Dir(target), 0o700)); err != nil {
			return err
		}
		return os.WriteFile(target, content, mode)
	})
}
