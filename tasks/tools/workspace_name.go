package tools

import (
	"crypto/sha256"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"reins/internal/clip"
)

// maxFolderBytes stays under every file system's limit of 255.
const maxFolderBytes = 200

// folderName spells text as one folder name that is valid on Linux, macOS and
// Windows. No two texts share a folder, even where names are compared without
// regard to case or Unicode form:
//
//	room/学习群  room+学习群
//	a.b         a%2Eb
//	C012AB      C012AB=31   (a bit for each capital's position, in hex)
//
// A name that would be too long is cut, and ends in the SHA-256 of the text.
func folderName(text string) string {
	var spelled strings.Builder
	capitals := new(big.Int)
	for i, char := range strings.Split(text, "") {
		switch {
		case char == "/":
			spelled.WriteByte('+')
		case 'A' <= char[0] && char[0] <= 'Z':
			capitals.SetBit(capitals, i, 1)
			spelled.WriteString(char)
		case strings.ContainsAny(char, "abcdefghijklmnopqrstuvwxyz0123456789-_@"), isCommonHan([]rune(char)[0]):
			spelled.WriteString(char)
		default:
			for _, b := range []byte(char) {
				fmt.Fprintf(&spelled, "%%%02X", b)
			}
		}
	}
	name := spelled.String()
	if capitals.Sign() != 0 || name == "" || isWindowsDevice(name) {
		name += "=" + capitals.Text(16)
	}
	if len(name) > maxFolderBytes {
		return fmt.Sprintf("%s==%x", clip.First(name, 40), sha256.Sum256([]byte(text)))
	}
	return name
}

// isCommonHan covers ideographs that have no case and one Unicode form.
func isCommonHan(r rune) bool { return 0x4E00 <= r && r <= 0x9FA5 }

func isWindowsDevice(name string) bool {
	return slices.Contains([]string{"con", "prn", "aux", "nul"}, name) ||
		len(name) == 4 && (name[:3] == "com" || name[:3] == "lpt") && '0' <= name[3] && name[3] <= '9'
}
