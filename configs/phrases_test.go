package configs

import (
	"bytes"
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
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

// A cause that is reworded must take its translation along.
func TestEachTranslatedCauseIsStillInTheSource(t *testing.T) {
	unseen, source := ownCauses(), os.DirFS("..")
	for _, folder := range []string{"bot", "tasks"} {
		err := fs.WalkDir(source, folder, func(file string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
				return err
			}
			text, err := fs.ReadFile(source, file)
			unseen = slices.DeleteFunc(unseen, func(part [2]string) bool { return bytes.Contains(text, []byte(part[0])) })
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(unseen) > 0 {
		t.Errorf("no file says %q", unseen)
	}
}
