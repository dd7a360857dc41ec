package standin

import (
	"fmt"
	"strings"
)

// PDFStream is a stream object with some more entries in its dictionary.
func PDFStream(entries, content string) string {
	return fmt.Sprintf("<< /Length %d %s >>\nstream\n%s\nendstream", len(content), entries, content)
}

// PDFOf is a file of the objects, numbered from 1. The first is its catalogue.
func PDFOf(trailer string, objects ...string) []byte {
	file := []byte("%PDF-1.7\n")
	table := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<< /Size %d /Root 1 0 R %s >>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, trailer, len(file))
}

// PDF has a page for each content stream. They may use the font /F, which is
// given, the image /Scan, and as object 3 whatever the font refers to.
func PDF(font, extra string, pages ...string) []byte {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", extra, PDFStream("/Subtype /Image /Width 800", "")}
	var kids strings.Builder
	for _, content := range pages {
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<< /Type /Page /Parent 2 0 R /Contents %d 0 R >>", len(objects)+2), PDFStream("", content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Count %d /Kids [%s] /Resources << /Font << /F << %s >> >> /XObject << /Scan 4 0 R /Form 3 0 R >> >> >>",
		len(pages), &kids, font)
	return PDFOf("", objects...)
}
