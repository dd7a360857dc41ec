package page

import (
	"cmp"
	"context"
	"io"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxTags = 400_000 // opening and closing
	// parseTimeout is for shapes that take quadratic time; 10 MB of prose needs a tenth of it.
	parseTimeout = 3 * time.Second
	// disguise turns a tag into one that the parser has no special rules for.
	disguise = "reins-"
)

// parse builds a tree whose size is proportional to the source's.
//
// HTML's rules reopen every unclosed <b>, <a> and the like in each paragraph
// that follows, so that a small page can make gigabytes of nodes. Under
// another name those tags simply end with their parent.
func parse(ctx context.Context, source string) (*html.Node, error) {
	disguised, tags := disguiseFormatting(source)
	if tags > maxTags {
		return nil, ErrTooComplex
	}
	limited, cancel := context.WithTimeout(ctx, parseTimeout)
	defer cancel()
	doc, err := html.Parse(interruptible{limited, strings.NewReader(disguised)})
	if err != nil { // too deep, or too slow
		return nil, cmp.Or(ctx.Err(), ErrTooComplex)
	}
	for node := range doc.Descendants() {
		if name, ok := strings.CutPrefix(node.Data, disguise); ok && node.Type == html.ElementNode {
			node.Data, node.DataAtom = name, atom.Lookup([]byte(name))
		}
	}
	return doc, nil
}

func disguiseFormatting(source string) (disguised string, tags int) {
	var out strings.Builder
	out.Grow(len(source) + len(source)/8)
	for tags <= maxTags {
		text, rest, found := strings.Cut(source, "<")
		out.WriteString(text)
		if !found {
			break
		}
		tags++
		opening := "<"
		if source, found = strings.CutPrefix(rest, "/"); found {
			opening = "</"
		}
		if name := formattingTag(source); name != "" {
			if name == "a" && opening == "<" {
				out.WriteString("</" + disguise + "a>") // a link still ends the one before it
			}
			opening += disguise
		}
		out.WriteString(opening)
	}
	return out.String(), tags
}

// formattingTag returns the name that text starts with, if HTML reopens that tag.
func formattingTag(text string) string {
	end := strings.IndexAny(text[:min(len(text), len("strong>"))], " \t\r\n\f/>")
	switch name := strings.ToLower(text[:max(end, 0)]); name {
	case "a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u":
		return name
	default:
		return ""
	}
}

// interruptible feeds the parser in small pieces, so that it stops when ctx ends.
type interruptible struct {
	ctx    context.Context
	source io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.source.Read(p[:min(len(p), 1024)])
}
