package skills

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"reins/configs"
	"reins/internal/goal"
)

// Library is the owner's skills, and the shipped ones that they do not replace.
// Each use looks at the files' times, and reads again only those that changed.
type Library struct {
	// Approved, if set, lists the learned skills and edits in force, oldest first.
	Approved func() ([]Approved, error)
	// IsTool, if set, reports whether a pattern could match any tool.
	IsTool func(pattern string) bool

	dir     string
	log     *slog.Logger
	shipped func() []Skill

	mu    sync.Mutex
	known map[string]reading // by folder
}

type reading struct {
	Skill
	file fs.FileInfo // nil if it could not be found
}

// NewLibrary reads nothing yet. The folder need not exist.
func NewLibrary(dir string, log *slog.Logger) *Library {
	return &Library{dir: dir, log: log, shipped: sync.OnceValue(readShipped)}
}

// Warm reads the shipped skills ahead of the first request.
func (l *Library) Warm() { l.shipped() }

func readShipped() (all []Skill) {
	folders, _ := configs.Skills.ReadDir("skills") // it is embedded
	for _, folder := range folders {
		all = append(all, Skill{Name: folder.Name()}.read())
	}
	return all
}

func (s Skill) read() Skill {
	folder := s.Folder
	err := s.withFiles(func(files fs.FS) error {
		text, err := readText(files, mainFile(files))
		if err != nil {
			return fmt.Errorf("its %s cannot be read: %w", File, withoutPath(err))
		}
		s, err = Parse(s.Name, text)
		return err
	})
	if s.Folder = folder; err != nil {
		s.Broken = err.Error()
	}
	return s
}

func withoutPath(err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		return inPath.Err
	}
	return err
}

// mainFile is File, in whichever letter case a folder has it.
func mainFile(files fs.FS) string {
	if _, err := fs.Stat(files, File); err == nil {
		return File
	}
	entries, _ := fs.ReadDir(files, ".") // reading File will say why not
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), File) }); i >= 0 {
		return entries[i].Name()
	}
	return File
}

// withFiles gives use the skill's files. No path or link leads out of them.
func (s Skill) withFiles(use func(fs.FS) error) error {
	if s.Folder == "" {
		files, _ := fs.Sub(configs.Skills, "skills/"+s.Name) // the name is an embedded folder's
		return use(files)
	}
	root, err := os.OpenRoot(s.Folder)
	if err != nil {
		return fmt.Errorf("its folder cannot be opened: %w", withoutPath(err))
	}
	return errors.Join(use(root.FS()), root.Close())
}

// All lists the skills by name, with the broken ones. A broken skill still
// replaces the shipped one of its name, whose harness may be wider.
func (l *Library) All() []Skill {
	byName := map[string]Skill{}
	for _, skill := range slices.Concat(l.shipped(), l.owners()) {
		byName[strings.ToLower(skill.Name)] = skill
	}
	l.withApproved(byName)
	return slices.SortedFunc(maps.Values(byName), func(a, b Skill) int { return cmp.Compare(a.Name, b.Name) })
}

func (l *Library) owners() (all []Skill) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entries, err := os.ReadDir(l.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return []Skill{{Name: filepath.Base(l.dir), Folder: l.dir, Broken: err.Error()}}
	}
	known := make(map[string]reading, len(entries))
	for _, entry := range entries {
		if name := entry.Name(); !entry.Type().IsRegular() && !strings.HasPrefix(name, ".") {
			known[name] = l.refreshed(filepath.Join(l.dir, name), l.known[name])
			all = append(all, known[name].Skill)
		}
	}
	l.known = known
	return all
}

func (l *Library) refreshed(folder string, old reading) reading {
	file, err := os.Stat(filepath.Join(folder, File))
	if err == nil && old.file != nil && os.SameFile(file, old.file) &&
		file.ModTime().Equal(old.file.ModTime()) && file.Size() == old.file.Size() && file.Mode() == old.file.Mode() {
		return old
	}
	skill := l.vetted(Skill{Name: filepath.Base(folder), Folder: folder}.read())
	if skill.Broken != "" && skill.Broken != old.Broken {
		l.log.Warn("a skill is not loaded", "skill", skill.Name, "why", skill.Broken)
	}
	return reading{skill, file}
}

// vetted breaks a skill that forbids a tool which there is not, since the one that was meant would stay allowed.
func (l *Library) vetted(s Skill) Skill {
	unknown := func(pattern string) bool { return l.IsTool != nil && !l.IsTool(pattern) }
	if i := slices.IndexFunc(s.Harness.Bounds.NoTools, unknown); i >= 0 {
		s.Broken = fmt.Sprintf("its harness forbids %q, and there is no such tool", s.Harness.Bounds.NoTools[i])
	}
	if i := slices.IndexFunc(s.Harness.Bounds.Tools, unknown); i >= 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("its harness allows %q, and there is no such tool", s.Harness.Bounds.Tools[i]))
	}
	return s
}

// Find returns the skill of a name, which may be broken.
func (l *Library) Find(name string) (Skill, bool) {
	all := l.All()
	if i := slices.IndexFunc(all, func(s Skill) bool { return strings.EqualFold(s.Name, name) }); i >= 0 {
		return all[i], true
	}
	return Skill{}, false
}

// Harness is zero for a skill that has none. It reports false if the skill is
// gone or broken, so that what it would forbid is unknown.
func (l *Library) Harness(name string) (goal.Harness, bool) {
	skill, found := l.Find(name)
	return skill.Harness, found && skill.Broken == ""
}

// Origin says in a word where a skill comes from.
func (s Skill) Origin() string {
	if s.Proposal != 0 {
		return "learned"
	} else if s.Folder == "" {
		return "shipped"
	}
	return "yours"
}
