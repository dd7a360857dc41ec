package slack

import "reins/internal/chat"

const mostTwins = 1024

// twins spares the database the second of a mention's two events. It holds only
// mentions that are stored or in the commit at hand, and may forget any of them,
// since the database knows a repeat too.
type twins map[twin]bool

type twin struct {
	in  chat.ID
	key string
}

func (t twins) isSecond(m chat.Message) bool {
	if m.Audience != chat.ToBot || m.Direct || m.Change != 0 {
		return false
	}
	id := twin{m.Chat, m.Key}
	if t[id] {
		delete(t, id)
		return true
	}
	if len(t) >= mostTwins {
		clear(t)
	}
	t[id] = true
	return false
}
