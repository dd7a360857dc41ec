package page

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

const (
	// maxCost is usually under half a second of work for readability and the converter.
	maxCost = 1_500_000
	// maxDepth is well beyond real pages; some steps are cubic in the depth.
	maxDepth = 100
	// bytesPerUnit is how much text costs as much as a node.
	bytesPerUnit = 32
	// siblingsPerDoubling is how many children make their parent twice as costly.
	siblingsPerDoubling = 4096
)

// affordable estimates whether doc can be made into Markdown quickly.
func affordable(doc *html.Node) bool {
	total := cost(doc, 1)
	return total <= maxCost && total+titleCost(doc) <= maxCost
}

// titleCost is readability's comparison of the title with every main heading.
func titleCost(doc *html.Node) int64 {
	var longest, headings int
	for node := range doc.Descendants() {
		if is(node, "title", "meta", "h1") {
			longest = max(longest, textBytes(node), len(attribute(node, "content")))
		}
		if is(node, "title", "h1", "h2") {
			headings++
		}
	}
	return int64(longest) * int64(headings)
}

// cost weighs each node by its depth, since the libraries go through it again
// for each of its ancestors, and by its siblings, which they merge one by one.
func cost(node *html.Node, depth int64) int64 {
	if depth > maxDepth {
		return maxCost + 1
	}
	size := int64(len(node.Data) + len(attribute(node, "href")) + len(attribute(node, "alt")))
	total := depth * (1 + size/bytesPerUnit)
	switch {
	case is(node, "table"):
		total += gridCells(node)
	case is(node, "pre"): // each enclosing list or quote indents every line
		total += depth * lineBreaks(node)
	}
	var children int64
	for child := range node.ChildNodes() {
		children++
		if total += cost(child, depth+1); total > maxCost {
			return total
		}
	}
	return total + total*children/siblingsPerDoubling
}

func lineBreaks(parent *html.Node) (count int64) {
	for node := range parent.Descendants() {
		count += int64(strings.Count(node.Data, "\n"))
	}
	return count
}

// gridCells bounds the size of a table once its spans and short rows are filled in.
func gridCells(table *html.Node) int64 {
	var rows, widest, tallest, pushedAside int64
	for row := range table.Descendants() {
		if !is(row, "tr") {
			continue
		}
		rows++
		var width int64
		for cell := range row.ChildNodes() {
			if !is(cell, "td", "th") {
				continue
			}
			across, down := span(cell, "colspan"), span(cell, "rowspan")
			width += across
			if down > 1 {
				tallest, pushedAside = max(tallest, down), pushedAside+across
			}
		}
		widest = max(widest, width)
	}
	return (rows + tallest) * (widest + pushedAside)
}

func span(cell *html.Node, key string) int64 {
	n, err := strconv.ParseInt(attribute(cell, key), 10, 64)
	if err != nil {
		return 1
	}
	return min(max(n, 1), maxCost)
}
