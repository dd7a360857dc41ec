// Package panics keeps one part's panic from ending the process.
package panics

import (
	"fmt"
	"runtime/debug"
)

// Into turns a panic into an error, when it is deferred. The text begins with
// "panic:", by which a probation knows that its candidate has crashed a task.
func Into(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}
