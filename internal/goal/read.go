package goal

import (
	"strings"

	"reins/internal/lazy"
)

var (
	declared = lazy.Regexp(`(?is)^\s*(?:goal|目标)\s*[:：].+?(?:\buntil|\bdone when|验收标准|验收|直到)\s*[:：](.+)$`)
	// A separator inside backticks is part of a command.
	item = lazy.Regexp("(?:`[^`]*`|[^;；\n])+")
	form = lazy.Regexp(`(?i)^(?:\d+(?:[.)] |、) *)?(?:` +
		// A name ends as a file's does, or is set apart: 警告不再存在 is a statement.
		"(?:file[ :]+|文件(?:[ :：`]+|\\b))?`?(?:(?P<file>[^\\s`]+)[` ]+|(?P<file3>[^\\s`]*\\.\\w+))(?:exists|(?:已|必须)?存在)[.。]?|" +
		"(?:run|command|运行|命令)? ?`(?P<command>[^`]+)` ?(?:passes|succeeds|通过|成功)?[.。]?|" +
		"(?:file|文件)[ :：]+`?(?P<file2>[^\\s`]+)`?|" +
		`(?:run|command|运行|命令) ?[:：] ?(?P<command2>.+))$`)
)

// Read finds the criteria in a request of the form "goal: …; until: …; …". Any other request has none.
func Read(request string) (criteria []Criterion) {
	match := declared().FindStringSubmatch(request)
	if match == nil {
		return nil
	}
	for _, typed := range item().FindAllString(match[1], -1) {
		if typed = strings.TrimSpace(strings.TrimLeft(typed, " -•*")); typed == "" {
			continue
		}
		parts := form().FindStringSubmatchIndex(typed)
		if parts == nil {
			criteria = append(criteria, Criterion{Statement: typed})
			continue
		}
		part := func(name string) string { return string(form().ExpandString(nil, name, typed, parts)) }
		criteria = append(criteria, Criterion{Command: part("$command$command2"), File: part("$file$file2$file3")})
	}
	return criteria
}
