package recall

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory"
)

func TestTheToolsAreSmall(t *testing.T) {
	size := 0
	for _, tool := range (&Memory{}).Tools() {
		wire, _ := json.Marshal(map[string]any{
			"type": "function", "function": map[string]any{"name": tool.Name, "description": tool.Description, "parameters": tool.Schema},
		})
		size += len(wire) + len(",")
	}
	if t.Log(size, "bytes"); size > 2000 {
		t.Errorf("the tools take %d bytes of every request", size)
	}
}

func TestRecallGivesSpeakerTimeAndNeighbours(t *testing.T) {
	w := newWorld(t)
	w.say(group, "a", "2026-09-17 21:02", "有好课吗")
	w.say(group, "b", "2026-09-17 21:03", "推荐《微调入门十讲》\n第 4 讲最实用")
	w.say(group, "a", "2026-09-17 21:04", "谢谢")
	w.say(group, "c", "2026-10-01 09:00", "微调太贵")
	call(w, w.recall, w.asker(group, "a"), recallArgs{Query: "谁推荐过讲微调的课", From: "2026-09", To: "2026-09"}).has("十讲").lacks("太贵")
	call(w, w.recall, w.asker(group, "a"), recallArgs{Query: "十讲", Person: "b"}).is(`[message 2] 2026-09-17 21:03 b: 推荐《微调入门十讲》
    第 4 讲最实用
  before: [message 1] 2026-09-17 21:02 a: 有好课吗
  after: [message 3] 2026-09-17 21:04 a: 谢谢`)
	call(w, w.recall, w.asker(group, "a"), recallArgs{Query: "微调", Person: "C"}).has("[message 4] 2026-10-01 09:00 c: 微调太贵").lacks("十讲")
	call(w, w.recall, w.asker(group, "a"), recallArgs{Query: "量子"}).is(toolcall.NoResults)
	call(w, w.recall, w.asker(group, "a"), recallArgs{Query: "微调", From: "1/2/2026"}).has("bad_arguments", `from is "1/2/2026"`)

	long := w.say(group, "c", "2026-10-02 09:00", strings.Repeat("很长的文章。", 3000)+"结尾")
	call(w, w.readEntry, w.asker(group, "a"), entryArgs{Message: long}).has("offset=12000")
	call(w, w.readEntry, w.asker(group, "a"), entryArgs{Message: long, Offset: 12_000}).has("结尾")
}

func TestANoteIsFoundHoweverItIsAskedFor(t *testing.T) {
	w := newWorld(t)
	const note = "周五讨论了用RAG做知识库的微调方案"
	call(w, w.remember, w.asker(group, "a"), rememberArgs{Text: note}).is("saved as note 1")
	call(w, w.remember, w.asker(group, "a"), rememberArgs{Text: "下周三聚餐"})
	for _, query := range []string{"微调", "知识库", "rag", "库", "知识库微调怎么做"} {
		for _, heldOn := range []string{"", "today"} {
			call(w, w.recall, w.asker(group, "b"), recallArgs{Query: query, HeldOn: heldOn}).is(`[note 1] 2026-10-09 21:10 by member "a": ` + note)
		}
	}
}

func TestNotesAreCorrectedRetiredAndAskedAboutByDate(t *testing.T) {
	w := newWorld(t)
	a := func() output { return call(w, w.recall, w.asker(group, "a"), recallArgs{Query: "meeting"}) }
	call(w, w.remember, w.asker(group, "a"), rememberArgs{Text: "Meetings are in room 1", Since: "2026-09-01"})
	w.clock = w.clock.AddDate(0, 0, 10)
	call(w, w.revise, w.asker(group, "b"), reviseArgs{Note: 1, Retire: true}).has("not_allowed")
	call(w, w.revise, w.asker(group, "a"), reviseArgs{Note: 1}).has("bad_arguments")
	call(w, w.revise, w.asker(group, "a"), reviseArgs{Note: 1, Text: "Meetings are in room 2", Since: "2026-10-01"}).is("corrected note 1")
	a().has("room 2").lacks("room 1")
	call(w, w.revise, w.asker(group, "owner"), reviseArgs{Note: 1, Retire: true}).has("retired note 1")
	a().is(toolcall.NoResults)

	call(w, w.recall, w.asker(group, "a"), recallArgs{Query: "meeting", HeldOn: "2026-09-30"}).has("room 1")
	call(w, w.recall, w.asker(group, "a"), recallArgs{Query: "meeting", HeldOn: "2026-10-10"}).has("room 2")
	call(w, w.recall, w.asker(group, "a"), recallArgs{KnownOn: "2026-10-10"}).has("room 1")
	call(w, w.readEntry, w.asker(group, "b"), entryArgs{Note: 1}).is(`[note 1] 2026-10-19 21:10 by the owner, retired
[note 1] 2026-10-19 21:10 by member "a", with effect from 2026-10-01 00:00: Meetings are in room 2
  replaced 2026-10-19 21:10
[note 1] 2026-10-09 21:10 by member "a", with effect from 2026-09-01 00:00: Meetings are in room 1
  replaced 2026-10-19 21:10`)
}

