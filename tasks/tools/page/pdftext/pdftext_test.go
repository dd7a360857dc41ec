package pdftext

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"reins/internal/standin"
)

func TestMain(m *testing.M) {
	Enter()
	m.Run()
}

const (
	latin     = "/Subtype /Type1 /Encoding /WinAnsiEncoding"
	composite = "/Subtype /Type0 /Encoding "
	hello     = "BT /F 10 Tf (hello) Tj ET"
)

func table(entries string) string {
	return standin.PDFStream("", "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CIDSystemInfo 3 dict dup begin /Supplement 0 def end def "+
		entries+" endcmap CMapName currentdict /CMap defineresource pop end end")
}

func TestTextComesOutAsItIsSeen(t *testing.T) {
	for name, test := range map[string]struct{ font, extra, shown, want string }{
		"kerning and gaps":   {latin, "null", "[(wo) 20 (rd) -300 (next)] TJ", "word next"},
		"a table's cells":    {latin, "null", "(12) Tj 40 0 Td (34) Tj -40 -12 Td (56) Tj", "12 34\n56"},
		"glyph by glyph":     {latin + " /FirstChar 49 /Widths [900 900]", "null", "(1) Tj 9 0 Td (2) Tj", "12"},
		"a footnote's mark":  {latin, "null", "(18) Tj 10 4 Td (2) Tj", "18 2"},
		"a turned page":      {latin, "null", "0 1 -1 0 0 0 Tm (ab) Tj (c) Tj 12 TL (d) '", "abc\nd"},
		"a form":             {latin, standin.PDFStream("/Subtype /Form", hello), "ET /Form Do BT", "hello"},
		"UCS-2":              {composite + "/UniGB-UCS2-H", "null", "<4f60597d> Tj", "你好"},
		"GBK":                {composite + "/GBK-EUC-H", "null", "<c4e331bac3> Tj", "你1好"},
		"Big5":               {composite + "/ETen-B5-H", "null", "<a741a66e> Tj", "你好"},
		"glyphs' names":      {"/Subtype /Type1 /Encoding << /Differences [1 /uni4F60 /fi] >>", "null", "<0102> Tj", "你fi"},
		"a range with carry": {composite + "/Identity-H /ToUnicode 3 0 R", table("1 beginbfrange <0001> <0002> <4eff> endbfrange"), "<00010002> Tj", "仿伀"},
		"a listed range":     {composite + "/Identity-H /ToUnicode 3 0 R", table("1 beginbfrange <0001> <0002> [<4f60> <597d>] endbfrange"), "[<0001> -300 <0002>] TJ", "你好"},
		"a radical":          {latin + " /ToUnicode 3 0 R", table("1 beginbfchar <41> <2f00> endbfchar"), "(A) Tj", "一"},
	} {
		doc, err := Read(t.Context(), standin.PDF(test.font, test.extra, "BT /F 10 Tf "+test.shown+" ET"))
		if want := "[page 1]\n" + test.want; err != nil || doc.Text != want {
			t.Errorf("%s: got %q, %v; want %q", name, doc.Text, err, want)
		}
	}
}

func TestPagesThatCannotBeReadAreCounted(t *testing.T) {
	long := "BT /F 10 Tf (" + strings.Repeat("word ", 10) + ") Tj ET /Scan Do"
	file := standin.PDF(latin, "null", long, "", "/Scan Do", "/Scan Do "+hello, "Tf", hello)
	doc, err := Read(t.Context(), append(bytes.Replace(file, []byte("1.7"), []byte("2.0"), 1), "\x00\x00 padding"...))
	if err != nil || doc.UnreadPages != 3 || doc.Images != 1 || !strings.HasSuffix(doc.Text, "word\n\n[page 6]\nhello") {
		t.Errorf("got %+v, %v", doc, err)
	}
}

func TestAFileThatCannotBeReadSaysWhy(t *testing.T) {
	whole, key := standin.PDF(latin, "null", hello), "("+strings.Repeat("k", 32)+")"
	for name, test := range map[string]struct {
		file []byte
		want error
	}{
		"cut short":        {whole[:len(whole)/2], ErrBroken},
		"only a header":    {[]byte("%PDF-"), ErrBroken},
		"scanned":          {standin.PDF(latin, "null", "/Scan Do"), ErrNoText},
		"unnamed glyphs":   {standin.PDF(composite+"/Identity-H", "null", "BT /F 10 Tf <41424344> Tj ET"), ErrNoText},
		"numbered glyphs":  {standin.PDF("/Subtype /Type3 /Encoding << /Differences [65 /g7 /g9] >>", "null", "BT /F 10 Tf (AB) Tj ET"), ErrNoText},
		"a password":       {standin.PDFOf("/ID [(a)] /Encrypt << /Filter /Standard /V 1 /R 2 /O "+key+" /U "+key+" >>", "<< >>"), ErrEncrypted},
		"AES-256":          {standin.PDFOf("/Encrypt << /Filter /Standard /V 5 /Length 256 >>", "<< >>"), ErrEncrypted},
		"a form in itself": {standin.PDF(latin, standin.PDFStream("/Subtype /Form", "/Form Do"), "/Form Do"), ErrBroken},
		"too many pages":   {standin.PDF(latin, "null", make([]string, maxPages+1)...), ErrTooLong},
		"endless nesting":  {standin.PDFOf("", strings.Repeat("[", 1<<20)), ErrBroken},
	} {
		if doc, err := Read(t.Context(), test.file); !errors.Is(err, test.want) {
			t.Errorf("%s: got %+v, %v; want %v", name, doc, err, test.want)
		}
	}
}

func TestAnEndlessFileEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	loop := standin.PDFOf("", "<< /Pages 2 0 R >>", "<< /Type /Pages /Count 1 /Kids [2 0 R] >>")
	if _, err := Read(ctx, loop); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkHundredPages(b *testing.B) {
	content := "BT /F 10 Tf 12 TL " + strings.Repeat("(A line of about the length that lines have in a paper or a report.) ' ", 45) + "ET"
	file := standin.PDF(latin, "null", slices.Repeat([]string{content}, 100)...)
	for b.Loop() {
		if doc, err := Read(b.Context(), file); err != nil || !strings.Contains(doc.Text, "[page 100]") {
			b.Fatal(err)
		}
	}
}
