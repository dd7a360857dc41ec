//go:build !linux

package swap

import "syscall"

func diesWithParent() *syscall.SysProcAttr { return nil }
