package schedule

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"reins/internal/toolcall"
	"reins/tasks/tools"
)

// feedItem has the names of both RSS and Atom.
type feedItem struct {
	GUID        string `xml:"guid"`
	ID          string `xml:"id"`
	Title       string `xml:"title"`
	Date        string `xml:"pubDate"`
	Published   string `xml:"published"`
	Description string `xml:"description"`
	Summary     string `xml:"summary"`
	Content     string `xml:"content"`
	Links       []struct {
		Text string `xml:",chardata"`
		Href string `xml:"href,attr"`
		Rel  string `xml:"rel,attr"`
	} `xml:"link"`
}

func (i feedItem) piece() piece {
	link := ""
	for _, l := range i.Links {
		if l.Rel == "" || l.Rel == "alternate" {
			link = cmp.Or(link, l.Href, strings.TrimSpace(l.Text))
		}
	}
	body := cmp.Or(i.Description, i.Summary, i.Content)
	return piece{keyOf(strings.TrimSpace(cmp.Or(i.GUID, i.ID, link, i.Title, body))), strings.Join([]string{i.Title, link, cmp.Or(i.Date, i.Published), body}, " | ")}
}

// feedContent goes by the first element to tell a feed from a page.
func feedContent(body []byte) (c content, _ error) {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.Strict, decoder.Entity, decoder.CharsetReader = false, xml.HTMLEntity, charset.NewReaderLabel
	var root xml.StartElement
	for root.Name.Local == "" {
		token, err := decoder.Token()
		if err != nil {
			return c, nil //nolint:nilerr // it is no XML
		}
		root, _ = token.(xml.StartElement)
	}
	if c.isFeed = slices.Contains([]string{"rss", "RDF", "feed"}, root.Name.Local); !c.isFeed {
		return c, nil
	}
	var feed struct {
		RSS  []feedItem `xml:"channel>item"`
		RDF  []feedItem `xml:"item"`
		Atom []feedItem `xml:"entry"`
	}
	if decoder.DecodeElement(&feed, &root) != nil { // whose text may quote the site's
		return c, tools.Fail(toolcall.Unreadable, "the feed's XML is broken")
	}
	for _, item := range slices.Concat(feed.RSS, feed.RDF, feed.Atom) {
		c.pieces = append(c.pieces, item.piece())
	}
	return c, nil
}
