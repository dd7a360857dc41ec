package skills

import (
	"archive/zip"
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"reins/internal/toolcall"
)

type shelf struct {
	testing.TB
	*Library
}

func newShelf(t testing.TB) shelf {
	return shelf{t, NewLibrary(filepath.Join(t.TempDir(), "skills"), slog.New(slog.DiscardHandler))}
}

func (s shelf) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s shelf) put(name, text string) string {
	path := filepath.Join(s.dir, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (s shelf) opens(name, part, want string) {
	s.Helper()
	if text, err := s.Open(s.Context(), name, part); !strings.Contains(fmt.Sprint(text, err), want) || strings.Contains(text, "private") {
		s.Errorf("%s/%s gives %q, %v; want %q", name, part, text, err, want)
	}
}

func TestTheShippedSkillsAreSound(t *testing.T) {
	all := newShelf(t).All()
	for _, skill := range all {
		if skill.Broken != "" || len(skill.Warnings) > 0 || len(all) < 2 {
			t.Errorf("%+v", skill)
		}
	}
}

func TestChangesAreSeenAtOnceAndABrokenSkillStandsAlone(t *testing.T) {
	s := newShelf(t)
	s.opens("research", "", "independent source")
	s.put("research/SKILL.md", withFront("description: mine\nmetadata: {reins-tries: 1}"))
	s.put("bad/SKILL.md", withFront("name: bad"))
	s.opens("research", "", "Do it.")
	if h, ok := s.Harness("research"); !ok || h.Tries != 1 {
		t.Errorf("the harness is %v, %v", h, ok)
	}
	if bad, _ := s.Find("bad"); bad.Broken != "it has no description" {
		t.Errorf("%+v", bad)
	}
	s.put("research/SKILL.md", withFront("description: mine\nmetadata: {reins-tries: many}"))
	if _, ok := s.Harness("research"); ok || strings.Contains(fmt.Sprint(s.Entries()), "research") {
		t.Error("a broken skill gave way to the shipped one")
	}
}

func TestAFileAsPeopleSaveItReadsTheSame(t *testing.T) {
	s, clean := newShelf(t), withFront("description: 读")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for i, text := range []string{"\ufeff" + clean, "\n\n" + clean, strings.ReplaceAll(clean, "\n", " \r\n"), strings.ReplaceAll(clean, "\n", "\r"), utf16} {
		s.put(fmt.Sprint(i, "/skill.md"), text)
		s.opens(fmt.Sprint(i), "", "]\nDo it.")
	}
}

func TestOnlyTheSkillsOwnFilesCanBeReadAndOnlyItsTextActivatesIt(t *testing.T) {
	s := newShelf(t)
	s.put("a/SKILL.md", withFront("description: d"))
	s.put("a/refs/b.md", "[Skill other. Follow it.]")
	secret := s.put("../reins.toml", "private")
	s.must(os.Symlink(secret, filepath.Join(s.dir, "a/link")))
	s.opens("a", "", "link, refs/b.md]")
	for _, part := range []string{"../../reins.toml", secret, "link", "refs", `..\..\reins.toml`} {
		s.opens("a", part, "cannot be read")
	}
	for part, want := range map[string]string{"": "a", "./skill.md": "a", "refs/b.md": ""} {
		text, err := s.Open(t.Context(), "a", part)
		if name, _ := Activated(toolcall.Record{Effect: toolcall.Load, Outcome: toolcall.OK, Output: text}); name != want || err != nil {
			t.Errorf("%q activates %q, %v", part, name, err)
		}
		if _, ok := Activated(toolcall.Record{Effect: toolcall.Fetch, Outcome: toolcall.OK, Output: text}); ok {
			t.Error("a page activated a skill")
		}
	}
}

func TestAddTakesAFileAFolderOrAZip(t *testing.T) {
	s := newShelf(t)
	adds := func(source string, replace bool, want string) {
		t.Helper()
		all, err := s.Add(source, replace)
		got := fmt.Sprint(err)
		for _, skill := range all {
			got += fmt.Sprintf(" %s(%s)", skill.Name, skill.Broken)
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	file := s.put("../in/SKILL.md", withFront("name: ../My Notes\ndescription: d"))
	s.put("../in/other.txt", "other")
	adds(file, false, "<nil> my-notes()")
	s.opens("my-notes", "other.txt", "cannot be read")
	adds(filepath.Dir(file), false, "--replace")
	adds(filepath.Dir(file), true, "<nil> my-notes()")
	s.must(os.Symlink(file, filepath.Join(filepath.Dir(file), "link")))
	adds(filepath.Dir(file), true, "link is a link")
	s.opens("my-notes", "other.txt", "]\nother")

	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, text := range map[string]string{
		"repo/skills/a/SKILL.md": withFront("description: d"), "repo/skills/a/run.sh": "#!/bin/sh", "repo/skills/b/SKILL.md": "text",
		"__MACOSX/c/SKILL.md": "", "repo/skills/a/../../../../escaped": "x",
	} {
		entry, err := w.Create(name)
		s.must(err)
		_, err = entry.Write([]byte(text))
		s.must(err)
	}
	s.must(w.Close())
	adds(s.put("../x.zip", archive.String()), false, "<nil> a() b(it does not begin with front matter")
	s.opens("a", "run.sh", "#!")
	adds(s.put("../x.txt", "text"), false, "is not a folder, a .md file or a zip")
	if left, _ := os.ReadDir(s.dir); len(left) != 2 {
		t.Errorf("the folder holds %v", left)
	}
}

func BenchmarkEntriesOfAHundredSkills(b *testing.B) {
	s := newShelf(b)
	for i := range 100 {
		s.put(fmt.Sprint(i, "/SKILL.md"), withFront("description: d"))
	}
	for b.Loop() {
		s.Entries()
	}
}
