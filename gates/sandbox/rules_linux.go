package sandbox

import (
	"slices"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

const (
	setID    = unix.S_ISUID | unix.S_ISGID
	creating = unix.O_CREAT | unix.O_TMPFILE&^unix.O_DIRECTORY

	sysMemfdSecret   = 447 // x/sys lacks it on some architectures
	ioprioWhoProcess = 1
	fsSetAttributes  = 0x401c5820 // FS_IOC_FSSETXATTR
)

// commandRules close what neither mounts nor Landlock do.
func commandRules(p plan) []rule {
	refuse := fail(unix.EPERM)
	otherProcess := argumentTest{0, bpf.JumpNotEqual, 0}
	return slices.Concat(
		socketRules(p),
		oldCommandRules(),
		// Programs do without these when told that the kernel lacks them.
		always(fail(unix.ENOSYS),
			unix.SYS_IO_URING_SETUP, unix.SYS_CLONE3, unix.SYS_OPENAT2, // a filter cannot read their arguments
			unix.SYS_MEMFD_CREATE, sysMemfdSecret, // memory that no process is charged for
			unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, // likewise, and shared with the host under Landlock
			unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
			unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
			unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
			unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, // the user's keyring
			unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SYSLOG, unix.SYS_FANOTIFY_INIT),
		always(fail(unix.EOPNOTSUPP), unix.SYS_FALLOCATE), // it fills a disk in an instant
		[]rule{
			// A user namespace would bring capabilities back.
			when(unix.SYS_UNSHARE, refuse, hasAny(0, unix.CLONE_NEWUSER)),
			when(unix.SYS_CLONE, refuse, hasAny(0, unix.CLONE_NEWUSER)),
			// A set-id file would lend the bot's user to whoever runs it.
			when(unix.SYS_OPENAT, refuse, hasAny(2, creating), hasAny(3, setID)),
			when(unix.SYS_MKNODAT, refuse, hasAny(2, setID)),
			when(unix.SYS_FCHMOD, refuse, hasAny(1, unix.S_ISUID)),
			when(unix.SYS_FCHMODAT, refuse, hasAny(2, unix.S_ISUID)),
			when(unix.SYS_FCHMODAT2, fail(unix.ENOSYS)),
			// A process may starve itself, but not the keeper or the bot.
			when(unix.SYS_PRLIMIT64, refuse, otherProcess),
			when(unix.SYS_SETPRIORITY, allow, equals(0, unix.PRIO_PROCESS), equals(1, 0)),
			when(unix.SYS_SETPRIORITY, refuse),
			when(unix.SYS_IOPRIO_SET, allow, equals(0, ioprioWhoProcess), equals(1, 0)),
			when(unix.SYS_IOPRIO_SET, refuse),
			when(unix.SYS_SCHED_SETSCHEDULER, refuse, otherProcess),
			when(unix.SYS_SCHED_SETPARAM, refuse, otherProcess),
			when(unix.SYS_SCHED_SETATTR, refuse, otherProcess),
			when(unix.SYS_SCHED_SETAFFINITY, pretend, otherProcess), // thread pools give up on an error
		},
	)
}

// pretend reports success and does nothing.
const pretend = unix.SECCOMP_RET_ERRNO

func socketRules(p plan) (rules []rule) {
	if p.Grants.Network || !p.Landlock { // bubblewrap has a loopback of its own
		rules = append(rules,
			when(unix.SYS_SOCKET, allow, equals(0, unix.AF_INET)),
			when(unix.SYS_SOCKET, allow, equals(0, unix.AF_INET6)),
			when(unix.SYS_SOCKET, allow, equals(0, unix.AF_NETLINK), equals(2, unix.NETLINK_ROUTE)))
	}
	// The host's services listen on Unix sockets, in its folders and its network.
	if !p.Landlock && !p.Grants.Network && len(p.Grants.Folders) == 0 {
		rules = append(rules, when(unix.SYS_SOCKET, allow, equals(0, unix.AF_UNIX)), when(unix.SYS_SOCKETPAIR, allow, equals(0, unix.AF_UNIX)))
	}
	return append(rules,
		when(unix.SYS_SOCKET, fail(unix.EACCES)),
		when(unix.SYS_SOCKETPAIR, fail(unix.EACCES), argumentTest{0, bpf.JumpNotEqual, unix.AF_UNIX}),
		when(unix.SYS_SOCKETPAIR, fail(unix.EACCES), hasAny(1, unix.SOCK_DGRAM))) // a datagram can be sent anywhere
}

// attributeRules guard what a file's owner may change without opening it for
// writing, which Landlock does not govern. Modes and times go to the keeper.
func attributeRules() []rule {
	return slices.Concat(
		oldAttributeRules(),
		always(unix.SECCOMP_RET_USER_NOTIF, unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_UTIMENSAT),
		always(pretend, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT), // tar, run by root, fails on an error
		always(fail(unix.EOPNOTSUPP), unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR,
			unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR),
		[]rule{
			when(unix.SYS_IOCTL, fail(unix.EPERM), equals(1, unix.FS_IOC_SETFLAGS)),
			when(unix.SYS_IOCTL, fail(unix.EPERM), equals(1, fsSetAttributes)),
			when(unix.SYS_IOCTL, fail(unix.EPERM), equals(1, unix.FS_IOC_ENABLE_VERITY)),
		},
	)
}
