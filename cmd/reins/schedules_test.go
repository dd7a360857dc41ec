package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"reins/internal/standin"
)

// planner makes the call that ends a request, as in `remind me => schedule {...}`,
// and says nothing more unless the call fails. Any other request goes to rest.
func planner(rest standin.Script) standin.Script {
	return func(a ask) say {
		var asked string
		for _, turn := range a.Messages {
			if turn.Role == "user" && !strings.HasPrefix(turn.Content, "[Automatic check]") {
				asked = turn.Content[strings.LastIndex(turn.Content, "\n")+1:]
			}
		}
		_, call, found := strings.Cut(asked, "=> ")
		tool, args, _ := strings.Cut(call, " ")
		switch last := a.Last(); {
		case !found:
			return rest(a)
		case last.Role != "tool":
			return say{Uses: []use{{Tool: tool, Args: args}}}
		case strings.Contains(last.Content, "NO_REPLY"):
			return say{Text: "NO_REPLY"}
		default:
			return say{Text: "I could not do that. " + strings.ReplaceAll(last.Content, `"`, "")}
		}
	}
}

func reminder(when, text string) string {
	return fmt.Sprintf(`=> schedule {"when":%q,"text":%q}`, when, text)
}

func job(when, text string) string {
	return fmt.Sprintf(`=> schedule {"when":%q,"text":%q,"job":true}`, when, text)
}

// on moves the clock to a moment in Shanghai.
func (c calendar) on(moment string) {
	at, err := time.Parse("2006-01-02 15:04 -07", moment+" +08")
	c.must(err)
	time.Sleep(time.Until(at))
}

func (c calendar) as(member, line string) string {
	return c.chat("@reins "+line, "--room", "study", "--as", member)
}

func (c calendar) asOwner(line string) string { return c.chat("@reins "+line, "--room", "study") }

// room is what the room hears at a moment, with nobody speaking.
func (c calendar) room(moment string) string {
	c.on(moment)
	return c.chat("", "--room", "study")
}

func (s *site) modelCalls() int { return len(s.model.Asks(standin.WorkerName, 0)) }

func (s *site) lastPrompt() string {
	asks := s.model.Asks(standin.WorkerName, 1)
	return asks[len(asks)-1].Messages[1].Content
}

func (s *site) numberIn(answer string) string {
	s.Helper()
	match := regexp.MustCompile(`(?:cancel|取消|approve|同意) (\d+)`).FindStringSubmatch(answer)
	if match == nil {
		s.Fatalf("no number in %q", answer)
	}
	return match[1]
}

func TestAReminderIsConfirmedFromItsRowAndArrivesOnceWithNoModel(t *testing.T) {
	onACalendar(t, planner(standin.Always("还在，10月14日 19:30 会提醒你。")), func(c calendar) {
		c.on("2026-10-09 21:00")
		c.equal("the confirmation", c.as("a", "下周三晚上 7 点半提醒我准备共读 "+reminder("2026-10-14T19:30:00+08:00", "准备共读")),
			"reins: @a 已设：10月14日（周三）19:30，北京时间。不需要了就对我说「取消 2」。\n")
		c.contains("the same again", c.as("a", "再提醒一遍 "+reminder("2026-10-14 19:30", "准备共读")), "「取消 2」")
		c.as("b", "remind me "+reminder("2026-10-15 08:00", "pay the rent"))
		c.on("2026-10-13 10:00")
		c.equal("a true word on what is stored", c.as("a", "明天那个提醒还在吧？"), "reins: @a 还在，10月14日 19:30 会提醒你。\n")
		c.contains("the judge's brief", c.model.Asks(standin.JudgeName, 1)[0].Body, "due Wednesday 2026-10-14 19:30")
		c.equal("the list", c.as("a", "提醒列表"), "reins: @a 已设的定时：\n       - 2 提醒：`准备共读`\n         10月14日（周三）19:30 北京时间\n       \n       可以回「取消 N」「暂停 N」「恢复 N」。\n")

		calls := c.modelCalls()
		c.equal("a minute early", c.room("2026-10-14 19:29"), "")
		c.on("2026-10-14 19:30")
		c.equal("another chat", c.chat(""), "")
		c.equal("on time", c.room("2026-10-14 19:30"), "reins: @a 提醒：准备共读\n")
		c.equal("after three days down", c.room("2026-10-18 12:00"), "reins: @b Reminder (late; it was due Oct 15 (Thu) 08:00): pay the rent\n")
		c.equal("afterwards", c.room("2026-10-19 12:00"), "")
		c.equal("calls to the model", c.modelCalls(), calls)
	})
}

