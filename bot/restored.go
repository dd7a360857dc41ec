package bot

import (
	"context"
	"time"
)

const restoredKey = "restored"

// Restored is the state that tells a channel when its data was restored. Its read position is
// then the backup's, and what the platform sends again from there may have been answered since.
func Restored(at time.Time) State { return State{restoredKey: Encode(at)} }

// RestoredAt is the time that Restored was given, or else the zero time.
func RestoredAt(ctx context.Context, host Host) (at time.Time, err error) {
	err = LoadInto(ctx, host, restoredKey, &at)
	return at, err
}
