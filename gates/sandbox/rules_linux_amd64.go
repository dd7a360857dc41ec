package sandbox

import (
	"slices"

	"golang.org/x/sys/unix"
)

// x86-64 keeps older forms of the file calls, which need the same answers.

func oldCommandRules() []rule {
	refuse := fail(unix.EPERM)
	return []rule{
		when(unix.SYS_OPEN, refuse, hasAny(1, creating), hasAny(2, setID)),
		when(unix.SYS_CREAT, refuse, hasAny(1, setID)),
		when(unix.SYS_MKNOD, refuse, hasAny(1, setID)),
		when(unix.SYS_CHMOD, refuse, hasAny(1, unix.S_ISUID)),
	}
}

func oldAttributeRules() []rule {
	return slices.Concat(
		always(unix.SECCOMP_RET_USER_NOTIF, unix.SYS_CHMOD),
		always(pretend, unix.SYS_CHOWN, unix.SYS_LCHOWN),
		always(fail(unix.ENOSYS), unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT),
	)
}
