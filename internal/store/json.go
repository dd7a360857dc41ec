package store

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
)

// ToJSON is the Value method of a type that is stored as JSON.
func ToJSON(value any) (driver.Value, error) {
	text, err := json.Marshal(value)
	return string(text), err
}

// FromJSON is its Scan method.
func FromJSON(src, into any) error {
	text, ok := src.(string)
	if !ok {
		return fmt.Errorf("a stored %T is a %T", into, src)
	}
	return json.Unmarshal([]byte(text), into)
}
