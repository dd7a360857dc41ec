package protocol

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/eatmoreapple/openwechat"
)

// Code is a refusal by WeChat. The call had no effect.
type Code int

// The codes that call for a reaction of their own.
const (
	ServerFault   Code = -1
	LoggedOut     Code = 1100
	LoggedInAgain Code = 1101
	BadCookie     Code = 1102
	OddLogin      Code = 1203
	TooOften      Code = 1205
)

func (c Code) Error() string {
	meaning := fmt.Sprintf(" (%s)", openwechat.Ret(c))
	if strings.Contains(meaning, "Ret(") { // the library has no name for it
		meaning = ""
	}
	return fmt.Sprintf("WeChat answered %d%s", c, meaning)
}

// ErrExpired means that nobody confirmed a login in time.
var ErrExpired = errors.New("the login was not confirmed in time")

// ErrUnreachable means that a send got no connection, and so had no effect.
var ErrUnreachable = errors.New("cannot reach WeChat")

// Ended reports whether err means that the session is over.
func Ended(err error) bool {
	return errors.Is(err, LoggedOut) || errors.Is(err, LoggedInAgain) || errors.Is(err, BadCookie)
}

// Passing reports whether the same call may work later.
func Passing(err error) bool {
	code, refused := errors.AsType[Code](err)
	return !refused || code == TooOften || code == ServerFault
}

// failure says what was attempted. It drops the request's address, which holds the session's keys.
func failure(attempt string, err error) error {
	if err == nil {
		return nil
	}
	if ret, ok := errors.AsType[openwechat.Ret](err); ok {
		err = Code(ret)
	} else if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%s: %w", attempt, err)
}
