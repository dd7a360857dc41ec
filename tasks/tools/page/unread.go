package page

import (
	"cmp"
	"strconv"

	"golang.org/x/net/html"
)

// iconPixels is the width up to which an image is an emoji, an icon or a tracker.
const iconPixels = 64

// Unread is what a document holds beyond the text that was got from it.
type Unread struct {
	Images, Recordings int
	Pages              int  // of a PDF: scanned, broken, or in a font that names no characters
	Paywalled          bool // the text is only the free part
}

func images(content *html.Node) (count int) {
	for node := range content.Descendants() {
		if !is(node, "img") || cmp.Or(attribute(node, "src"), attribute(node, "data-src")) == "" {
			continue
		}
		if width, err := strconv.Atoi(cmp.Or(attribute(node, "data-w"), attribute(node, "width"))); err != nil || width > iconPixels {
			count++
		}
	}
	return count
}

func recordings(content *html.Node) (count int) {
	for node := range content.Descendants() {
		if is(node, "video", "audio", "iframe", "mpvoice", "mpvideosnap", "mp-common-mpaudio", "mp-common-videosnap") {
			count++
		}
	}
	return count
}
