package verify

import (
	"strings"
	"testing"

	"reins/internal/toolcall"
)

func call(tool string, effect toolcall.Effect, args string) toolcall.Record {
	return toolcall.Record{Tool: tool, Effect: effect, Args: args, Outcome: toolcall.OK}
}

func searched() toolcall.Record { return call("web_search", toolcall.Search, `{"query":"tides"}`) }
func reminded() toolcall.Record { return call("schedule", toolcall.Schedule, `{"when":"0 8 * * *"}`) }
func sent() toolcall.Record     { return call("send_message", toolcall.Send, `{"to":"ops"}`) }

func fetched(link string) toolcall.Record {
	return call("web_fetch", toolcall.Fetch, `{"url":"`+link+`"}`)
}

func wrote(file string) toolcall.Record {
	return call("write_file", toolcall.Write, `{"path":"`+file+`","content":"x"}`)
}

func ran(command string) toolcall.Record {
	return call("run_command", toolcall.Exec, `{"command":"`+command+`"}`)
}

func ending(outcome toolcall.Outcome, r toolcall.Record) toolcall.Record {
	r.Outcome = outcome
	return r
}

func failing(r toolcall.Record) toolcall.Record { return ending(toolcall.Failed, r) }

func showing(output string, r toolcall.Record) toolcall.Record {
	r.Output = output
	return r
}

func after(request string, calls ...toolcall.Record) Evidence {
	return Evidence{Request: request, Calls: calls}
}

// expectFindings compares with findings written as "kind:effect kind:effect".
func expectFindings(t *testing.T, draft string, ev Evidence, want string) {
	t.Helper()
	var got []string
	for _, f := range Check(draft, ev) {
		got = append(got, strings.TrimSuffix(string(f.Kind)+":"+string(f.Effect), ":"))
		if f.Claim == "" && f.Kind != Untested || f.Detail == "" {
			t.Errorf("%q: finding without a claim or a detail: %+v", draft, f)
		}
	}
	if joined := strings.Join(got, " "); joined != want {
		t.Errorf("%q after %q: got %q, want %q", draft, ev.Request, joined, want)
	}
}
