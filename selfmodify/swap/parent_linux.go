package swap

import "syscall"

// diesWithParent covers a candidate that is too unwell to notice that its keeper has gone.
func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
