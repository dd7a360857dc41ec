package store

import (
	"database/sql/driver"
	"fmt"
	"time"
)

// Time is a moment stored as Unix milliseconds. The zero Time is stored as 0.
type Time struct{ time.Time }

// Now is the present, to the precision that is stored.
func Now() Time { return Time{time.Now().Truncate(time.Millisecond)} }

// Value implements driver.Valuer.
func (t Time) Value() (driver.Value, error) {
	if t.IsZero() {
		return int64(0), nil
	}
	return t.UnixMilli(), nil
}

// Scan implements sql.Scanner.
func (t *Time) Scan(src any) error {
	millis, ok := src.(int64)
	if !ok {
		return fmt.Errorf("a stored time is a %T", src)
	}
	if *t = (Time{}); millis != 0 {
		t.Time = time.UnixMilli(millis).UTC()
	}
	return nil
}
