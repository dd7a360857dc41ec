package wecom

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"net/url"
	"strings"

	"reins/bot/sealed"
)

const keySize = 32

// download is a file whose name came with its bytes.
type download struct {
	io.ReadCloser
	name string
}

func (d download) Name() string { return d.name }

// opener must be used within the five minutes that a link lasts.
func (c *Channel) opener(m media) func(context.Context) (io.ReadCloser, error) {
	return func(ctx context.Context) (io.ReadCloser, error) {
		key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(m.Key, "="))
		if err != nil || len(key) != keySize {
			return nil, errors.New("WeCom gave no valid key for the file")
		}
		block, _ := aes.NewCipher(key) // the size is right
		mode := cipher.NewCBCDecrypter(block, key[:aes.BlockSize])
		body, header, err := sealed.Get(ctx, c.http, m.URL, func(blocks []byte) { mode.CryptBlocks(blocks, blocks) })
		if err != nil {
			return nil, err
		}
		_, fields, _ := mime.ParseMediaType(header.Get("Content-Disposition")) // a file may have no name
		name := fields["filename"]
		if unescaped, err := url.PathUnescape(name); err == nil {
			name = unescaped
		}
		return download{body, name}, nil
	}
}
