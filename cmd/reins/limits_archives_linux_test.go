package main

import (
	"archive/zip"
	"compress/flate"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/internal/standin"
)

// bulk is a file's text: filler, repeated to so many bytes, between a head and a tail.
type bulk struct {
	head, filler, tail string
	bytes              int
}

func (s *site) plantZip(files map[string]bulk) string {
	file, err := os.Create(filepath.Join(s.dir, "in.zip"))
	s.must(err)
	archive := zip.NewWriter(file)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	for name, text := range files {
		w, err := archive.Create(name)
		s.must(err)
		fmt.Fprint(w, text.head) // a failure comes out at Close
		for chunk, left := strings.Repeat(text.filler, 4096), text.bytes; left > 0; left -= len(chunk) {
			fmt.Fprint(w, chunk[:min(left, len(chunk))])
		}
		fmt.Fprint(w, text.tail)
	}
	s.must(archive.Close())
	s.must(file.Close())
	return file.Name()
}

func BenchmarkLimitsOfAddingASkill(b *testing.B) {
	const text, refusal = "---\nname: big\ndescription: d\n---\nDo it.\n", "more than 5000 files or 100 MB"
	zipped := func(count, bytes int) func(*site) string {
		return func(s *site) string {
			files := map[string]bulk{"big/SKILL.md": {head: text}}
			for i := range count {
				files[fmt.Sprint("big/", i)] = bulk{filler: "a", bytes: bytes}
			}
			return s.plantZip(files)
		}
	}
	for _, c := range []struct {
		name  string
		plant func(*site) string
		fits  bool
	}{
		{"most files", zipped(4999, 1), true},
		{"files", zipped(5000, 1), false},
		{"most bytes", zipped(1, 100<<20-len(text)), true},
		{"bytes", zipped(2, 50<<20), false},
		{"packed", zipped(1, tooMuch), false},
		{"folder", func(s *site) string {
			s.plant("big/a", "")
			return filepath.Dir(s.plant("big/SKILL.md", text))
		}, false},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := startSite(b, echoes, standin.Passes)
			source, want, wantKept := c.plant(s), refusal, 0
			if c.fits {
				want, wantKept = "added", 1
			}
			for b.Loop() {
				s.wantRefusal(want, "", "skills", "add", "--replace", source)
			}
			kept, _ := os.ReadDir(filepath.Join(s.dir, "skills")) // there may be no such folder
			s.equal("entries of the skills folder", len(kept), wantKept)
		})
	}
}

func BenchmarkLimitsOfASlackExport(b *testing.B) {
	const day, most = "general/2024-01-01.json", 256 << 20
	const post = `{"user":"U1","ts":"1704153600.000100","text":"`
	for _, c := range []struct {
		name, file string
		text       bulk
		want       string
		imported   int
	}{
		{"day", day, bulk{"[", " ", "]", most}, day + ": it is larger than 256 MB", 1},
		{"one message", day, bulk{"[" + post, "a", `"}]`, most - 100}, day + ": one of its entries is larger than 16 MB", 1},
		{"blanks", day, bulk{"[", " ", "]", most - 100}, day + ": one of its entries is larger than 16 MB", 1},
		{"most", day, bulk{"[", `{"subtype":"channel_join","text":"` + strings.Repeat("a", 987) + `"},`, `{"user":"U1","ts":"1704067200.000100","text":"the last"}]`, most - 1024}, "2 imported", 2},
		{"list", "users.json", bulk{"[", " ", "]", most}, "users.json: it is larger than 256 MB", 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := startSite(b, echoes, standin.Passes)
			export := s.plantZip(map[string]bulk{
				c.file:          c.text,
				"channels.json": {head: `[{"id":"C1","name":"general"}]`}, "general/2024-01-02.json": {head: "[" + post + `the next day"}]`},
			})
			for b.Loop() {
				s.wantRefusal(c.want, "", "memory", "import", export)
			}
			s.equal("messages", s.number(`SELECT count(*) FROM messages`), c.imported)
		})
	}
}
