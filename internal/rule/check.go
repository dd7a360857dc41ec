// Package rule is the small vocabulary in which a rule can also be enforced by code.
package rule

import (
	"database/sql/driver"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"reins/internal/lazy"
	"reins/internal/store"
	"reins/internal/toolcall"
)

const (
	longestPhrase = 60
	shortestReply = 20
)

// Check is the part of a rule that code can see broken. The zero value checks nothing.
type Check struct {
	When        string          `json:"when,omitempty"`  // if set, Needs and Cite hold only for requests with these words
	Needs       toolcall.Effect `json:"needs,omitempty"` // a call with this effect comes before the reply
	Cite        bool            `json:"cite,omitempty"`
	NeverTool   string          `json:"never_tool,omitempty"`
	NeverPhrase string          `json:"never_phrase,omitempty"`
	MaxChars    int             `json:"max_chars,omitempty"`
}

// Sound returns the parts of a check that can be met, given the tools that exist.
func (c Check) Sound(tools []string) Check {
	toolFor := map[toolcall.Effect]string{toolcall.Search: "web_search", toolcall.Fetch: "web_fetch", toolcall.Read: "read_file", toolcall.Exec: "run_command"}
	if !slices.Contains(tools, toolFor[c.Needs]) {
		c.Needs = ""
	}
	if !slices.Contains(tools, c.NeverTool) {
		c.NeverTool = ""
	}
	if c.NeverPhrase = strings.TrimSpace(c.NeverPhrase); utf8.RuneCountInString(c.NeverPhrase) > longestPhrase {
		c.NeverPhrase = ""
	}
	if c.MaxChars < shortestReply {
		c.MaxChars = 0
	}
	if c.When = strings.TrimSpace(c.When); utf8.RuneCountInString(c.When) > longestPhrase {
		c.Needs, c.Cite = "", false
	}
	if c.Needs == "" && !c.Cite {
		c.When = ""
	}
	return c
}

const never = `(?:never|do not|don't|不要|不许|禁止|不得|别) ?`

// Only a whole sentence of one of these forms is read, so no exception in a longer one is lost.
var forms = lazy.Regexp(`(?i)^(?:` +
	never + `(?:say|write|mention|post|说|写|提到?|出现) ?["“「'](?P<phrase>[^"”」']+)["”」']|` +
	never + `(?:use|call|使用|用|调用) ?` + "`?(?P<tool>\\w+)`?|" +
	`(?:(?:keep )?(?:answers|replies) (?:to |are |must be )?|回答|回复)?(?:at most|no more than|under|不超过|不要超过|最多) ?(?P<length>\d+) ?(?:characters|chars|个?字符?)|` +
	`(?P<cite>always cite (?:a |your |the )?sources?|必须(?:注明|写明|给出)(?:来源|出处))|` +
	`(?P<search>always search (?:first|before answering)|回答前(?:必须)?先搜索))[.。!]?$`)

// Read finds the check that a rule's own words spell out, if they do.
func Read(text string) (c Check) {
	match := forms().FindStringSubmatch(strings.TrimSpace(norm.NFKC.String(text)))
	if match == nil {
		return c
	}
	part := func(name string) string { return match[forms().SubexpIndex(name)] }
	c.NeverPhrase, c.NeverTool, c.Cite = part("phrase"), strings.ToLower(part("tool")), part("cite") != ""
	c.MaxChars, _ = strconv.Atoi(part("length")) // 0 if there is none
	if part("search") != "" {
		c.Needs = toolcall.Search
	}
	return c
}

// Value implements driver.Valuer.
func (c Check) Value() (driver.Value, error) { return store.ToJSON(c) }

// Scan implements sql.Scanner.
func (c *Check) Scan(src any) error { return store.FromJSON(src, c) }
