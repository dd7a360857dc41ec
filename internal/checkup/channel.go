package checkup

import (
	"context"
	"log/slog"
	"net/http"

	"reins/configs"
)

// Kit makes a test's calls, and words its results.
type Kit struct {
	HTTP *http.Client
	Log  *slog.Logger
	*configs.Phrases
}

// Reach is how far a channel's test may go.
type Reach int

// Each allows more than the one before.
const (
	HandsOff Reach = iota // a running bot holds the connection, and reports on it
	Beside                // a running bot holds the connection, with older settings
	Knock                 // a bot may run elsewhere
	SignIn                // the owner has been told what that may cut off
)

// Probed is a channel's settings that can be tested before the bot starts.
type Probed interface {
	// Probe returns nothing if the reach allows no test.
	Probe(context.Context, Kit, Reach) []Result
}
