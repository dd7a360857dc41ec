package main

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"reins/internal/standin"
)

func TestASlackExportJoinsWhatARunningBotHeard(t *testing.T) {
	s := newSite(t, standin.Always("The answer is 4."), standin.Passes)
	s.run()
	live := s.mention("is the kettle on?")
	s.slack.Posts(1)

	file, err := os.Create(filepath.Join(t.TempDir(), "export.zip"))
	s.must(err)
	archive := zip.NewWriter(file)
	for name, content := range map[string]string{
		"users.json":    `[{"id":"UA","profile":{"real_name":"Ann Lee"}}]`,
		"channels.json": `[{"id":"C1","name":"general"}]`,
		"general/2020-01-01.json": fmt.Sprintf(`[
			{"user":"UA","ts":"1577880000.000100","text":"kettle &amp; cups"},
			{"user":"UA","ts":%q,"text":"%s is the kettle on?"}]`, live.TS, standin.Mention),
	} {
		w, err := archive.Create(name)
		s.must(err)
		fmt.Fprint(w, content)
	}
	s.must(errors.Join(archive.Close(), file.Close()))

	out, _ := s.reins("", "memory", "import", file.Name())
	s.equal("the counts", out, "1 imported, 1 already there, 0 left out\n")
	out, _ = s.reins("", "memory", "search", "--chat", "slack:C1", "--person", "ann", "kettle")
	s.contains("the hits", out, "Ann Lee: kettle & cups", "is the kettle on?")
}
