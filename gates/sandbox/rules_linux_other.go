//go:build linux && !amd64

package sandbox

// arm64 has only the newer forms of the file calls.

func oldCommandRules() []rule   { return nil }
func oldAttributeRules() []rule { return nil }
