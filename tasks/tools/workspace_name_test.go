package tools

import (
	"net/url"
	"strings"
	"testing"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"reins/internal/standin"
)

// These names are on users' disks: a change here loses their files.
func TestFolderNames(t *testing.T) {
	for text, want := range map[string]string{
		"room/学习群": "room+学习群", "dm/owner": "dm+owner", "dm+owner": "dm%2Bowner", "C012AB": "C012AB=31",
		"1@chatroom": "1@chatroom", "..": "%2E%2E", "": "=0", "nul": "nul=0", "com1": "com1=0", "\xff": "%FF",
	} {
		if got := folderName(text); got != want {
			t.Errorf("folderName(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFolderNamesArePortableAndReversible(t *testing.T) {
	standin.Property(t, 100, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringN(50, 300, -1)).Draw(t, "text")
		name := folderName(text)
		if name == "" || len(name) > maxFolderBytes || strings.ContainsAny(name, "<>:\"/\\|?*.~ \x00\n") {
			t.Fatalf("%q is not portable", name)
		}
		spelled, suffix, _ := strings.Cut(name, "=")
		if strings.HasPrefix(suffix, "=") {
			if name == folderName(text+"x") {
				t.Fatalf("%q does not depend on the end of the text", name)
			}
		} else if back, err := url.PathUnescape(strings.ReplaceAll(spelled, "+", "/")); err != nil || back != text {
			t.Fatalf("%q reads back as %q, %v", name, back, err)
		}
	})
}

func TestLookalikeAddressesGetDifferentFolders(t *testing.T) {
	pieces := []string{"a", "A", "/", "+", "%2B", "%2b", "=1", "=", "é", "e\u0301", "É", "k", "\u212a", "\u8c48", "\uf900", "."}
	standin.Property(t, 100, func(t *rapid.T) {
		owners := map[string]string{}
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 3), 100, 100).Draw(t, "addresses") {
			text := strings.Join(parts, "")
			onDisk := cases.Fold().String(norm.NFD.String(folderName(text)))
			if owner, taken := owners[onDisk]; taken && owner != text {
				t.Fatalf("%q and %q share %q", owner, text, onDisk)
			}
			owners[onDisk] = text
		}
	})
}
