package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"reins/bot/slack"
	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/tasks/tools"
	"reins/tasks/tools/mcp"
)

// rulesFor refuses a rule that could never match, since a denial that misses is a hole.
func (e *engine) rulesFor(offered []tools.Tool) (rules []gates.Permission, err error) {
	// These are known even where they are not offered.
	e.toolNames = []string{"run_command", "web_search", "edit_file", "search_files", "share_file", tools.LoadTool, tools.ReadLogTool}
	for _, tool := range offered {
		e.toolNames = append(e.toolNames, tool.Name)
	}
	e.toolNames = slices.Compact(slices.Sorted(slices.Values(e.toolNames)))
	for i, p := range e.settings.Permissions {
		if p.Tool != "" && !e.isTool(p.Tool) {
			return nil, fmt.Errorf("permissions, entry %d: there is no tool %q; the tools are %s, and those that `reins mcp list` shows",
				i+1, p.Tool, strings.Join(e.toolNames, ", "))
		}
		var in chat.ID
		if p.Chat != "" {
			if in, err = configuredChat(p.Chat); err != nil {
				return nil, fmt.Errorf("permissions, entry %d: %w", i+1, err)
			}
		}
		rules = append(rules, gates.NewPermission(p, in))
	}
	return rules, nil
}

// isTool reports whether a pattern could match any tool.
func (e *engine) isTool(pattern string) bool {
	return slices.ContainsFunc(e.toolNames, func(name string) bool { return gates.NamesTool(pattern, name) }) || mcp.MayName(pattern, e.settings.MCP)
}

func grantsByChat(grants []configs.Grant) (map[chat.ID][]configs.Grant, error) {
	byChat := map[chat.ID][]configs.Grant{}
	for i, grant := range grants {
		in, err := configuredChat(grant.Chat)
		for _, folder := range slices.Concat(grant.Folders, grant.WritableFolders) {
			if err == nil {
				_, err = os.Stat(folder)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("grants, entry %d: %w", i+1, err)
		}
		byChat[in] = append(byChat[in], grant)
	}
	return byChat, nil
}

func configuredChat(typed string) (chat.ID, error) {
	id, ok := newDirectory().Chat(chat.NewID(slack.Name, ""), typed)
	if !ok {
		return "", fmt.Errorf(`%q is not a chat's id; write it as the chat command "groups" does, such as "slack:C012AB3CD" or "terminal:room/study"`, typed)
	}
	return id, nil
}
