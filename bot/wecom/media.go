package wecom

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"errors"
	"io"
	"strings"

	"reins/bot/sealed"
)

const keySize = 32

// opener must be used within the five minutes that a link lasts.
func (c *Channel) opener(m media) func(context.Context) (io.ReadCloser, error) {
	if m.URL == "" {
		return nil
	}
	return func(ctx context.Context) (io.ReadCloser, error) {
		key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(m.Key, "="))
		if err != nil || len(key) != keySize {
			return nil, errors.New("WeCom gave no valid key for the file")
		}
		block, _ := aes.NewCipher(key) // the size is right
		mode := cipher.NewCBCDecrypter(block, key[:aes.BlockSize])
		return sealed.Get(ctx, c.http, m.URL, func(blocks []byte) { mode.CryptBlocks(blocks, blocks) })
	}
}
