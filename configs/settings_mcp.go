package configs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// MCP is the servers whose tools the bot may use. A mistake in their file stops nothing else.
type MCP struct {
	File    string
	Broken  string // why the file as a whole cannot be read
	Timeout time.Duration
	Servers []MCPServer // by name

	Secrets []string // that the entries hold
}

// MCPServer is an entry of mcpServers, with its variables filled in.
type MCPServer struct {
	Name        string            `json:"-"` // fit to begin a tool's name
	Broken      string            `json:"-"`
	Type        string            `json:"type"` // stdio, http or sse
	Disabled    bool              `json:"disabled"`
	Description string            `json:"description"`
	Command     string            `json:"command"`
	Args        []string          `json:"args"`
	Env         map[string]Scalar `json:"env"`
	Cwd         string            `json:"cwd"`
	URL         string            `json:"url"`
	Headers     map[string]Scalar `json:"headers"`
}

// Scalar is a string, which may have been written as a number or a truth value.
type Scalar string

// UnmarshalJSON implements json.Unmarshaler.
func (s *Scalar) UnmarshalJSON(text []byte) error {
	if *s = Scalar(text); bytes.ContainsAny(text[:1], `"{[n`) {
		*s = ""
		return json.Unmarshal(text, (*string)(s))
	}
	return nil
}

// InheritedVariables is all of reins's environment that a server's process gets.
func InheritedVariables() []string {
	return strings.Fields(`HOME PATH USER LOGNAME SHELL LANG LC_ALL TZ TMPDIR
		APPDATA LOCALAPPDATA USERPROFILE USERNAME HOMEDRIVE HOMEPATH SYSTEMROOT SYSTEMDRIVE PROGRAMFILES COMSPEC PATHEXT TEMP`)
}

func readMCP(t table, src Source) MCP {
	named := t.text("file", "")
	m := MCP{File: named, Timeout: t.seconds("timeout_seconds", time.Minute)}
	if named == "" && src.Data != "" {
		m.File = filepath.Join(src.Data, "mcp.json")
	} else if named != "" && !filepath.IsAbs(named) {
		m.File = filepath.Join(filepath.Dir(src.Path), named)
	}
	if _, err := os.Lstat(m.File); named == "" && errors.Is(err, fs.ErrNotExist) {
		return m
	}
	entries, err := readServerEntries(m.File)
	if err != nil {
		m.Broken = err.Error()
	}
	taken := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		s := MCPServer{Name: serverName(name)}
		err := m.readServer(&s, entries[name], src.LookupEnv)
		if taken[s.Name] {
			err = fmt.Errorf("%q and another server would both be called %s; rename one", name, s.Name)
		}
		if taken[s.Name] = true; err != nil && !s.Disabled {
			s.Broken = err.Error()
		}
		m.Servers = append(m.Servers, s)
	}
	return m
}

func readServerEntries(path string) (map[string]json.RawMessage, error) {
	text, err := ReadText(path)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return nil, err
	}
	var file struct{ McpServers, Servers map[string]json.RawMessage }
	err = json.Unmarshal(text, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d is not JSON, which has no comments or trailing commas: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	} else if err != nil || file.McpServers == nil && file.Servers == nil {
		return nil, errors.New(`it should be {"mcpServers": {"NAME": {...}}}`)
	} else if file.McpServers == nil {
		return file.Servers, nil
	}
	return file.McpServers, nil
}

// serverName keeps to the characters that providers allow in a tool's name, and has no double underscore.
func serverName(typed string) string {
	words := strings.FieldsFunc(strings.ToLower(typed), func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if name := strings.Join(words, "_"); name != "" {
		return strings.TrimSuffix(name[:min(len(name), 32)], "_")
	}
	return fmt.Sprintf("mcp%04x", crc32.ChecksumIEEE([]byte(typed))&0xffff)
}

func (m *MCP) readServer(s *MCPServer, entry []byte, lookupEnv func(string) (string, bool)) error {
	if err := json.Unmarshal(entry, s); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "the entry"), wrong.Value)
		}
		return err
	}
	if err := m.fillIn(s, lookupEnv); err != nil {
		return err
	}
	if s.Type = strings.ToLower(s.Type); strings.HasSuffix(s.Type, "http") || s.Type == "" && s.Command == "" && s.URL != "" {
		s.Type = "http"
	}
	switch s.Type = cmp.Or(s.Type, "stdio"); {
	case s.Type == "stdio" && s.Command == "":
		return errors.New(`it needs a "command" or a "url"`)
	case s.Type == "stdio":
		return nil
	case s.Type != "http" && s.Type != "sse":
		return fmt.Errorf(`its type is %q, and must be "stdio", "http" or "sse"`, s.Type)
	}
	address, err := url.Parse(s.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return errors.New(`its "url" must be an address that begins with http:// or https://`)
	}
	password, _ := address.User.Password()
	m.Secrets = append(m.Secrets, password)
	for name := range address.Query() {
		m.Secrets = append(m.Secrets, secretsByName(name, address.Query().Get(name))...)
	}
	return nil
}

// fillIn expands ${VAR} and ${VAR:-default}. A value is a secret unless it is
// the path of something, or one that every server gets: masking those would garble each path.
func (m *MCP) fillIn(s *MCPServer, lookupEnv func(string) (string, bool)) (err error) {
	variable := regexp.MustCompile(`\$\{(?:env:)?(\w+)(:-([^}]*))?\}|\$\{`)
	expand := func(text string) string {
		return variable.ReplaceAllStringFunc(text, func(use string) string {
			parts := variable.FindStringSubmatch(use)
			value, set := lookupEnv(parts[1])
			switch _, absent := os.Stat(value); {
			case parts[1] == "":
				err = errors.New(`"${" must start a variable such as ${API_KEY}`)
			case value == "" && parts[2] != "":
				return parts[3]
			case !set:
				err = fmt.Errorf("the environment variable %s is not set", parts[1])
			case !slices.Contains(InheritedVariables(), parts[1]) && (absent != nil || !filepath.IsAbs(value)):
				m.Secrets = append(m.Secrets, value)
			}
			return value
		})
	}
	s.Command, s.Cwd, s.URL = expand(s.Command), expand(s.Cwd), strings.TrimSpace(expand(s.URL))
	for i := range s.Args {
		s.Args[i] = expand(s.Args[i])
	}
	for _, values := range []map[string]Scalar{s.Env, s.Headers} {
		for name, value := range values {
			values[name] = Scalar(expand(string(value)))
			m.Secrets = append(m.Secrets, secretsByName(name, string(values[name]))...)
		}
	}
	return err
}
