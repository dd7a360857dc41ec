package store

import (
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"runtime"
)

// makePrivate leaves dir as a folder that only its user can enter.
func makePrivate(dir string, log *slog.Logger) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	switch {
	case runtime.GOOS == "windows" || info.Mode().Perm()&0o077 == 0:
		return nil
	case info.Mode()&fs.ModeSticky != 0:
		return fmt.Errorf("%s is shared by all users; give reins a folder of its own", dir)
	}
	log.Info("making the data folder private", "folder", dir)
	return os.Chmod(dir, 0o700)
}
