package chat

// State is how a channel stands with its platform.
type State string

// The states of a channel.
const (
	Up             State = "up"
	Down           State = "down" // it is trying again by itself, or has given up
	LoggedOut      State = "logged out"
	WaitingForScan State = "waiting for a scan"
)

// Health is a channel's own account of how it is.
type Health struct {
	State State
	Cause string // for the owner to read, so it holds no credential
	// While WaitingForScan, QR is the text to draw as a code in the terminal, and
	// Link is an address that shows the code, for an owner who is elsewhere.
	QR, Link string
}
