package tools

import (
	"context"
	"crypto/tls"
	"errors"
	"net"

	"reins/gates/egress"
	"reins/internal/toolcall"
)

// concealed keeps its cause for errors.Is but out of its text: the system's
// errors name private addresses and the host's paths.
type concealed struct {
	text  string
	cause error
}

func (c concealed) Error() string { return c.text }
func (c concealed) Unwrap() error { return c.cause }

func failConcealing(reason toolcall.Reason, cause error, text string) error {
	return &Failure{Reason: reason, Err: concealed{text, cause}}
}

// contextFailure is nil while ctx is live.
func contextFailure(ctx context.Context) error {
	switch err := ctx.Err(); {
	case err == nil:
		return nil
	case errors.Is(err, context.DeadlineExceeded):
		return failConcealing(toolcall.TimedOut, err, "timed out")
	default:
		return failConcealing("", err, "cancelled")
	}
}

// networkFailure explains why a request to peer, such as "the site", failed.
func networkFailure(ctx context.Context, peer string, err error) error {
	if failure := contextFailure(ctx); failure != nil {
		return failure
	}
	var (
		dns         *net.DNSError
		certificate *tls.CertificateVerificationError
		network     net.Error
	)
	switch {
	case errors.Is(err, egress.ErrRefused):
		return failConcealing(toolcall.NotAllowed, err, "not allowed: "+egress.ErrRefused.Error())
	case errors.Is(err, egress.ErrTooManyRedirects):
		return failConcealing(toolcall.Refused, err, peer+" redirects too many times")
	case errors.As(err, &dns):
		return failConcealing(toolcall.Unreachable, err, peer+"'s host name could not be resolved")
	case errors.As(err, &certificate):
		return failConcealing(toolcall.Unreachable, err, peer+"'s TLS certificate is not valid")
	case errors.As(err, &network) && network.Timeout():
		return failConcealing(toolcall.TimedOut, err, peer+" did not answer in time")
	default:
		return failConcealing(toolcall.Unreachable, err, "the connection to "+peer+" failed")
	}
}
