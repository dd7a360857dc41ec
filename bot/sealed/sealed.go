// Package sealed downloads the files that Tencent's services encrypt with a
// block cipher and PKCS #7. Memory does not grow with a file's size.
package sealed

import (
	"bufio"
	"bytes"
	"context"
	"crypto/aes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

const (
	longestPadding = 32 // WeCom pads to two blocks
	pieceSize      = 32 << 10
)

var errDamaged = errors.New("the file is damaged, or its key is wrong")

// Get starts a download, whose body is the plain file. decrypt is given whole
// AES blocks, in order, to change in place.
func Get(ctx context.Context, client *http.Client, address string, decrypt func(blocks []byte)) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("the file has no valid address")
	}
	resp, err := client.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err // the address is a credential
	}
	if resp.StatusCode != http.StatusOK {
		_ = resp.Body.Close()
		return nil, fmt.Errorf("the download was answered with HTTP %d; its link may have expired", resp.StatusCode)
	}
	return &reader{Closer: resp.Body, sealed: bufio.NewReaderSize(resp.Body, pieceSize+longestPadding), decrypt: decrypt}, nil
}

type reader struct {
	io.Closer
	sealed  *bufio.Reader
	decrypt func([]byte)
	plain   []byte // within sealed's buffer
	err     error
}

func (r *reader) Read(p []byte) (int, error) {
	if len(r.plain) == 0 && r.err == nil {
		r.plain, r.err = r.next()
	}
	if len(r.plain) == 0 {
		return 0, r.err
	}
	n := copy(p, r.plain)
	r.plain = r.plain[n:]
	return n, nil
}

// next looks past a piece, so that it never gives out padding.
func (r *reader) next() ([]byte, error) {
	piece, err := r.sealed.Peek(pieceSize + longestPadding)
	switch {
	case err == nil:
		r.decrypt(piece[:pieceSize])
		_, err = r.sealed.Discard(pieceSize)
		return piece[:pieceSize], err
	case !errors.Is(err, io.EOF):
		return nil, err
	case len(piece) == 0 || len(piece)%aes.BlockSize != 0:
		return nil, errDamaged
	}
	r.decrypt(piece)
	last := piece[len(piece)-1]
	plain, padded := bytes.CutSuffix(piece, bytes.Repeat([]byte{last}, int(last)))
	if !padded || last == 0 || last > longestPadding {
		return nil, errDamaged
	}
	return plain, io.EOF
}
