package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// request is the kernel's struct seccomp_notif: a call that waits for the keeper.
type request struct {
	id     uint64
	thread uint32
	_      uint32
	call   uint32
	_      [3]uint32
	args   [6]uint64
}

// response is the kernel's struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	_     uint32
}

// serveAttributes changes modes and times for a command, in writable places only.
// The keeper makes the change itself, on the file that it checked, so that
// the command cannot swap the path in between.
func serveAttributes(listener int, p places) {
	defer unix.Close(listener) // calls then fail rather than wait
	runtime.LockOSThread()
	if dropPrivileges() != nil {
		return
	}
	for {
		var r request
		switch ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&r)) {
		case 0:
		case unix.EINTR, unix.ENOENT: // the caller was interrupted, or none is left
			if hungUp(listener) {
				return
			}
			continue
		default:
			return
		}
		answer := response{id: r.id}
		if err := r.carryOut(p); err != nil {
			errno := unix.EPERM
			errors.As(err, &errno)
			answer.errno = -int32(errno)
		}
		for ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) == unix.EINTR { //nolint:revive // retrying is the work
		}
	}
}

func hungUp(listener int) bool {
	polled := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
	_, err := unix.Poll(polled, -1)
	return err == nil && polled[0].Revents&unix.POLLHUP != 0
}

func ioctl(fd int, operation uintptr, argument unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), operation, uintptr(argument))
	return errno
}

func (r request) carryOut(p places) error {
	folder, name, value, flags := int32(r.args[0]), r.args[1], r.args[2], 0
	switch r.call {
	case unix.SYS_FCHMODAT:
	case unix.SYS_FCHMOD:
		name, value = 0, r.args[1]
	case unix.SYS_UTIMENSAT:
		if r.args[3]&unix.AT_SYMLINK_NOFOLLOW != 0 {
			flags = unix.O_NOFOLLOW
		}
	default: // chmod
		folder, name, value = unix.AT_FDCWD, r.args[0], r.args[1]
	}
	fd, err := r.open(folder, name, flags)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	file := fmt.Sprintf("/proc/self/fd/%d", fd)
	if path, err := os.Readlink(file); err != nil || p.at(path) != readWrite {
		return unix.EPERM
	}
	if r.call != unix.SYS_UTIMENSAT {
		return unix.Chmod(file, uint32(value)&^setID)
	}
	var times []unix.Timespec // none means now
	if value != 0 {
		times = make([]unix.Timespec, 2)
		if _, err := binary.Decode(r.read(value, binary.Size(times)), binary.NativeEndian, times); err != nil {
			return unix.EFAULT
		}
	}
	return unix.UtimesNanoAt(unix.AT_FDCWD, file, times, 0)
}

// open finds the file that the caller means by a folder's descriptor and the address of a name.
func (r request) open(folder int32, name uint64, flags int) (int, error) {
	caller := fmt.Sprintf("/proc/%d/", r.thread)
	path := fmt.Sprintf("%sfd/%d", caller, folder)
	if folder == unix.AT_FDCWD {
		path = caller + "cwd"
	}
	if name != 0 {
		text, _, ok := bytes.Cut(r.read(name, unix.PathMax), []byte{0})
		switch {
		case !ok:
			return 0, unix.EFAULT
		case len(text) == 0:
			return 0, unix.ENOENT
		case text[0] == '/':
			path = string(text)
		default:
			path += "/" + string(text)
		}
	}
	if rest, ok := strings.CutPrefix(path, "/proc/self/"); ok { // as the C library's lchmod does
		path = caller + rest
	}
	return unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|flags, 0)
}

// read returns as much of the caller's memory as is there.
func (r request) read(address uint64, size int) []byte {
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", r.thread))
	if err != nil {
		return nil
	}
	defer memory.Close()
	data := make([]byte, size)
	n, _ := memory.ReadAt(data, int64(address))
	return data[:n]
}
