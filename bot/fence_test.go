package bot_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"reins/bot"
)

func TestAFencedTransportWritesNothingOnceUnsure(t *testing.T) {
	var arrived atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived.Add(1) }))
	defer server.Close()
	var sure atomic.Bool
	client := http.Client{Transport: bot.Fenced(http.DefaultTransport.(*http.Transport), sure.Load)}
	for _, isSure := range []bool{true, false} { // the second on a connection that is already open
		sure.Store(isSure)
		if _, err := client.Post(server.URL, "", nil); (err == nil) != isSure || arrived.Load() != 1 {
			t.Errorf("sure: %v; %d requests have arrived; %v", isSure, arrived.Load(), err)
		}
	}
}
