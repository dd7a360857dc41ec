package page

import (
	"fmt"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
)

// markdown writes for a model, not for a renderer: nothing is escaped or
// padded, so that what the model quotes is what the page says.
func markdown(content *html.Node) (string, error) {
	flatten(content)
	conv := converter.NewConverter(
		converter.WithEscapeMode(converter.EscapeModeDisabled),
		converter.WithPlugins(
			base.NewBasePlugin(),
			commonmark.NewCommonmarkPlugin(
				commonmark.WithListEndComment(false),
				commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip),
				commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip),
			),
			strikethrough.NewStrikethroughPlugin(),
			table.NewTablePlugin(
				table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
				table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
				table.WithHeaderPromotion(true),
			),
		),
	)
	// The base plugin always turns < and > into entities. Undo just that.
	conv.Register.TextTransformer(replacing("&", "&amp;"), converter.PriorityEarly)
	conv.Register.TextTransformer(replacing("&amp;", "&", "&lt;", "<", "&gt;", ">"), converter.PriorityLate)
	text, err := conv.ConvertNode(content)
	if err != nil {
		return "", fmt.Errorf("convert the page to Markdown: %w", err)
	}
	return string(text), nil
}

func replacing(pairs ...string) converter.HandleTextTransformFunc {
	replacer := strings.NewReplacer(pairs...)
	return func(_ converter.Context, text string) string { return replacer.Replace(text) }
}

// flatten replaces each image with its description, and keeps cells apart in
// the tables that Markdown cannot express.
func flatten(content *html.Node) {
	for node := range content.Descendants() {
		switch {
		case is(node, "img"):
			*node = html.Node{
				Type: html.TextNode, Data: attribute(node, "alt"),
				Parent: node.Parent, PrevSibling: node.PrevSibling, NextSibling: node.NextSibling,
			}
		case is(node, "sup") && node.FirstChild != nil && strings.IndexAny(node.FirstChild.Data, "0123456789-−") == 0:
			node.FirstChild.Data = "^" + node.FirstChild.Data // or ten cubed would read as 103
		case is(node, "td", "th"):
			node.AppendChild(&html.Node{Type: html.TextNode, Data: "\u00a0"}) // a plain space would be trimmed
		}
	}
}
