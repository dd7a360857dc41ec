package sandbox

import (
	"fmt"
	"strings"
)

const keptBytes = 8000 // at each end

// output keeps the two ends of a stream in constant memory.
type output struct {
	head, tail []byte
	total      int64
}

func (o *output) Write(p []byte) (int, error) {
	o.total += int64(len(p))
	room := min(len(p), keptBytes-len(o.head))
	o.head = append(o.head, p[:room]...)
	o.tail = append(o.tail, lastKept(p[room:])...)
	o.tail = append(o.tail[:0], lastKept(o.tail)...)
	return len(p), nil
}

func lastKept(p []byte) []byte { return p[max(0, len(p)-keptBytes):] }

func (o *output) String() string {
	note := ""
	if cut := o.total - int64(len(o.head)+len(o.tail)); cut > 0 {
		note = fmt.Sprintf("\n[… %d bytes of output cut …]\n", cut)
	}
	// A one-byte stand-in keeps binary output under the cap. PostgreSQL's text cannot hold a NUL.
	return strings.ReplaceAll(strings.ToValidUTF8(string(o.head)+note+string(o.tail), "?"), "\x00", "?")
}
