package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"reins/configs"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/tasks/tools"
	"reins/tasks/tools/mcp"
)

// mcpServers starts none of them. It names what is broken, and leaves that out.
func (e *engine) mcpServers() (servers []tools.Server, closeAll func()) {
	settings := e.settings.MCP
	if settings.Broken != "" {
		e.log.Warn("no MCP server is loaded", "file", settings.File, "why", settings.Broken)
	}
	var opened []*mcp.Server
	for _, entry := range settings.Servers {
		if entry.Broken != "" {
			e.log.Warn("an MCP server is not loaded", "server", entry.Name, "why", entry.Broken)
		} else if !entry.Disabled {
			server := mcp.New(entry, settings.Timeout, e.http, e.log)
			servers, opened = append(servers, server), append(opened, server)
		}
	}
	return servers, func() {
		var closing sync.WaitGroup
		for _, server := range opened {
			closing.Go(server.Close)
		}
		closing.Wait()
	}
}

// listedServer is a server as `mcp list --json` gives it.
type listedServer struct {
	Name     string       `json:"name"`
	Disabled bool         `json:"disabled,omitempty"`
	Broken   string       `json:"broken,omitempty"`
	Tools    []listedTool `json:"tools,omitempty"`
}

type listedTool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

func newMCP(opts *options) *cobra.Command {
	cmd, asJSON := newListings("mcp", "Look at the MCP servers")
	cmd.AddCommand(&cobra.Command{
		Use: "list", Short: "Start each server, and list its tools or say why it does not work", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			a, err := opts.load(cmd, onlyLooks, slog.LevelWarn)
			if err != nil {
				return err
			}
			return a.listServers(cmd.Context(), opts.secrets.Writer(cmd.OutOrStdout()), *asJSON)
		},
	})
	return cmd
}

func (a *app) listServers(ctx context.Context, out io.Writer, asJSON bool) (err error) {
	settings := a.settings.MCP
	if settings.Broken != "" {
		return fmt.Errorf("%s: %s", settings.File, settings.Broken)
	} else if len(settings.Servers) == 0 {
		a.log.Warn("there are no MCP servers", "file", settings.File)
	}
	listed, broken := make([]listedServer, len(settings.Servers)), 0
	var asking sync.WaitGroup
	for i, entry := range settings.Servers {
		asking.Go(func() { listed[i] = a.askServer(ctx, entry) })
	}
	asking.Wait()
	for _, server := range listed {
		if server.Broken != "" {
			broken++
		}
		err = cmp.Or(err, server.write(out, asJSON))
	}
	if err == nil && broken > 0 {
		err = fmt.Errorf("%d of %d servers cannot be used", broken, len(listed))
	}
	return err
}

func (a *app) askServer(ctx context.Context, entry configs.MCPServer) listedServer {
	listed := listedServer{Name: entry.Name, Disabled: entry.Disabled, Broken: entry.Broken}
	if entry.Disabled || entry.Broken != "" {
		return listed
	}
	server := mcp.New(entry, a.settings.MCP.Timeout, newHTTPClient(1), a.log)
	defer server.Close()
	found, err := server.List(ctx)
	if err != nil {
		listed.Broken = err.Error()
	}
	for _, tool := range found {
		listed.Tools = append(listed.Tools, listedTool{tool.Name, tool.Description})
	}
	return listed
}

func (s listedServer) write(out io.Writer, asJSON bool) error {
	if asJSON {
		return writeJSON(out, s)
	}
	lines := []string{fmt.Sprintf("%s: %d tools", s.Name, len(s.Tools))}
	if s.Disabled {
		lines[0] = s.Name + ": disabled"
	} else if s.Broken != "" {
		lines[0] = s.Name + ": broken: " + s.Broken
	}
	for _, tool := range s.Tools {
		lines = append(lines, fmt.Sprintf("  %-36s %s", tool.Name, clip.Line(tool.Description, 80)))
	}
	_, err := fmt.Fprintln(out, literal.Printable(strings.Join(lines, "\n")))
	return err
}