func TestADigestFollowsChinasWorkingDaysAndSeesItsLastResult(t *testing.T) {
	var result atomic.Value
	onACalendar(t, planner(func(ask) say { return say{Text: result.Load().(string)} }), func(c calendar) {
		c.on("2026-10-09 21:00")
		c.equal("the confirmation", c.asOwner("每个工作日早 9 点发昨天的群精华，没内容就别发 "+job("0 9 * * 1-5", "发昨天的群精华")),
			"reins: @owner 已设（2）：工作日 09:00（节假日不发），北京时间。下次：10月10日（周六，调休上班）09:00。不需要了就对我说「取消 2」。\n")
		result.Store("昨日精华：先补验收。")
		c.equal("the make-up day", c.room("2026-10-10 09:00"), "reins: 昨日精华：先补验收。\n")
		c.equal("Sunday", c.room("2026-10-11 09:00"), "")
		result.Store("NO_REPLY")
		c.equal("a day with nothing to say", c.room("2026-10-12 09:00"), "")
		c.contains("its prompt", c.lastPrompt(), "The previous result, of 2026-10-10 09:00:\n  昨日精华：先补验收。")

		c.editSettings("[model]", "[memory]\nkeep_days = 1\n[model]")
		c.on("2026-10-20 15:00")
		c.must(c.execute(c.t.Context(), "", standin.NewOutput(c.t), standin.NewOutput(c.t), "reflect"))
		result.Store("昨日精华：再换模型。")
		c.equal("after a week down, with the request expired", c.room("2026-10-20 15:00"), "reins: 昨日精华：再换模型。\n")
		c.contains("its prompt", c.lastPrompt(), "it was due 2026-10-13 09:00")
		c.lacks("its prompt", c.lastPrompt(), "先补验收")
		c.contains("what backs it", c.as("a", "why"), "Task 6 passed")
		c.contains("the list", c.asOwner("schedules"), "2 job: `发昨天的群精华`\n         China's working days at 09:00 Beijing time; next Oct 21 (Wed) 09:00")

		c.on("2099-01-01 08:00")
		c.asOwner("cancel 2")
		c.contains("the owner's DM", c.chat("remind me "+reminder("workdays 10:00", "stand up")), "Next: Jan 1 (Thu) 10:00", "no official holidays for 2099")
	})
}

func TestEachScheduleKeepsItsZoneAcrossAChangeOfClocks(t *testing.T) {
	onACalendar(t, planner(echoes), func(c calendar) {
		c.on("2027-03-12 12:00")
		c.contains("New York's", c.asOwner("weekdays at 9:30 "+reminder("30 9 * * 1-5 America/New_York", "stand up")), "Monday to Friday at 09:30, New York time. Next: Mar 12 (Fri) 09:30.")
		c.contains("Shanghai's", c.chat("每天 9 点提醒我打卡 "+reminder("0 9 * * *", "打卡")), "每天 09:00，北京时间。下次：3月13日（周六）09:00")
		c.editSettings("Asia/Shanghai", "UTC")
		const post = "reins: @owner Reminder: stand up\n"
		for _, want := range [][2]string{{"03-12 22:29", ""}, {"03-12 22:30", post}, {"03-15 21:29", ""}, {"03-15 21:30", post}, {"03-15 22:30", ""}} {
			c.equal("the room at "+want[0], c.room("2027-"+want[0]), want[1])
		}
		c.equal("three missed runs", c.chat(""), "reins: 提醒（晚了，原定 3月13日（周六）09:00）：打卡\n")
		c.on("2027-03-16 09:00")
		c.equal("the next", c.chat(""), "reins: 提醒：打卡\n")
	})
}

