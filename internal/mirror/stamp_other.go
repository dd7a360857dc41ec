//go:build !linux

package mirror

import (
	"fmt"
	"io/fs"
	"time"
)

// stampOf can trust a file's time, since no command runs here.
func stampOf(info fs.FileInfo) (stamp string, changed time.Time) {
	return fmt.Sprint(info.Mode(), info.Size(), info.ModTime().UnixNano()), info.ModTime()
}
