package configs

import (
	"slices"
	"strings"
	"testing"
)

func TestTheListenAddressComesFromTheFileAndThenTheEnvironment(t *testing.T) {
	env := variables{"REINS_LISTEN": "0.0.0.0:80"}
	wantSame(t, mustLoadText(t, "", env, NeedChannels).Web.Listen, "0.0.0.0:80")
	wantSame(t, mustLoadText(t, "web.listen = '127.0.0.1:9'", env, NeedChannels).Web.Listen, "127.0.0.1:9")
	if _, err := loadText(t, "", variables{"REINS_LISTEN": "80"}, NeedChannels); err == nil || !strings.Contains(err.Error(), "REINS_LISTEN must be host:port") {
		t.Errorf("a bare port gave %v", err)
	}
}

func TestAModelsHeadersAreSecretsByTheirNames(t *testing.T) {
	secrets := mustLoadText(t, `model.headers = {Cookie = "one", X-Password = "two", X-Auth = "three", Authorization = "Basic four", X-Title = "five"}`, nil, 0).Secrets()
	for value, want := range map[string]bool{"one": true, "two": true, "three": true, "four": true, "five": false} {
		if slices.Contains(secrets, value) != want {
			t.Errorf("that %s is a secret: want %v", value, want)
		}
	}
}
