package sealed

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"reins/internal/standin"
)

func invert(blocks []byte) {
	for i := range blocks {
		blocks[i] ^= 0xff
	}
}

func open(sealed io.Reader) ([]byte, error) {
	return io.ReadAll(&reader{sealed: bufio.NewReaderSize(sealed, pieceSize+longestPadding), decrypt: invert})
}

func TestAFileOfAnySizeComesBackWhole(t *testing.T) {
	standin.Property(t, 200, func(t *rapid.T) {
		size := max(0, rapid.IntRange(0, 2).Draw(t, "pieces")*pieceSize+rapid.IntRange(-70, 70).Draw(t, "more"))
		block := rapid.SampledFrom([]int{16, 32}).Draw(t, "block")
		plain, padding := bytes.Repeat([]byte{1, 2, 32}, size)[:size], block-size%block
		sealed := append(bytes.Clone(plain), bytes.Repeat([]byte{byte(padding)}, padding)...)
		invert(sealed)
		if got, err := open(iotest.HalfReader(bytes.NewReader(sealed))); err != nil || !bytes.Equal(got, plain) {
			t.Fatalf("got %d bytes of %d: %v", len(got), size, err)
		}
	})
}

func TestADamagedFileIsAnError(t *testing.T) {
	for name, plain := range map[string]string{
		"empty":         "",
		"half a block":  "abcdefg\x01",
		"no padding":    strings.Repeat("a", 15) + "\x00",
		"wrong padding": strings.Repeat("a", 15) + "\x02",
		"long padding":  strings.Repeat("\x30", 48),
	} {
		sealed := []byte(plain)
		invert(sealed)
		if _, err := open(bytes.NewReader(sealed)); !errors.Is(err, errDamaged) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := open(iotest.ErrReader(io.ErrUnexpectedEOF)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a download that was cut short: %v", err)
	}
}

func TestAFailureDoesNotShowTheAddress(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	for range 2 {
		_, err := Get(t.Context(), server.Client(), server.URL+"/?sign=private", invert)
		if err == nil || strings.Contains(err.Error(), "private") {
			t.Errorf("got %v", err)
		}
		server.Close()
	}
}
