package sandbox

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// rule answers a system call whose arguments pass every test. The first that matches decides.
type rule struct {
	call   uint32
	answer uint32
	tests  []argumentTest
}

// argumentTest reads an argument's low half, which is all that the kernel uses of an int.
type argumentTest struct {
	index uint32
	is    bpf.JumpTest
	value uint32
}

const allow = unix.SECCOMP_RET_ALLOW

func fail(errno unix.Errno) uint32 { return unix.SECCOMP_RET_ERRNO | uint32(errno) }

func when(call, answer uint32, tests ...argumentTest) rule { return rule{call, answer, tests} }
func equals(index, value uint32) argumentTest              { return argumentTest{index, bpf.JumpEqual, value} }
func hasAny(index, bits uint32) argumentTest               { return argumentTest{index, bpf.JumpBitsSet, bits} }

func always(answer uint32, calls ...uint32) (rules []rule) {
	for _, call := range calls {
		rules = append(rules, when(call, answer))
	}
	return rules
}

// Offsets in the kernel's struct seccomp_data, on a little-endian machine.
const callOffset, archOffset, argumentsOffset = 0, 4, 16

// installFilter binds the calling thread. If flags ask for a listener, it returns that.
func installFilter(rules []rule, flags uintptr) (listener int, err error) {
	arch, ok := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !ok {
		return 0, fmt.Errorf("there is no system call filter for %s", runtime.GOARCH)
	}
	// Another instruction set numbers its calls differently, and newer calls have not been vetted.
	program := []bpf.Instruction{
		bpf.LoadAbsolute{Off: archOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: arch, SkipFalse: 2},
		bpf.LoadAbsolute{Off: callOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpGreaterThan, Val: unix.SYS_MSEAL, SkipFalse: 1},
		bpf.RetConstant{Val: fail(unix.ENOSYS)},
	}
	for _, r := range rules {
		program = append(program, r.instructions()...)
	}
	raw, err := bpf.Assemble(append(program, bpf.RetConstant{Val: allow}))
	if err != nil {
		return 0, fmt.Errorf("assemble the system call filter: %w", err)
	}
	filter := unix.SockFprog{Len: uint16(len(raw)), Filter: (*unix.SockFilter)(unsafe.Pointer(&raw[0]))}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&filter)))
	if errno != 0 {
		return 0, fmt.Errorf("install the system call filter: %w", errno)
	}
	return int(fd), nil
}

func (r rule) instructions() []bpf.Instruction {
	var program []bpf.Instruction
	rest := 2*len(r.tests) + 1
	require := func(offset uint32, is bpf.JumpTest, value uint32) {
		program = append(program, bpf.LoadAbsolute{Off: offset, Size: 4}, bpf.JumpIf{Cond: is, Val: value, SkipFalse: uint8(rest)})
		rest -= 2
	}
	require(callOffset, bpf.JumpEqual, r.call)
	for _, test := range r.tests {
		require(argumentsOffset+8*test.index, test.is, test.value)
	}
	return append(program, bpf.RetConstant{Val: r.answer})
}
