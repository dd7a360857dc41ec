package configs

import (
	"reflect"
	"regexp"
	"slices"
	"testing"

	"reins/internal/chat"
)

func TestEveryPhraseExistsInBothLanguagesWithTheSameBlanks(t *testing.T) {
	blank := regexp.MustCompile(`%(\[\d\])?[a-z]`)
	var alike func(name string, en, zh reflect.Value)
	alike = func(name string, en, zh reflect.Value) {
		switch en.Kind() {
		case reflect.Struct:
			for field, value := range en.Fields() {
				alike(field.Name, value, zh.FieldByIndex(field.Index))
			}
		case reflect.Map:
			for key, value := range en.Seq2() {
				alike(name+"."+key.String(), value, zh.MapIndex(key))
			}
		default:
			if name != "Space" && zh.IsZero() || !slices.Equal(blank.FindAllString(en.String(), -1), blank.FindAllString(zh.String(), -1)) {
				t.Errorf("%s: %v and %v", name, en, zh)
			}
		}
		if en.IsZero() {
			t.Errorf("%s is missing", name)
		}
	}
	alike("", reflect.ValueOf(*PhrasesIn(chat.English)), reflect.ValueOf(*PhrasesIn(chat.Chinese)))
}
