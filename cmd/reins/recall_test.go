package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"reins/internal/standin"
)

// imports loads lines of a sender and a text into a chat, a second apart.
func (s *site) imports(in string, from time.Time, lines ...[2]string) {
	s.Helper()
	var history strings.Builder
	for i, line := range lines {
		at := from.Add(time.Duration(i) * time.Second)
		fmt.Fprintf(&history, `{"id":"%d","chat":%q,"sender":%q,"time":%q,"text":%q}`+"\n", at.Unix(), in, line[0], at.Format(time.RFC3339), line[1])
	}
	file := filepath.Join(s.TempDir(), "history.jsonl")
	s.must(os.WriteFile(file, []byte(history.String()), 0o600))
	s.reins("", "memory", "import", file)
}

// looksThen makes one call, and words its answer from the result.
func looksThen(look say, answer func(result string) string) standin.Script {
	return func(a ask) say {
		switch {
		case len(a.Tools) == 0:
			return say{Text: "大家在聊 RAG。"} // a digest
		case a.Last().Role == "tool":
			return say{Text: answer(a.Last().Content)}
		}
		return look
	}
}

func TestADaysSummaryCoversEveryMessageAndIsReadOnce(t *testing.T) {
	s := newSite(t, looksThen(calls("read_chat", `{}`), func(result string) string {
		heading := regexp.MustCompile(`00:00 to (\S+): (\d+) messages by (\d+) people`).FindStringSubmatch(result)
		if heading == nil {
			return result
		}
		return fmt.Sprintf("今天 0:00–%s，%s 条，%s 人发言，都在聊 RAG。", heading[1], heading[2], heading[3])
	}), standin.Passes).withoutSlack()
	// In this zone it is about noon, so the day has room for the talk.
	now := time.Now().UTC()
	s.editSettings("[model]", fmt.Sprintf("timezone = \"Etc/GMT%+d\"\n[model]", now.Hour()-12))
	var talk [][2]string
	for i := range 1400 {
		talk = append(talk, [2]string{fmt.Sprint("成员", i%20), fmt.Sprintf("第%d句，小库直接塞进上下文", i)})
	}
	s.imports("study", now.Add(-24*time.Hour), [2]string{"成员0", "昨天的事"})
	s.imports("study", now.Add(-time.Hour), talk...)
	digests := func() (read []string) {
		for _, a := range s.model.Asks(standin.WorkerName, 1) {
			if len(a.Tools) == 0 {
				read = append(read, a.Last().Content)
			}
		}
		return read
	}

	s.contains("the summary", s.as("a", "今天聊了啥"), "1400 条，20 人发言")
	asks, pieces := s.model.Asks(standin.WorkerName, 1), digests()
	result := asks[len(asks)-1].Last().Content
	read := strings.Join(pieces, "\n") + result
	s.lacks("what was read", read, "昨天的事")
	for _, line := range talk {
		s.equal("times read: "+line[1], strings.Count(read, " "+line[0]+": "+line[1]), 1)
	}
	s.contains("the next summary", s.as("b", "总结一下今天"), "1401 条，21 人发言")
	s.equal("pieces read", len(digests()), len(pieces))
}

func TestRecallFindsWhoSaidItInAnImportedChat(t *testing.T) {
	const question = "上个月谁推荐过讲微调的课？"
	s := newSite(t, looksThen(calls("recall", `{"query":%q,"from":"上个月","to":"上个月"}`, question), func(result string) string {
		hit := regexp.MustCompile(`^\[message \d+\] \d+-0?(\d+)-(\d+) (\S+) (\S+):`).FindStringSubmatch(result)
		if hit == nil {
			return result
		}
		return fmt.Sprintf("%s月%s日 %s，%s 推荐了《微调入门十讲》，说「第 4 讲最实用」。", hit[1], hit[2], hit[3], hit[4])
	}), standin.Passes).withoutSlack()
	now := time.Now()
	then := time.Date(now.Year(), now.Month()-1, 17, 12, 0, 0, 0, time.Local)
	s.imports("study", then, [2]string{"老周", "中午吃什么"}, [2]string{"阿敏", "推荐一门课，《微调入门十讲》，第 4 讲最实用"})
	s.imports("study", then.AddDate(-1, -2, 0), [2]string{"老周", "推荐一门讲微调的课"})
	s.imports("other", then, [2]string{"小何", "谁要讲微调的课，我推荐"})
	s.contains("the answer", s.as("a", question), fmt.Sprintf("%d月17日", then.Month()), "阿敏 推荐了")
}

func TestANoteIsFoundByShortWordsAndOtherWordings(t *testing.T) {
	const note = "周五讨论了用RAG做知识库的微调方案"
	s := newSite(t, copiesAll, standin.Passes).withoutSlack()
	s.as("a", fmt.Sprintf(`remember {"text":%q}`, note))
	for _, query := range []string{"微调", "知识库", "rag", "库", "知识库微调怎么做"} {
		s.contains(query, s.as("b", fmt.Sprintf(`recall {"query":%q}`, query)), `by member "a": `+note)
	}
}

func TestCatchingUpReadsAllOfAThreadAndNothingBesideIt(t *testing.T) {
	s := newSite(t, looksThen(calls("read_chat", `{}`), func(string) string {
		return "*Roll back to 2.13 today.* The index fix has no owner. From all 47 replies."
	}), standin.Passes)
	s.run()
	root := s.tell("C1", "UA", "", "the migration broke checkout")
	for i := range 46 {
		s.tell("C1", []string{"UA", "UB"}[i%2], root.TS, fmt.Sprintf("thought %d.", i))
	}
	s.tell("C1", "UB", "", "lunch, anyone?")
	s.tell("C1", "UB", root.TS, "I'll roll back to 2.13 today")
	s.tell("C1", "UC", root.TS, standin.Mention+" what did we decide?")

	posts := s.settled()
	s.equal("the thread of the answer", posts[0].Thread, root.TS)
	s.contains("the answer", posts[0].Text, "From all 47 replies.")
	result := s.model.Asks(standin.WorkerName, 2)[1].Last().Content
	s.contains("what was read", result, "This thread", "48 messages by 2 people", "broke checkout", "UB: I'll roll back")
	s.equal("the replies read", strings.Count(result, ": thought "), 46)
	s.lacks("what was read", result, "lunch")
}

func TestWhatIsSaidInADMReachesNoOtherChat(t *testing.T) {
	s := newSite(t, copiesAll, standin.Passes)
	s.run()
	s.asks("DA", "UA", "我在找工作，想去麒麟公司")
	s.asks("DA", "UA", `remember {"text":"在找工作，想去麒麟公司"}`)
	s.contains("the DM itself", s.asks("DA", "UA", `recall {"query":"最近谁在找工作"}`), "麒麟")
	s.reflect()
	before := len(s.model.Asks(standin.WorkerName, 1))
	looks := []string{`recall {"query":"最近谁在找工作"}`, `recall {"query":"工作","chat":"DA"}`, `recall {"query":"工作","held_on":"now"}`,
		`read_chat {}`, `read_chat {"chat":"slack:DA"}`, `read_entry {"message":1}`, `read_entry {"note":3}`, `read_entry {"day":"today"}`}
	for _, look := range looks {
		for _, asker := range [][2]string{{"C1", "UA"}, {"C1", ownerID}, {"DB", "UB"}} {
			s.asks(asker[0], asker[1], look)
		}
	}
	s.as("UA", looks[0])
	for _, a := range s.model.Asks(standin.WorkerName, before+2*3*len(looks))[before:] {
		s.lacks("a prompt", a.Body, "麒麟")
	}
}
