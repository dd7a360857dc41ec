package configs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func loadMCP(t *testing.T, text string, env map[string]string) Settings {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "mcp.json"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := Load(Source{Path: filepath.Join(dir, "reins.toml"), Data: dir, LookupEnv: func(name string) (string, bool) {
		value, set := env[name]
		return value, set
	}}, 0)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestMCPEntriesAreReadEachByItself(t *testing.T) {
	folder := t.TempDir()
	s := loadMCP(t, "\ufeff"+`{"mcpServers": {
		"A.b": {"command": "x", "args": ["${DIR}", "${NONE:-plain}", "${KEY}"], "env": {"PORT": 80, "GH_TOKEN": "pasted-1"}, "autoApprove": []},
		"a_b": {"command": "y"},
		"c": {"type": "streamable-http", "url": "https://example.com/?api_key=pasted-2", "headers": {"Authorization": "Bearer pasted-3"}},
		"d": {"command": "${NONE}"}, "e": {"command": "x", "args": "y"}, "f": {"url": "example.com"}, "g": {"disabled": true}, "文件": {}
	}}`, map[string]string{"DIR": folder, "KEY": "from-env"})
	for i, want := range []string{
		"a_b stdio [" + folder + " plain from-env] 80 .", "would both be called", "c http []  .", "NONE is not set", "args cannot be a JSON string",
		"begins with http", "g stdio []  .", `needs a "command"`,
	} {
		server := s.MCP.Servers[i]
		if got := fmt.Sprintf("%s %s %v %s %s.", server.Name, server.Type, server.Args, server.Env["PORT"], server.Broken); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for value, isSecret := range map[string]bool{"from-env": true, "pasted-1": true, "pasted-2": true, "pasted-3": true, folder: false, "plain": false} {
		if slices.Contains(s.Secrets(), value) != isSecret {
			t.Errorf("%q should be a secret: %v", value, isSecret)
		}
	}
}

func TestABrokenMCPFileIsNamedWithItsCause(t *testing.T) {
	for text, cause := range map[string]string{"{\n\"mcpServers\": {},\n}": "line 3 is not JSON", `{"files": {}}`: "it should be", "[]": "it should be"} {
		if got := loadMCP(t, text, nil).MCP.Broken; !strings.Contains(got, cause) {
			t.Errorf("%s gives %q", text, got)
		}
	}
}
