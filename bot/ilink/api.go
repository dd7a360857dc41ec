package ilink

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// The release of Tencent's plugin whose calls these are.
const (
	protocolVersion = "2.4.9"
	protocolNumber  = 2<<16 | 4<<8 | 9
	agent           = "reins/1"
)

const (
	callTimeout   = 15 * time.Second
	longPoll      = 35 * time.Second
	largestAnswer = 16 << 20
)

// api is one host, and the token for it once there is one.
type api struct {
	http        *http.Client
	base, token string
}

// answer is a struct that embeds outcome.
type answer interface{ err() error }

// httpError is an answer from something in front of the service.
type httpError int

func (e httpError) Error() string { return fmt.Sprint("WeChat answered HTTP ", int(e)) }

func (a api) post(ctx context.Context, path string, body request, into answer) error {
	body.Client.Version, body.Client.Agent = protocolVersion, agent
	return a.call(ctx, http.MethodPost, path, body, into)
}

func (a api) call(ctx context.Context, method, path string, body any, into answer) error {
	var encoded bytes.Buffer
	header := http.Header{"iLink-App-Id": {"bot"}, "iLink-App-ClientVersion": {strconv.Itoa(protocolNumber)}}
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return err
		}
		header["Content-Type"], header["AuthorizationType"] = []string{"application/json"}, []string{"ilink_bot_token"}
		header["X-WECHAT-UIN"] = []string{base64.StdEncoding.EncodeToString(fmt.Append(nil, rand.Uint32()))}
	}
	if a.token != "" {
		header.Set("Authorization", "Bearer "+a.token)
	}
	req, err := http.NewRequestWithContext(ctx, method, a.base+"/ilink/bot/"+path, &encoded)
	if err != nil {
		return err
	}
	req.Header = header
	resp, err := a.http.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return httpError(resp.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, largestAnswer))
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("reading WeChat's answer: %w", err)
	}
	return into.err()
}