func TestATaskOfItsOwnChatWarmsANoteOnce(t *testing.T) {
	w := newWorld(t)
	call(w, w.remember, w.asker(group, "owner"), rememberArgs{Text: "the wiki is at wiki.test"})
	resident := func() output {
		o := output{t: t}
		w.write(func(tx *store.Tx) (err error) {
			if _, err = memory.Rebalance(tx, w.clock, 8000); err == nil {
				var standing memory.Standing
				standing, err = memory.Resident(tx, group, 8000)
				o.text = standing.Text
			}
			return err
		})
		return o
	}
	one := w.asker(group, "a")
	for range 5 {
		call(w, w.recall, one, recallArgs{Query: "wiki"})
		call(w, w.recall, w.asker(dm, "owner"), recallArgs{Query: "wiki", Chat: string(group)}).has("wiki.test")
	}
	resident().is("")
	for range 2 {
		call(w, w.recall, w.asker(group, "a"), recallArgs{Query: "wiki"})
	}
	resident().has("wiki.test")
}

func TestOnlyTheOwnerInTheirDMNamesAnotherChat(t *testing.T) {
	w := newWorld(t)
	const private = "t:private"
	secret := w.say(private, "a", "2026-10-09 10:00", "我在找工作")
	w.say(group, "a", "2026-10-09 10:00", "早")
	for _, name := range []string{private, "t:none"} {
		call(w, w.recall, w.asker(group, "owner"), recallArgs{Query: "找工作", Chat: name}).has("not_allowed")
		call(w, w.readChat, w.asker(dm, "a"), readChatArgs{Chat: name}).has("not_allowed")
		call(w, w.readEntry, w.asker(group, "a"), entryArgs{Message: secret, Chat: name}).has("not_allowed")
	}
	call(w, w.recall, w.asker(group, "a"), recallArgs{Query: "最近谁在找工作", Chat: string(group)}).is(toolcall.NoResults)
	call(w, w.readEntry, w.asker(group, "a"), entryArgs{Message: secret}).has("not_found")
	call(w, w.readChat, w.asker(dm, "owner"), readChatArgs{Chat: private}).has("Chat t:private", "我在找工作")
	call(w, w.readChat, w.asker(dm, "owner"), readChatArgs{Chat: "t:none"}).is("not_found: no such chat")
}

func TestADateThatMayLieAheadNeedsItsYear(t *testing.T) {
	now := time.Date(2026, 10, 9, 21, 10, 0, 0, time.UTC)
	for written, refused := range map[string]bool{"10月20日": true, "10月5日": false, "２０２５-10-20": false, "2026-10-20": false, "": false} {
		if _, err := readDue("since", written, now); (err != nil) != refused {
			t.Errorf("%q: %v", written, err)
		}
	}
}

func TestDatesAreReadAsTheyAreWritten(t *testing.T) {
	now := time.Date(2026, 10, 9, 21, 10, 0, 0, time.FixedZone("", 8*3600))
	for want, spellings := range map[string][]string{
		"10-08 00:00 24h0m0s":  {"2026-10-08", "2026/10/8", "２０２６－１０－０８", "2026年10月8日", " Yesterday ", "昨天"},
		"10-08 09:05 1m0s":     {"2026-10-08 09:05", "2026-10-08t9:05", "2026年10月8日 9：05", "2026-10-08 01:05Z", "2026-10-08 09:05 +08:00"},
		"10-08 09:05 1s":       {"2026-10-08T09:05:00+08:00", "2026-10-08T01:05:00.000Z"},
		"09-01 00:00 720h0m0s": {"2026-09", "2026年9月", "last month", "上个月"},
		"10-09 09:05 1m0s":     {"09:05"},
		"10-08 23:59 1m0s":     {"2026-10-08 24:00"},
	} {
		for _, spelling := range spellings {
			m, err := readMoment("from", spelling, now)
			if got := m.start.In(now.Location()).Format("01-02 15:04 ") + m.end.Sub(m.start).String(); got != want {
				t.Errorf("%q: got %s, %v; want %s", spelling, got, err, want)
			}
		}
	}
}
