package literal

import (
	"encoding/json"
	"strings"
)

// JSON is plain data on one line, for a model or a person to read: <, > and & stay as they are.
func JSON(data any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(data) // plain data always can be
	return strings.TrimSuffix(text.String(), "\n")
}
