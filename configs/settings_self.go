package configs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Self is how reins changes its own source and settings.
type Self struct {
	Repository string        // the registered one that holds its source; empty turns self-modification off
	Probation  time.Duration // how long a new binary or new settings are watched
	Patience   time.Duration // how long they may take to start, or to answer a probe
}

func readSelf(t table, registered []Repository) Self {
	s := Self{Probation: t.seconds("probation_seconds", 30*time.Second), Patience: t.seconds("patience_seconds", 15*time.Second)}
	name := t.text("repository", "")
	switch i := slices.IndexFunc(registered, func(r Repository) bool { return strings.EqualFold(r.Name, name) }); {
	case name == "" || !t.needed:
	case i < 0:
		t.refuse("repository", "must be the name of a [[repositories]] entry whose path is a checkout of reins")
	case registered[i].Land != ByMerge || registered[i].Deploy+registered[i].Smoke != "":
		t.refuse("repository", "reins applies a change to itself and merges it, so that entry may not set land, deploy or smoke")
	default:
		s.Repository = registered[i].Name
	}
	return s
}

// Route is an address that reins calls, with the secrets that it sends there.
type Route struct{ Name, Address, Secret string }

// Role is a model, and the table that sets it.
type Role struct {
	Table string
	Model
}

// Roles lists the models that converse.
func (m Models) Roles() []Role {
	roles := []Role{{"model", m.Model}, {"reflection", m.Reflection}}
	if !m.JudgeOff {
		roles = append(roles, Role{"judge", m.Judge})
	}
	for i, fallback := range m.Fallbacks {
		roles = append(roles, Role{entryName("fallback", i), fallback})
	}
	for i, forChat := range m.ChatModels {
		roles = append(roles, Role{entryName("chat_model", i), forChat.Model})
	}
	return roles
}

// Routes lists every address that the settings choose.
func (s Settings) Routes() []Route {
	routes := []Route{{"search", cmp.Or(s.Search.BaseURL, s.Search.Provider), s.Search.APIKey}, {"alerts", s.Alerts.WebhookURL, ""}}
	for _, c := range s.Channels {
		routes = append(routes, c.routes()...)
	}
	for _, m := range append(s.Roles(), Role{"transcription", s.Transcription}) {
		secret := m.APIKey
		if len(m.Headers) > 0 {
			secret += fmt.Sprint(m.Headers)
		}
		if m.Name != "" {
			routes = append(routes, Route{m.Table, m.BaseURL, secret})
		}
		if m.Proxy != "" { // it sees what goes to a plain http address
			routes = append(routes, Route{m.Table + ".proxy", m.Proxy, secret})
		}
	}
	return slices.DeleteFunc(routes, func(r Route) bool { return r.Address == "" })
}
