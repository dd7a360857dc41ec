package setup

import "testing"

func TestOnlyALocalAddressIsCompletedWithPlainHTTP(t *testing.T) {
	for typed, want := range map[string]string{
		"localhost:11434/v1": "http://localhost:11434/v1", "１９２.１６８.１.５：８０８０": "http://192.168.1.5:8080", "[::1]:80": "http://[::1]:80",
		"api.example.test/v1": "https://api.example.test/v1", "203.0.113.5/v1": "https://203.0.113.5/v1",
		"http://a.test": "http://a.test", "${URL}": "${URL}", "": "",
	} {
		if got := withScheme(typed); got != want {
			t.Errorf("%q became %q", typed, got)
		}
	}
}
