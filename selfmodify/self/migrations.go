package self

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"reins/internal/clip"
	"reins/selfmodify/repo"
)

const migrations = "internal/store/migrations"

// checkMigrations accepts new ones that only add. An undo may also remove those of
// the change that it reverts: what they added stays, and does no harm.
func checkMigrations(worktree fs.FS, changed []repo.File, undone []string) error {
	for _, file := range changed {
		if path.Dir(file.Path) != migrations || file.Deleted && slices.Contains(undone, file.Path) {
			continue
		}
		text, err := fs.ReadFile(worktree, file.Path)
		if isNew := err == nil && file.Removed == 0 && file.Added >= strings.Count(string(text), "\n"); !isNew {
			return fmt.Errorf("%s: a migration may not be changed or removed; add a new one", file.Path)
		}
		if err := onlyAdds(string(text)); err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	return nil
}

// onlyAdds accepts a migration after which an older binary can still read and write.
// It may create tables, fill and constrain those, add columns, and add plain indexes.
func onlyAdds(migration string) error {
	up := regexp.MustCompile(`(?im)^\s*--\s*\+goose\s+down\b`).Split(migration, 2)[0]
	// One pass, since each of these can hold what would open another.
	bare := regexp.MustCompile("(?s)--[^\n]*|/\\*.*?\\*/|'[^']*'|\"[^\"]*\"|`[^`]*`|\\[[^\\]]*\\]").ReplaceAllStringFunc(up, func(token string) string {
		if name := token[1 : len(token)-1]; token[0] == '"' && regexp.MustCompile(`^\w+$`).MatchString(name) {
			return " " + name + " "
		} else if token[0] == '-' || token[0] == '/' {
			return " "
		}
		return " ? "
	})
	var (
		creates = regexp.MustCompile(`^create (?:virtual )?table (\w+) ?(?:\(|using )`)
		binds   = regexp.MustCompile(`^(?:create unique index (?:if not exists )?\w+ on|insert into) (\w+)`)
		adds    = regexp.MustCompile(`^(?:create (?:index|view|table if not exists) |alter table \w+ add )`)
		widens  = regexp.MustCompile(`^alter table (\w+) add `)
		own     []string
	)
	for statement := range strings.SplitSeq(strings.ToLower(bare), ";") {
		statement = strings.Join(strings.Fields(statement), " ")
		if table := creates.FindStringSubmatch(statement); table != nil {
			own = append(own, table[1])
		} else if table := widens.FindStringSubmatch(statement); table != nil && !slices.Contains(own, table[1]) && mayRefuseARow(statement) {
			return errors.New("a column that is added to a table in use may have no CHECK, and NOT NULL only with a DEFAULT: " + strconv.Quote(clip.Line(statement, 80)))
		} else if table := binds.FindStringSubmatch(statement); statement != "" && !adds.MatchString(statement) && (table == nil || !slices.Contains(own, table[1])) {
			return errors.New("a migration may only add tables, columns and plain indexes, and not: " + strconv.Quote(clip.Line(statement, 80)))
		}
	}
	return nil
}

// mayRefuseARow reports whether a new column could fail an insert that leaves it out.
// SQLite accepts such a column while its table is empty.
func mayRefuseARow(column string) bool {
	has := func(words string) bool { return regexp.MustCompile(`\b` + words + `\b`).MatchString(column) }
	return has("check") || has("not null") && (!has("default") || has("default null"))
}
