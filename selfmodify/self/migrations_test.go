package self

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"reins/selfmodify/repo"
)

func TestAMigrationMayOnlyAdd(t *testing.T) {
	for migration, want := range map[string]bool{
		"-- +goose Up\r\nCREATE TABLE a (x TEXT DEFAULT ';drop'); -- it's new\r\nCREATE UNIQUE INDEX i ON a (x);\nINSERT INTO a VALUES ('b');": true,
		"alter table \"notes\"\n add column x TEXT; CREATE INDEX i ON notes (x);\n-- +goose Down\nDROP TABLE a;":                               true,
		"ALTER TABLE notes ADD COLUMN x TEXT NOT NULL DEFAULT ''":                                                                              true,
		"CREATE TABLE a (x TEXT); ALTER TABLE a ADD y TEXT NOT NULL":                                                                           true,
		"ALTER TABLE notes ADD COLUMN x TEXT NOT NULL -- no default":                                                                           false,
		"ALTER TABLE notes ADD x TEXT NOT NULL DEFAULT NULL":                                                                                   false,
		"ALTER TABLE notes ADD x TEXT DEFAULT '' CHECK(x <> '')":                                                                               false,
		"DROP TABLE notes;":                                                            false,
		"ALTER TABLE notes RENAME TO n;":                                               false,
		"ALTER TABLE notes DROP COLUMN text":                                           false,
		"/* ' */ DELETE FROM notes; -- '":                                              false,
		"UPDATE oldest_reader SET format = 99;":                                        false,
		"CREATE UNIQUE INDEX i ON notes (text);":                                       false,
		"CREATE TABLE IF NOT EXISTS notes (x TEXT); INSERT INTO notes VALUES (1);":     false,
		"CREATE TRIGGER t AFTER INSERT ON notes BEGIN SELECT RAISE(ABORT, 'no'); END;": false,
	} {
		if err := onlyAdds(migration); (err == nil) != want {
			t.Errorf("%q: %v", migration, err)
		}
	}
}

func TestOurOwnMigrationsOnlyAddOrRaiseTheOldestReader(t *testing.T) {
	files, _ := filepath.Glob("../../" + migrations + "/*.sql")
	since := slices.IndexFunc(files, func(file string) bool { return strings.HasSuffix(file, "_self.sql") })
	for _, file := range files[since:] {
		text, err := os.ReadFile(file)
		if err == nil && !strings.Contains(string(text), "UPDATE oldest_reader") {
			err = onlyAdds(string(text))
		}
		if err != nil {
			t.Errorf("%s must raise oldest_reader: %v", file, err)
		}
	}
}

func TestAnUndoRemovesOnlyTheMigrationsOfItsOwnChange(t *testing.T) {
	const own, other = migrations + "/00099_greetings.sql", migrations + "/00001_start.sql"
	for file, want := range map[string]bool{own: true, other: false} {
		if err := checkMigrations(fstest.MapFS{}, []repo.File{{Path: file, Removed: 2, Deleted: true}}, []string{own}); (err == nil) != want {
			t.Errorf("removing %s: %v", file, err)
		}
	}
}
