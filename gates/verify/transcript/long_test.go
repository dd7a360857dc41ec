package transcript

import (
	"strings"
	"testing"
	"testing/iotest"
)

func TestALongLineThatComesSlowlyIsReadWhole(t *testing.T) {
	reply := strings.Repeat("a", 1<<20)
	var lengths []int
	for record, err := range Read(iotest.OneByteReader(strings.NewReader(`{"reply":"` + reply + "\"}\n" + `{"reply":"b"}`))) {
		if err != nil {
			t.Fatal(err)
		}
		lengths = append(lengths, len(record.Replies[0].Text))
	}
	if len(lengths) != 2 || lengths[0] != len(reply) || lengths[1] != 1 {
		t.Errorf("the replies have the lengths %v", lengths)
	}
}
