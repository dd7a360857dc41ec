package main

import (
	"fmt"
	"slices"

	"reins/gates"
	"reins/gates/egress"
	"reins/internal/chat"
	"reins/tasks/tools"
)

// newDispatcher puts every tool that can work here behind the gates.
func (e *engine) newDispatcher() (*tools.Dispatcher, error) {
	s, workspaces := e.settings, e.workspaces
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
	e.keeper = e.newKeeper(guard.Client())
	e.office.Ended = e.keeper.Ended
	offered = append(offered, e.plainTools()...)
	if slices.ContainsFunc(s.Channels.Configured().Names(), func(name string) bool { return adapterNamed(name).TakesFiles }) {
		offered = append(offered, messenger.ShareFile(workspaces, func(in chat.ID) bool { return adapterNamed(in.Channel()).TakesFiles }))
	}
	if s.Search.Provider != "" {
		offered = append(offered, tools.WebSearch(tools.NewSearchEngine(e.http, s.Search)))
	}
	if e.sandbox != nil {
		shell := tools.Shell{Sandbox: e.sandbox, Workspaces: workspaces, Grants: grants, Skills: e.skills.Folders,
			Timeout: s.Limits.CommandTime, MemoryMB: s.Limits.CommandMemoryMB}
		offered = append(offered, shell.RunCommand())
	}
	forCoding, err := e.codingTools()
	if err != nil {
		return nil, err
	}
	offered = slices.Concat(offered, forCoding, e.changer().Tools())
	e.rules, err = e.rulesFor(offered)
	return tools.NewDispatcher(e.db, offered, gates.Standard(e.rules), e.log, e.skills).WithServers(e.servers...), err
}