func TestAMembersSchedulesAreCappedAndWhatRecursAsksTheOwner(t *testing.T) {
	onACalendar(t, planner(standin.Always("Here is the news.")), func(c calendar) {
		c.editSettings("[model]", "[schedules]\nmember_limit = 2\n[model]")
		c.on("2026-10-09 21:00")
		c.lacks("the first answer", c.as("a", "every day "+job("0 9 * * *", "give the news")), "Set (")
		c.equal("before the owner's word", c.room("2026-10-10 09:00"), "")
		request := c.chat("")
		c.contains("the request", request, "do this job on a schedule, `every day at 09:00 (Asia/Shanghai): 2026-10-10 09:00, 2026-10-11 09:00, 2026-10-12 09:00, …`", "give the news")
		c.chat("同意 " + c.numberIn(request))
		n := c.numberIn(c.room("2026-10-10 09:01"))
		c.contains("the second", c.as("a", "remind me "+reminder("in 400 days", "renew")), "Set for Nov 14, 2027")
		c.contains("the third", c.as("a", "remind me "+reminder("in 2h", "tea")), "a member may have 2")
		c.contains("another member", c.as("b", "cancel "+n)+c.as("b", "pause "+n)+c.as("b", "reminders")+c.as("b", `drop it => cancel_schedule {"id":`+n+`}`),
			"no task "+n, "You have no schedule "+n, "Nothing is scheduled", "asker has no schedule")
		c.contains("the owner's list", c.chat("reminders"), "`give the news`\n         every day at 09:00", "`a`", "`terminal:room/study`")

		for i, bar := range [][2]string{{"mute " + c.numberIn(request), "unmute " + c.numberIn(request)}, {"disable", "enable"}, {"pause " + n, "resume " + n}} {
			c.asOwner(bar[0])
			c.equal("after "+bar[0], c.room(fmt.Sprintf("2026-10-1%d 09:01", i+1)), "")
			if i == 2 {
				c.contains("the maker's resume", c.as("a", "resume "+n), "only they can resume")
			}
			c.lacks("after "+bar[1], c.asOwner(bar[1]), "news")
		}
		c.asOwner("pause")
		c.equal("while the bot is paused", c.room("2026-10-14 09:00")+c.room("2026-10-15 09:00"), "")
		c.equal("runs once it is resumed", strings.Count(c.asOwner("resume"), "Here is the news."), 1)

		c.editSettings("[model]", "[limits]\nmember_daily_tokens = 1\n[model]")
		c.on("2026-10-16 08:00")
		c.as("a", "hello")
		c.contains("over budget", c.room("2026-10-16 09:00"), "Schedule "+n+" cannot run until there is budget again.")
		c.equal("the next day", c.room("2026-10-17 09:00"), "reins: Here is the news.\n")
		c.editSettings("member_daily_tokens = 1", "")
		c.lacks("a change", c.as("a", `more often => change_schedule {"id":`+n+`,"when":"* * * * *"}`), "Set (")
		c.contains("the owner's DM", c.chat(""), "cron * * * * * (Asia/Shanghai)")
		c.equal("cancelling", c.as("a", "取消"+n), "reins: @a 已取消定时 "+n+"。\n")
		c.lacks("afterwards", c.room("2026-10-18 09:00"), "news")
	})
}

func TestSchedulesAreListedChangedAndCancelledInWords(t *testing.T) {
	onACalendar(t, planner(echoes), func(c calendar) {
		c.on("2026-10-09 21:00")
		c.chat("remind me " + reminder("22:00", "tea"))
		c.contains("a change", c.chat(`later => change_schedule {"id":2,"when":"23:00","text":"coffee"}`), "Set for Oct 9 (Fri) 23:00")
		c.contains("the list", c.chat(`which? => list_schedules {}`), "2026-10-09 23:00", "coffee")
		c.contains("from another chat", c.asOwner(`drop it => cancel_schedule {"id":2}`), "no schedule 2 in this chat")
		c.equal("cancelling", c.chat(`drop it => cancel_schedule {"id":2}`), "reins: Cancelled schedule 2.\n")
		c.contains("a time that has passed", c.chat("remind me "+reminder("2026-10-09 08:00", "tea")), "has passed")

		c.chat("later " + job("in 1h", "go on "+job("in 1h", "breed")))
		c.on("2026-10-09 22:00")
		c.contains("a job that sets a job", c.chat(""), "only a single plain reminder")
		c.contains("what is left", c.chat("reminders"), "Nothing is scheduled")
	})
}

func TestAJobThatFailsThreeTimesIsPausedAndSaysSoTwice(t *testing.T) {
	var mended atomic.Bool
	onACalendar(t, planner(func(ask) say {
		if mended.Load() {
			return say{Text: "All is well."}
		}
		return say{Status: 400, Text: "bad request"}
	}), func(c calendar) {
		c.on("2026-10-09 21:00")
		c.asOwner("hourly " + job("every 1h", "report"))
		c.contains("the first failure", c.room("2026-10-09 22:00"), "reins: Schedule 2 failed this time. ")
		c.equal("the second", c.room("2026-10-09 23:00"), "")
		c.contains("the third", c.room("2026-10-10 00:00"), "Schedule 2 failed three times in a row, and is paused. Say `resume 2`")
		calls := c.modelCalls()
		c.equal("afterwards", c.room("2026-10-10 01:30"), "")
		c.equal("calls to the model", c.modelCalls(), calls)
		c.contains("the owner's DM", c.chat("schedules"), "In `terminal:room/study`: Schedule 2 failed three times", "paused; last run failed")
		mended.Store(true)
		c.contains("resuming", c.chat("resume 2"), "next Oct 10 (Sat) 02:00")
		c.equal("the next run", c.room("2026-10-10 02:00"), "reins: All is well.\n")
	})
}

