//go:build !linux

package idle

func unmapProgram() {}
