package tools

import (
	"context"
	"fmt"
	"os"
	"strings"

	"reins/internal/toolcall"
)

type editFileArgs struct {
	Path string `json:"path"`
	Old  string `json:"old" jsonschema:"the exact text to replace"`
	New  string `json:"new"`
	All  bool   `json:"all,omitempty" jsonschema:"replace every occurrence"`
}

func (a editFileArgs) subject() string { return pathSubject(a.Path) }

// EditFile returns the edit_file tool.
func (w Workspaces) EditFile() Tool {
	return New("edit_file", "Replace a passage in a file. It must occur once, unless all is set.", toolcall.Write, w.edit)
}

func (w Workspaces) edit(ctx context.Context, scope Scope, args editFileArgs) (string, error) {
	return w.changing(ctx, scope, "", func() (string, error) { return w.editHere(scope, args) })
}

func (w Workspaces) editHere(scope Scope, args editFileArgs) (string, error) {
	name, err := workspacePath(args.Path)
	if err != nil {
		return "", err
	} else if args.Old == "" || args.Old == args.New {
		return "", Fail(toolcall.BadArguments, "old must not be empty, and must differ from new")
	}
	var times int
	err = w.within(scope.files(), name, func(root *os.Root) error {
		content, _, err := readEntry(root, name)
		if err != nil {
			return err
		} else if _, err := fileText(name, content); err != nil {
			return err
		}
		text, old, replacement := string(content), args.Old, args.New
		if asCRLF := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace; strings.Contains(text, "\r\n") && strings.Contains(text, asCRLF(old)) {
			old, replacement = asCRLF(old), asCRLF(replacement) // read_file showed it with LF
		}
		switch times = strings.Count(text, old); {
		case times == 0:
			return Fail(toolcall.NotFound, "%s does not hold that text; read it, and copy the passage exactly", name)
		case times > 1 && !args.All:
			return Fail(toolcall.BadArguments, "%s holds that text %d times; give more of its surroundings, or set all", name, times)
		case len(text)+times*(len(replacement)-len(old)) > maxReadBytes:
			return Fail(toolcall.TooLarge, "%s would be over %d MB", name, maxReadBytes>>20)
		}
		return replaceFile(root, name, strings.NewReader(strings.ReplaceAll(text, old, replacement)))
	})
	return fmt.Sprintf("edited %s (places: %d)", name, times), err
}
