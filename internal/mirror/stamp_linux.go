package mirror

import (
	"fmt"
	"io/fs"
	"syscall"
	"time"
)

// stampOf goes by the time that no command can set.
func stampOf(info fs.FileInfo) (stamp string, changed time.Time) {
	stat := info.Sys().(*syscall.Stat_t)
	changed = time.Unix(stat.Ctim.Unix())
	return fmt.Sprint(stat.Ino, info.Size(), changed.UnixNano()), changed
}
