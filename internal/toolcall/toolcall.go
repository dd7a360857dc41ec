// Package toolcall describes a tool call as the log records it. The
// dispatcher writes these values; the gates and the verifier read them.
package toolcall

// Effect is the kind of thing that a tool does.
type Effect string

// The effects that a claim of action can be matched against.
const (
	Search   Effect = "search"
	Fetch    Effect = "fetch"
	Read     Effect = "read"
	Write    Effect = "write"
	Exec     Effect = "exec"
	Schedule Effect = "schedule"
	Remember Effect = "remember"
	Send     Effect = "send"
	Other    Effect = "other"
)

// Neither of these is a deed.
const (
	Load    Effect = "load"    // brings in the bot's own tools, or the owner's skills
	Connect Effect = "connect" // brings in a server's tools, and with them others' text
)

// AskUser is the tool whose message goes only to the asker, and so is no evidence of a send.
const AskUser = "ask_user"

// OfServer stands between a server's name and its tool's.
const OfServer = "__"

// Loads reports whether a call with this effect only adds to what the model can do.
func (e Effect) Loads() bool { return e == Load || e == Connect }

// OnlyLooks reports whether a call with this effect leaves the world as it was.
func (e Effect) OnlyLooks() bool { return e == Search || e == Fetch || e == Read || e.Loads() }

// Outcome is how a call ended. Only OK is evidence that anything was done.
type Outcome string

// Waiting and Running are not final.
const (
	Waiting     Outcome = "waiting" // for its turn, or for the owner
	Running     Outcome = "running"
	OK          Outcome = "ok"
	Failed      Outcome = "failed"
	Denied      Outcome = "denied"
	Interrupted Outcome = "interrupted" // it began, and its effect is unknown
	NotRun      Outcome = "not_run"
)

// Reason is why a call did not succeed, in terms that are safe to show in a
// chat. It is empty when there is nothing more to say than the outcome.
type Reason string

// Each reason has a phrase in every language.
const (
	BadArguments Reason = "bad_arguments"
	NotAllowed   Reason = "not_allowed"
	NotFound     Reason = "not_found"
	DiskFull     Reason = "disk_full"
	TooLarge     Reason = "too_large"
	TimedOut     Reason = "timed_out"
	Unreachable  Reason = "unreachable"
	Refused      Reason = "refused"    // the other side answered with an error
	Unreadable   Reason = "unreadable" // there was no text to read
	Unverified   Reason = "unverified" // the verifier did not pass a message's text
)

// NoResults is the output of a search that worked and found nothing.
const NoResults = "no results"

// Record is one row of the log.
type Record struct {
	ID      string  `json:"id"` // the id under which the model asked for the call
	Tool    string  `json:"tool"`
	Effect  Effect  `json:"effect"`
	Args    string  `json:"args"` // as the model wrote them: usually a JSON object
	Outcome Outcome `json:"outcome"`
	Reason  Reason  `json:"reason,omitempty"`
	Output  string  `json:"output"`
}
