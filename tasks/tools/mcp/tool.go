package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/configs"
	"reins/internal/clip"
	"reins/internal/toolcall"
	"reins/tasks/tools"
)

const (
	mostTools          = 2000
	longestName        = 64   // that providers take
	longestDescription = 1000 // likewise
	longestResult      = 500_000
)

func (s *Server) list(ctx context.Context, session *sdk.ClientSession) (listed []tools.Tool, _ error) {
	taken := map[string]bool{}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		} else if len(listed) == mostTools {
			s.log.Warn("an MCP server has too many tools; the rest are left out", "limit", mostTools)
			break
		}
		name := toolName(s.settings.Name, tool.Name)
		if !taken[name] {
			call := func(ctx context.Context, args json.RawMessage) (string, error) { return s.call(ctx, tool.Name, args) }
			taken[name], listed = true, append(listed, tools.Outside(name, clip.First(cmp.Or(tool.Description, tool.Title), longestDescription), schemaOf(tool), call))
		}
	}
	return listed, nil
}

// toolName marks a name that it had to change with a checksum of the original.
// So it never depends on the other tools, and a permission cannot come to mean a different one.
func toolName(server, tool string) string {
	whole := server + toolcall.OfServer + tool
	name := strings.Map(func(r rune) rune {
		if r == '-' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, whole)
	if name == whole && len(name) <= longestName {
		return name
	}
	return fmt.Sprintf("%s_%06x", name[:min(len(name), longestName-7)], crc32.ChecksumIEEE([]byte(tool))>>8)
}

// MayName reports whether a pattern could match a tool of a server in the file, working or not.
func MayName(pattern string, settings configs.MCP) bool {
	server, _, found := strings.Cut(pattern, toolcall.OfServer)
	return found && settings.Broken != "" || slices.ContainsFunc(settings.Servers, func(s configs.MCPServer) bool {
		lead, _, isOpen := strings.Cut(server, "*")
		return found && s.Name == server || isOpen && strings.HasPrefix(s.Name+toolcall.OfServer, lead)
	})
}

// schemaOf fills in what providers demand of a schema.
func schemaOf(tool *sdk.Tool) json.RawMessage {
	schema, _ := tool.InputSchema.(map[string]any)
	filled := map[string]any{"type": "object", "properties": struct{}{}}
	for key, value := range schema {
		if key != "$schema" && value != nil {
			filled[key] = value
		}
	}
	text, _ := json.Marshal(filled) // it came from JSON
	return text
}

func (s *Server) call(ctx context.Context, name string, args json.RawMessage) (string, error) {
	var result *sdk.CallToolResult
	sent := false
	err := s.use(ctx, func(ctx context.Context, l *link) (err error) {
		result, err = l.session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: args})
		sent = !isForgotten(err) && !neverConnected(err)
		return err
	})
	switch {
	case !sent:
		return "", s.unusable(err)
	case isAnswer(err):
		answer, _ := errors.AsType[*jsonrpc.Error](err)
		return "", tools.Fail(toolcall.Refused, "%s", clip.First(answer.Message, longestDescription))
	case err != nil:
		s.log.Warn("a call to an MCP server got no answer", "tool", name, "why", err)
		return "", fmt.Errorf("the server %s died or did not answer: %w", s.settings.Name, tools.ErrUnknownEffect)
	case result.IsError:
		return "", tools.Fail("", "%s", cmp.Or(textOf(result), "the server reported an error"))
	}
	return textOf(result), nil
}

// isAnswer reports whether the server itself refused a request. The SDK gives its own failures codes from this range too.
func isAnswer(err error) bool {
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && (answer.Code > -32003 || answer.Code < -32005)
}

func neverConnected(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Op == "dial"
}

func textOf(result *sdk.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		part := "[an image, a sound or a file, which cannot be shown]"
		switch c := content.(type) {
		case *sdk.TextContent:
			part = c.Text
		case *sdk.ResourceLink:
			part = strings.TrimSpace(c.Name + " " + c.URI)
		case *sdk.EmbeddedResource:
			if c.Resource != nil {
				part = cmp.Or(c.Resource.Text, part)
			}
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		text, _ := json.Marshal(result.StructuredContent) // it came from JSON
		parts = append(parts, string(text))
	}
	text := strings.Join(parts, "\n")
	if kept := clip.First(text, longestResult); len(kept) < len(text) {
		return kept + "\n[the rest was too long to keep]"
	}
	return text
}
