package skills

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"reins/internal/toolcall"
	"reins/tasks/tools"
)

const (
	// The output of a load that activates a skill begins with its name between these. No other load's does.
	beforeName, afterName = "[Skill ", ". Follow it.]"

	mostFilesListed = 40
)

// Activated reports whether a logged call activated a skill, and which.
func Activated(call toolcall.Record) (name string, ok bool) {
	rest, begins := strings.CutPrefix(call.Output, beforeName)
	if !begins || call.Effect != toolcall.Load || call.Outcome != toolcall.OK {
		return "", false
	}
	name, _, ok = strings.Cut(rest, afterName)
	return name, ok
}

// Folders gives the folders of the owner's skills that a log has activated, the latest last.
func (l *Library) Folders(calls []toolcall.Record) (folders []string) {
	for _, call := range calls {
		if name, ok := Activated(call); ok {
			if skill, _ := l.Find(name); skill.Folder != "" && skill.Broken == "" {
				folders = append(folders, skill.Folder)
			}
		}
	}
	return folders
}

// Entries implements tools.Shelf.
func (l *Library) Entries() (entries []tools.Entry) {
	for _, skill := range l.All() {
		if skill.Broken == "" {
			entries = append(entries, tools.Entry{Name: skill.Name, About: skill.Description})
		}
	}
	return entries
}

// Open implements tools.Shelf. A part is a file in the skill's folder.
func (l *Library) Open(_ context.Context, name, part string) (text string, err error) {
	skill, found := l.Find(name)
	if !found || skill.Broken != "" {
		return "", tools.Fail(toolcall.NotFound, "that skill is gone or broken")
	}
	part = path.Clean(strings.ReplaceAll(part, `\`, "/"))
	isMain := part == "." || strings.EqualFold(part, File)
	if isMain && skill.Proposal != 0 {
		return skill.instructions(skill.text, nil)
	}
	err = skill.withFiles(func(files fs.FS) (err error) {
		if !isMain {
			text, err = readText(files, part)
			text = "[A file of the skill " + skill.Name + "]\n" + text
		} else if text, err = readText(files, mainFile(files)); err == nil {
			text, err = skill.instructions(text, otherFiles(files))
		}
		return withoutPath(err)
	})
	if err != nil {
		return "", tools.Fail(toolcall.Unreadable, "that cannot be read from the skill's folder: %w", err)
	}
	return text, nil
}

func (s Skill) instructions(text string, others []string) (string, error) {
	_, body, err := split(text)
	text = beforeName + s.Name + afterName + "\n"
	if len(others) > 0 {
		text += fmt.Sprintf("[Its files, which load reads as %s/PATH: %s]\n", s.Name, strings.Join(others, ", "))
		if s.Folder != "" {
			text += fmt.Sprintf("[run_command finds them, read-only, in $SKILL_DIR, which is %s. Write to the workspace.]\n", s.Folder)
		}
	}
	return text + body + s.added, err
}

func otherFiles(files fs.FS) (names []string) {
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error { // what cannot be listed is left out
		switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil, hidden && entry.IsDir():
			return fs.SkipDir
		case len(names) == mostFilesListed:
			names = append(names, "and more")
			return fs.SkipAll
		case !hidden && !entry.IsDir() && !strings.EqualFold(name, File):
			names = append(names, name)
		}
		return nil
	})
	return names
}
