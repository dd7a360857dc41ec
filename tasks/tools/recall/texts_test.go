package recall

import (
	"fmt"
	"strings"
	"testing"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
)

func (w *world) save(in chat.ID, request int64, title, body string) {
	w.write(func(tx *store.Tx) error {
		return memory.SaveText(tx, memory.Text{Chat: in, Key: title, Address: "https://a.test/", Title: title, Body: body, Details: "{}", Request: request})
	})
}

func TestASavedTextIsFoundOnlyInItsChatAndWhileItsRequestStands(t *testing.T) {
	w := newWorld(t)
	request := w.hear(chat.Message{Chat: group, Key: "asked", Sender: "a", Time: w.clock, Text: "read it"})
	for range 2 {
		w.save(group, request, "验收", strings.Repeat("别的话。", 300)+"重试超过三次没有收益。Retries were measured.")
	}
	for _, query := range []string{"重试的收益", "measuring", "验收"} {
		call(w, w.recall, w.asker(group, "b"), recallArgs{Query: query}).has("[text 1]").lacks("[text 2]")
	}
	call(w, w.recall, w.asker(group, "b"), recallArgs{Query: "重试收益"}).has("at offset 1080", "没有收益")
	call(w, w.recall, w.asker(group, "b"), recallArgs{Query: "明天的天气"}).is("no results")
	call(w, w.readEntry, w.asker(group, "b"), entryArgs{Text: 1, Offset: 1200}).has("\n\n重试超过")

	isUnknownIn := func(in chat.ID) {
		call(w, w.recall, w.asker(in, "b"), recallArgs{Query: "重试收益"}).is("no results")
		call(w, w.readEntry, w.asker(in, "b"), entryArgs{Text: 1}).has("not_found")
	}
	isUnknownIn(dm)
	w.write(func(tx *store.Tx) error { return memory.Withdraw(tx, group, "asked") })
	isUnknownIn(group)
}

func BenchmarkRecallAmongSavedTexts(b *testing.B) {
	w := newWorld(b)
	for i := range textsSearched {
		w.save(group, 0, fmt.Sprint("title ", i), strings.Repeat("这是一句用来占地方的话。", 680))
	}
	for b.Loop() {
		call(w, w.recall, w.asker(group, "b"), recallArgs{Query: "重试的收益"}).is("no results")
	}
}
