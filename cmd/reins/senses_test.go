package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/internal/mirror"
	"reins/internal/standin"
)

func (s *site) putFile(name, content string) {
	folder := filepath.Join(s.dir, "workspaces", "terminal", "dm+owner")
	s.must(os.MkdirAll(folder, 0o700))
	s.must(os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	if standin.OnPostgres() {
		db := standin.OpenDB(s, s.dir)
		s.must(mirror.Mirror{DB: db}.Put(standin.Context(s), "terminal/dm+owner", name, strings.NewReader(content), nil))
		s.must(db.Close())
	}
}

func TestImagesAndVoiceAreReadOnlyWhereSomethingCan(t *testing.T) {
	s := newSite(t, func(a ask) say {
		if a.Last().Image != "" {
			return say{Text: "A chart that ends at 42."}
		}
		return obeys(a)
	}, standin.Passes)
	s.putFile("picture", "\x89PNG\r\n\x1a\n")
	s.putFile("voice", "ID3\x04\x00")
	s.chat(`read_file {"path":"picture"}` + "\n" + `read_file {"path":"voice"}`)
	seen := s.trail(1).Calls[0]
	s.contains("the image", seen.Output, "ends at 42")
	s.equal("its call to the model", len(seen.Usage), 1)
	s.contains("that request", s.model.Asks(standin.WorkerName, 2)[1].Last().Image, "data:image/png;base64,")
	s.contains("the recording", s.trail(2).Calls[0].Output, "no transcription")

	s.configure(startEars(t))
	s.editSettings("[judge]", "images = false\n[judge]")
	s.contains("the chat", s.chat(`read_file {"path":"voice"}`+"\n"+`read_file {"path":"picture"}`), "I heard 5 bytes", "no configured model takes images")
}

func TestATranscriptionCountsInTheBudgets(t *testing.T) {
	s := newSite(t, obeys, standin.Passes)
	s.putFile("voice", "ID3\x04\x00"+strings.Repeat("\x00", 3_000_000))
	s.configure("[limits]\ndaily_tokens = 10_000\n" + startEars(t))
	s.contains("the chat", s.chat(`read_file {"path":"voice"}`), "budget")
	s.await(`SELECT 1 FROM spending WHERE tokens > 10000`)
	s.equal("the model charged for", s.trail(1).Calls[0].Usage[0].Model, "ears")
}

// startEars serves transcriptions, and returns the settings for that.
func startEars(t *testing.T) string {
	ears := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("file")
		if err != nil || r.URL.Path != "/audio/transcriptions" || r.FormValue("model") != "ears" || !strings.HasSuffix(header.Filename, ".mp3") {
			http.Error(w, "bad request", http.StatusBadRequest)
			return
		}
		audio, _ := io.ReadAll(file)
		_, _ = fmt.Fprintf(w, `{"text":"I heard %d bytes"}`, len(audio))
	}))
	t.Cleanup(ears.Close)
	return fmt.Sprintf("[transcription]\nbase_url = %q\nname = 'ears'", ears.URL)
}
