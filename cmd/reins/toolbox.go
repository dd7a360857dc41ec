package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reins/bot/slack"
	"reins/configs"
	"reins/gates"
	"reins/gates/egress"
	"reins/internal/chat"
	"reins/tasks/skills"
	"reins/tasks/tools"
	"reins/tasks/tools/loops"
)

func (a *app) workspaces() tools.Workspaces { return a.spaces }

func (a *app) library() *skills.Library {
	return skills.NewLibrary(filepath.Join(a.db.Dir(), "skills"), a.log)
}

// newDispatcher puts every tool that can work here behind the gates.
func (e *engine) newDispatcher() (*tools.Dispatcher, error) {
	s, workspaces := e.settings, e.workspaces()
	guard, err := egress.New(s.Egress.Allow)
	if err != nil {
		return nil, fmt.Errorf("egress.allow: %w", err)
	}
	grants, err := grantsByChat(s.Grants)
	if err != nil {
		return nil, err
	}
	messenger := tools.Messenger{DB: e.db, Office: e.office, Directory: newDirectory(), Delivers: e.delivers}
	offered := []tools.Tool{tools.WebFetch(guard.Client()), workspaces.ReadFile(e.models.ears), workspaces.WriteFile(), messenger.SendMessage()}
	offered = slices.Concat(offered, e.memoryTools(), e.newKeeper(guard.Client()).Tools(), loops.Tools())
	if s.Slack.Configured() {
		offered = append(offered, messenger.ShareFile(workspaces, func(in chat.ID) bool { return in.Channel() == slack.Name }))
	}
	if s.Search.Provider != "" {
		offered = append(offered, tools.WebSearch(tools.NewSearchEngine(e.http, s.Search)))
	}
	if e.sandbox != nil {
		shell := tools.Shell{Sandbox: e.sandbox, Workspaces: workspaces, Grants: grants, Timeout: s.Limits.CommandTime, MemoryMB: s.Limits.CommandMemoryMB}
		offered = append(offered, shell.RunCommand())
	}
	rules, err := rulesFor(s.Permissions, offered)
	return tools.NewDispatcher(e.db, offered, gates.Standard(rules), e.log, e.skills), err
}

// rulesFor refuses a rule that could never match, since a denial that misses is a hole.
func rulesFor(permissions []configs.Permission, offered []tools.Tool) (rules []gates.Rule, err error) {
	names := []string{"run_command", "web_search", "share_file", tools.LoadTool} // known even where they are not offered
	for _, tool := range offered {
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	for i, p := range permissions {
		if p.Tool != "" && !slices.Contains(names, p.Tool) {
			return nil, fmt.Errorf("permissions, entry %d: there is no tool %q; the tools are %s", i+1, p.Tool, strings.Join(slices.Compact(names), ", "))
		}
		var in chat.ID
		if p.Chat != "" {
			if in, err = configuredChat(p.Chat); err != nil {
				return nil, fmt.Errorf("permissions, entry %d: %w", i+1, err)
			}
		}
		rules = append(rules, gates.NewRule(p, in))
	}
	return rules, nil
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
