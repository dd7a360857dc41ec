package ilink

import (
	"cmp"
	"context"
	"crypto/aes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"net/url"
	"slices"

	"reins/bot/sealed"
)

// key is given as base64 of its bytes or of their hex. An image's own key wins.
func (a attachment) key() ([]byte, error) {
	key, err := base64.StdEncoding.DecodeString(a.Media.Key)
	if a.HexKey != "" {
		key = []byte(a.HexKey)
	}
	if len(key) == hex.EncodedLen(aes.BlockSize) {
		key, err = hex.DecodeString(string(key))
	}
	if err != nil || len(key) != aes.BlockSize {
		return nil, errors.New("WeChat gave no valid key for the file")
	}
	return key, nil
}

func (c *Channel) opener(a attachment) func(context.Context) (io.ReadCloser, error) {
	if a.Media.URL == "" && a.Media.Query == "" {
		return nil
	}
	return func(ctx context.Context) (io.ReadCloser, error) {
		key, err := a.key()
		if err != nil {
			return nil, err
		}
		block, _ := aes.NewCipher(key) // the size is right
		address := cmp.Or(a.Media.URL, c.settings.CDNURL+"/download?encrypted_query_param="+url.QueryEscape(a.Media.Query))
		return sealed.Get(ctx, c.http, address, func(blocks []byte) {
			for one := range slices.Chunk(blocks, aes.BlockSize) { // ECB, which the standard library leaves out
				block.Decrypt(one, one)
			}
		})
	}
}
