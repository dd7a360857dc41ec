package pages

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// Each icon is one stroked path on a grid of 16.
const (
	tick   = "M3.5 8.5l3 3 6-7"
	cross  = "M4.5 4.5l7 7m0-7l-7 7"
	dot    = "M8 6.5a1.5 1.5 0 100 3 1.5 1.5 0 000-3"
	arrow  = "M3 8h10M9 4l4 4-4 4"
	speech = "M3 3.5h10v7H7.5L5 13v-2.5H3z"
	prompt = "M3.5 4.5L7 8l-3.5 3.5M8.5 11.5h4"
	shield = "M8 1.8l5 1.9v4c0 3-2 5.2-5 6.5-3-1.3-5-3.5-5-6.5v-4zM5.8 8l1.6 1.6 2.9-3.2"
)

func icon(path string) g.Node {
	return h.SVG(h.Class("icon"), g.Attr("viewBox", "0 0 16 16"), h.Aria("hidden", "true"), g.El("path", g.Attr("d", path)))
}
