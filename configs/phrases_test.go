package configs

import (
	"reflect"
	"strings"
	"testing"
)

func TestEveryPhraseExistsInBothLanguagesWithTheSameBlanks(t *testing.T) {
	en, zh := reflect.ValueOf(english()), reflect.ValueOf(chinese())
	alike := func(name string, a, b reflect.Value) {
		if !b.IsValid() || a.IsZero() || b.IsZero() || strings.Count(a.String(), "%") != strings.Count(b.String(), "%") {
			t.Errorf("%s: %v and %v", name, a, b)
		}
	}
	for field, a := range en.Fields() {
		b := zh.FieldByIndex(field.Index)
		switch {
		case field.Name == "Space":
		case a.Kind() == reflect.String:
			alike(field.Name, a, b)
		case a.Len() != b.Len():
			t.Errorf("%s has %d and %d entries", field.Name, a.Len(), b.Len())
		default:
			for key, phrase := range a.Seq2() {
				alike(field.Name+"."+key.String(), phrase, b.MapIndex(key))
			}
		}
	}
}
