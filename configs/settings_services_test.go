package configs

import (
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
