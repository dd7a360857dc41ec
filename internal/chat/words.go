package chat

// Words are one text in both languages, for where it is written before its reader is known.
type Words struct{ English, Chinese string }

// Both pairs a text with its translation.
func Both(english, chinese string) Words { return Words{english, chinese} }

// In gives the English where there is no Chinese.
func (w Words) In(language Language) string {
	if language == Chinese && w.Chinese != "" {
		return w.Chinese
	}
	return w.English
}

// InBoth words a text in each language.
func InBoth(word func(Language) string) Words { return Words{word(English), word(Chinese)} }
