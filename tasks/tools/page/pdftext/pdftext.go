// Package pdftext gets the text out of a PDF. The parser believes the sizes and
// references in a file, so a bad one can make it loop, or exhaust the stack or
// the memory, from which Go cannot recover. Each file is therefore read by a
// copy of this program, which has a limit on both time and memory.
package pdftext

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"
)

const (
	readerFlag = "--read-pdf"
	timeLimit  = 15 * time.Second
	heapLimit  = 512 << 20
	stackLimit = 16 << 20
	checkEvery = 10 * time.Millisecond
)

// Why a PDF cannot be read.
var (
	ErrBroken    = errors.New("the PDF is damaged, or too complex to read")
	ErrEncrypted = errors.New("the PDF is encrypted")
	ErrTooLong   = errors.New("the PDF is too long: it has over 5,000 pages, or over 10 MB of text")
	ErrNoText    = errors.New("the PDF has no text that can be extracted: it is scanned, or its fonts do not name their characters")
)

// Document is what could be read of a PDF.
type Document struct {
	Title       string
	Text        string // each page under a line "[page N]"
	Images      int    // on the pages that were read
	UnreadPages int
}

// answer is what the copy prints. If it ends without one, the file is broken.
type answer struct {
	Document
	Encrypted, TooLong bool
}

// Is reports whether data begins as a PDF does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte("%PDF-")) }

// Read extracts a PDF's text. The program must have called Enter.
func Read(ctx context.Context, data []byte) (Document, error) {
	self, err := os.Executable()
	if err != nil {
		return Document{}, fmt.Errorf("finding the PDF reader: %w", err)
	}
	reader := exec.CommandContext(ctx, self, readerFlag)
	reader.Stdin, reader.Env = bytes.NewReader(data), []string{}
	printed, err := reader.Output()
	var got answer
	switch {
	case ctx.Err() != nil:
		return Document{}, ctx.Err()
	case reader.ProcessState == nil:
		return Document{}, errors.New("the PDF reader could not be started")
	case err != nil || json.Unmarshal(printed, &got) != nil:
		return Document{}, ErrBroken
	case got.Encrypted:
		return Document{}, ErrEncrypted
	case got.TooLong:
		return Document{}, ErrTooLong
	case got.Text == "":
		return Document{}, ErrNoText
	}
	return got.Document, nil
}

// Enter does not return in a process that Read started. Call it first in main.
func Enter() {
	if len(os.Args) != 2 || os.Args[1] != readerFlag {
		return
	}
	debug.SetMaxStack(stackLimit)
	go enforceLimits()
	var got answer
	data, err := io.ReadAll(os.Stdin)
	if err == nil {
		got.Document, err = extract(data)
	}
	got.Encrypted, got.TooLong = errors.Is(err, ErrEncrypted), errors.Is(err, ErrTooLong)
	if err == nil || got.Encrypted || got.TooLong {
		_ = json.NewEncoder(os.Stdout).Encode(got) // Read notices what is missing
	}
	syscall.Exit(0) // os.Exit would idle for a second under the race detector
}

// enforceLimits runs in the copy itself, so that the limits outlast the bot.
func enforceLimits() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for began := time.Now(); time.Since(began) < timeLimit; time.Sleep(checkEvery) {
		if metrics.Read(heap); heap[0].Value.Uint64() > heapLimit {
			break
		}
	}
	syscall.Exit(1)
}
