package tools

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"reins/gates"
	"reins/internal/clip"
	"reins/internal/toolcall"
)

const longestMatch = 200

type searchFilesArgs struct {
	Pattern string `json:"pattern" jsonschema:"a regular expression, for lines and for paths"`
	Path    string `json:"path,omitempty" jsonschema:"a folder or file to keep to"`
}

func (a searchFilesArgs) subject() string { return pathSubject(a.Path) }

// SearchFiles returns the search_files tool.
func (w Workspaces) SearchFiles() Tool {
	return New("search_files", "Find lines and files by a pattern.", toolcall.Search, w.searchFiles)
}

func (w Workspaces) searchFiles(ctx context.Context, scope Scope, args searchFilesArgs) (string, error) {
	top, err := workspacePath(args.Path)
	if err != nil {
		return "", err
	}
	pattern, err := regexp.Compile(args.Pattern)
	if err != nil {
		return "", Fail(toolcall.BadArguments, "%v", err)
	}
	var found strings.Builder
	err = w.lookWithin(ctx, scope.files(), top, func(root *os.Root) error {
		return fs.WalkDir(root.FS(), top, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || ctx.Err() != nil:
				return cmp.Or(contextFailure(ctx), err)
			case found.Len() >= excerptChars:
				return fs.SkipAll
			case entry.IsDir() && name != top && (entry.Name() == ".git" || entry.Name() == "node_modules"):
				return fs.SkipDir
			case entry.Type().IsRegular() && gates.MayTouch(scope.Bounds, name):
				var text string // what is not text can still match by its path
				if data, _, _ := readEntry(root, name); len(data) > 0 {
					text, _ = fileText(name, data)
				}
				addMatches(&found, pattern, name, text)
			}
			return nil
		})
	})
	if found.Len() >= excerptChars {
		found.WriteString("[there may be more; narrow the pattern or the path]")
	}
	return cmp.Or(strings.TrimSpace(found.String()), toolcall.NoResults), err
}

func addMatches(found *strings.Builder, pattern *regexp.Regexp, name, text string) {
	if pattern.MatchString(name) {
		found.WriteString(name + "\n")
	}
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		if number++; found.Len() < excerptChars && pattern.MatchString(line) {
			fmt.Fprintf(found, "%s:%d: %s\n", name, number, clip.Middle(line, longestMatch))
		}
	}
}
