package page

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// maxLinkBytes bounds what a long <base> can add up to over many links.
const maxLinkBytes = 4 << 20

// removeUnseen drops what a browser would not show as text.
func removeUnseen(parent *html.Node) {
	for _, node := range slices.Collect(parent.ChildNodes()) {
		if node.Type == html.CommentNode || node.Type == html.ElementNode && unseen(node) {
			parent.RemoveChild(node)
		} else {
			removeUnseen(node)
		}
	}
}

func unseen(element *html.Node) bool {
	switch element.Data {
	case "script", "style", "noscript", "template", "svg", "iframe", "noembed", "noframes", "canvas", "video", "audio", "select":
		return true
	case "html", "body": // hidden only until a script has run
		return false
	}
	return slices.ContainsFunc(element.Attr, func(a html.Attribute) bool {
		return a.Key == "hidden" && a.Val != "until-found" ||
			a.Key == "style" && strings.Contains(strings.ReplaceAll(strings.ToLower(a.Val), " ", ""), "display:none")
	})
}

// resolveLinks makes links absolute, and takes the target from those that
// lead nowhere else. It reports false if they grow too long to keep.
func resolveLinks(doc *html.Node, location *url.URL) bool {
	if base := find(doc, "base"); base != nil {
		if declared, err := location.Parse(attribute(base, "href")); err == nil {
			location = declared
		}
	}
	total := 0
	for node := range doc.Descendants() {
		if !is(node, "a") {
			continue
		}
		href := attribute(node, "href")
		node.Attr = nil
		if href == "" || href[0] == '#' {
			continue
		}
		target, err := location.Parse(href)
		if err != nil || !slices.Contains([]string{"http", "https", "mailto"}, target.Scheme) {
			continue
		}
		href = target.String()
		node.Attr = []html.Attribute{{Key: "href", Val: href}}
		if total += len(href); total > maxLinkBytes {
			return false
		}
	}
	return true
}

// textBytes measures the text under node, outside the tags to skip.
func textBytes(node *html.Node, skip ...string) int {
	if node.Type == html.TextNode {
		return len(strings.TrimSpace(node.Data))
	}
	total := 0
	for child := range node.ChildNodes() {
		if !is(child, skip...) {
			total += textBytes(child, skip...)
		}
	}
	return total
}

func find(root *html.Node, tag string) *html.Node {
	for node := range root.Descendants() {
		if is(node, tag) {
			return node
		}
	}
	return nil
}

func is(node *html.Node, tags ...string) bool {
	return node.Type == html.ElementNode && slices.Contains(tags, node.Data)
}

func attribute(node *html.Node, key string) string {
	for _, a := range node.Attr {
		if a.Key == key {
			return strings.TrimSpace(a.Val)
		}
	}
	return ""
}