func TestNightsAfterDaysOfOnlyRemindersCallNoModel(t *testing.T) {
	onACalendar(t, byNight(planner(echoes), func(brief) string { return "{}" }), func(c calendar) {
		c.on("2026-10-09 21:00")
		c.asOwner("remind me " + reminder("daily 09:00", "tea"))
		c.night(9)
		calls := c.modelCalls()
		for day := 10; day <= 11; day++ {
			c.contains("the room", c.room(fmt.Sprintf("2026-10-%d 09:00", day)), "Reminder: tea")
			c.night(day)
		}
		c.equal("calls to the model", c.modelCalls(), calls)
	})
}

func TestWhatTheModelSaysBesideAConfirmationIsChecked(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	answer := func(request, text string, uses ...use) string {
		s.model.Rescript(standin.InTurn(say{Uses: uses}, say{Text: text}), standin.Passes)
		return s.chat(request, "--as", fmt.Sprint("m", len(request)))
	}
	at8 := use{Tool: "schedule", Args: `{"when":"2099-01-05 20:00","text":"交作业"}`}
	s.contains("a true word", answer("2099年1月5日晚上 8 点提醒我交作业", "好的，到时叫你。", at8), "好的，到时叫你。", "已设：2099年1月5日（周一）20:00")
	wrong := answer("到时候提醒我交作业", "已设好，早上 7 点提醒你。", at8)
	s.contains("a wrong time", wrong, "已设：2099年1月5日（周一）20:00")
	s.lacks("a wrong time", wrong, "7 点", "没设上")
	s.contains("silence on a call that failed", answer("remind me twice", "NO_REPLY", at8, use{Tool: "schedule", Args: `{"when":"soon","text":"tea"}`}), "Tried to", "Set for")
}

func TestAJobThatIsSilentBecauseEveryCallFailedHasFailed(t *testing.T) {
	s := newSite(t, planner(standin.InTurn(say{Uses: []use{{Tool: "read_file", Args: `{"path":"gone.md"}`}}}, say{Text: "NO_REPLY"})), standin.Passes)
	s.chat("hourly " + job("every 1h", "read gone.md"))
	var heard string
	for range 3 {
		s.makeDue()
		heard += s.chat("")
	}
	s.contains("the chat", heard, "failed three times in a row")
}

func TestAReminderThatTheModelWroteIsCheckedWhenItIsSet(t *testing.T) {
	t.Parallel()
	s := startSite(t, standin.InTurn(say{Uses: []use{{Tool: "schedule", Args: `{"when":"in 1h","text":"Read https://made-up.test/tea"}`}}}, say{Text: "I could not set it."}), standin.Passes)
	s.chat("remind me of tea in an hour")
	s.equal("the call", s.trail(1).outcomes(), "failed")
	out, _ := s.reins("", "schedules", "list")
	s.equal("what is stored", out, "")

	var request struct{ Tools []json.RawMessage }
	s.must(json.Unmarshal([]byte(s.model.Asks(standin.WorkerName, 1)[0].Body), &request))
	var offered []string
	for _, spec := range request.Tools {
		if name := regexp.MustCompile(`"name":"(\w*schedule\w*|watch)"`).FindSubmatch(spec); name != nil {
			offered = append(offered, fmt.Sprint(string(name[1]), " ", len(spec) < 500))
		}
	}
	s.equal("what is always offered, and whether it is under 500 bytes", offered, "[schedule true]")
}

func TestTheOwnerReadsASchedulesTimesInTheirOwnLanguage(t *testing.T) {
	onACalendar(t, planner(echoes), func(c calendar) {
		c.chat("good evening")
		c.as("a", "请你每天早上九点提醒我们大家开站会，不要忘记了，谢谢你 "+reminder("0 9 * * *", "开站会"))
		c.contains("the request", c.chat(""), "post this on a schedule, `every day at 09:00 (Asia/Shanghai): ")
		c.chat("晚上好")
		c.as("b", "each morning "+reminder("0 8 * * *", "stand up"))
		c.contains("the request", c.chat(""), "定时发送这段话，`每天 08:00 (Asia/Shanghai)：")
	})
}
