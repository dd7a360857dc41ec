package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"reins/internal/standin"
	"reins/internal/store"
)

func TestATaskWaitsForAFileThatAnotherNodeIsDownloading(t *testing.T) {
	standin.NeedPostgres(t)
	ctx, server := standin.Context(t), standin.Server(t, t.TempDir())
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	node := func() (Workspaces, *store.DB) {
		db, err := server.Open(ctx, t.TempDir(), nil, standin.Log(t))
		must(err)
		t.Cleanup(func() { must(db.Close()) })
		return NewWorkspaces(t.TempDir()).Shared(db, t.TempDir()), db
	}
	receiver, db := node()
	worker, _ := node()
	seat, err := db.TakeSeat(ctx)
	must(err)
	share := func(name string) (save func(io.Reader) error, read <-chan string) {
		must(db.Write(ctx, func(tx *store.Tx) error { return receiver.Announce(tx, studyRoom, name) }))
		result := make(chan string, 1)
		go func() {
			c := callTool(t, worker.ReadFile(nil), readFileArgs{Path: name})
			result <- fmt.Sprint(c.output, c.err)
		}()
		return func(content io.Reader) error {
			return receiver.Expect(studyRoom, name, 1<<20)(ctx, func(context.Context) (io.ReadCloser, error) { return io.NopCloser(content), nil })
		}, result
	}
	want := func(read <-chan string, words string) {
		t.Helper()
		if got := <-read; !strings.Contains(got, words) {
			t.Errorf("got %q, want %q", got, words)
		}
	}

	save, read := share("inbox/a")
	must(save(strings.NewReader("the minutes")))
	want(read, "the minutes")
	for i, c := range []struct {
		content io.Reader
		want    string
	}{{strings.NewReader(strings.Repeat("x", 1<<20+1)), "over 1 MB"}, {iotest.ErrReader(errors.New("cut")), "could not be downloaded"}} {
		if save, read = share(fmt.Sprint("inbox/b", i)); save(c.content) == nil {
			t.Error("it was saved")
		}
		want(read, c.want)
	}

	save, read = share("inbox/c")
	must(worker.Discard(ctx, studyRoom, "inbox/c"))
	must(save(strings.NewReader("taken back")))
	if want(read, "no such file"); worker.Exists(studyRoom, "inbox/c") || !worker.Exists(studyRoom, "inbox/a") {
		t.Error("the wrong file is there")
	}

	_, read = share("inbox/d")
	must(seat.Leave())
	want(read, "could not be downloaded")
}
