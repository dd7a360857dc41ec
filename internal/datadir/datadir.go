// Package datadir names what lies in the data folder, for those who must agree on it.
package datadir

import "errors"

// The entries of a data folder, besides the store's own.
const (
	Settings = "reins.toml"
	// Workspaces holds the chats' files and the worktrees. With a shared database it holds only the latter.
	Workspaces = "workspaces"
	// Cache holds copies of the chats' files that are in a shared database.
	Cache = "workspace-cache"
	// SandboxMemo says which sandbox works on this machine.
	SandboxMemo = "sandbox.found"
	// Locks holds what only serves to keep processes apart, or to let them find each other.
	Locks = "locks"
	// ScratchPrefix begins the name of a backup's, a restore's or a move's work in progress.
	ScratchPrefix = ".reins-scratch-"
)

// ErrEmpty means that no bot has used a folder.
var ErrEmpty = errors.New("there is no reins data")
