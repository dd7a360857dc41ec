package gates

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/toolcall"
)

const messagesPerTask = 5

// Permission is one of the owner's permissions, ready to be matched. An empty field matches anything.
type Permission struct {
	role     string
	chat     chat.ID
	tool     *regexp.Regexp
	grants   bool // it allows a server's tools by name
	argument *regexp.Regexp
	verdict  Verdict
}

// NewPermission compiles one from the settings, whose chat the caller has resolved to in.
func NewPermission(p configs.Permission, in chat.ID) Permission {
	r := Permission{role: p.Role, chat: in, tool: wildcard(cmp.Or(p.Tool, "*"), true), verdict: map[string]Verdict{"ask": AskOwner, "allow": Allow}[p.Verdict]}
	server, _, isServers := strings.Cut(p.Tool, toolcall.OfServer)
	r.grants = r.verdict == Allow && isServers && !strings.Contains(server, "*")
	if p.Argument != "" {
		r.argument = wildcard(p.Argument, r.verdict != Allow) // a capital must not be a way round
	}
	return r
}

// wildcard compiles a pattern in which * matches any text.
func wildcard(pattern string, anyCase bool) *regexp.Regexp {
	flags := "(?s)"
	if anyCase {
		flags = "(?si)"
	}
	return regexp.MustCompile(flags + "^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$")
}

// NamesTool reports whether a pattern for tools matches a name.
func NamesTool(pattern, name string) bool { return wildcard(pattern, true).MatchString(name) }

// unlessGranted spares a gate the calls that a rule allows by their server's name.
func unlessGranted(rules []Permission, gate Gate) Gate {
	return func(req Request) Decision {
		if rule, _ := firstMatch(rules, req); rule.grants {
			return Decision{Verdict: Allow}
		}
		return gate(req)
	}
}

// HoldsIn reports whether the rule is for a chat.
func (r Permission) HoldsIn(in chat.ID) bool { return cmp.Or(r.chat, in) == in }

func (r Permission) matches(req Request) bool {
	return r.tool.MatchString(req.Tool) && r.HoldsIn(req.Chat) && cmp.Or(r.role, req.Role.String()) == req.Role.String() &&
		(r.argument == nil || r.argument.MatchString(req.Subject))
}

func firstMatch(rules []Permission, req Request) (Permission, bool) {
	for _, r := range rules {
		if r.matches(req) {
			return r, true
		}
	}
	return Permission{}, false
}

// Permissions is a gate in which the first rule that matches decides, or else the defaults.
func Permissions(rules []Permission) Gate {
	return func(req Request) Decision {
		verdict := byDefault(req)
		if rule, found := firstMatch(rules, req); found {
			verdict = rule.verdict
		}
		return Decision{Verdict: verdict, Why: "the owner does not allow this here; do not look for another way"}
	}
}

func byDefault(req Request) Verdict {
	needed := Member
	switch req.Effect {
	case toolcall.Search, toolcall.Fetch, toolcall.Read, toolcall.Write, toolcall.Remember, toolcall.Schedule, toolcall.Load:
	case toolcall.Exec:
		needed = Trusted
	case toolcall.Send:
		if req.To != req.Chat {
			needed = Owner
		}
	case toolcall.Other:
		return AskOwner
	default:
		return Deny
	}
	if req.Recurs() {
		needed = Trusted
	}
	if req.Relays {
		needed = Owner
	}
	if req.Role < needed {
		return AskOwner
	}
	return Allow
}

// FewMessages keeps a member's one request from flooding a chat.
func FewMessages(req Request) Decision {
	if req.Effect == toolcall.Send && req.Role != Owner && req.Sent >= messagesPerTask {
		return Decision{Why: fmt.Sprintf("a task may send at most %d messages", messagesPerTask)}
	}
	return Decision{Verdict: Allow}
}
