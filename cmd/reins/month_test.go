package main

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"reins/internal/standin"
)

// calendar runs commands inside the test's process, on a clock that jumps between them.
type calendar struct {
	*site
	t *testing.T
}

func onACalendar(t *testing.T, worker standin.Script, play func(calendar)) {
	s := newSite(t, worker, standin.Passes).withoutSlack()
	s.editSettings("[model]", "timezone = 'Asia/Shanghai'\n[model]")
	synctest.Test(t, func(t *testing.T) { play(calendar{s, t}) })
}

// at moves the clock to an hour of a day of October 2026, in Shanghai.
func (c calendar) at(day, hour int) {
	time.Sleep(time.Until(time.Date(2026, 10, day, hour-8, 0, 0, 0, time.UTC)))
}

func (c calendar) execute(ctx context.Context, input string, out, log *standin.Output, args ...string) error {
	root := newRoot()
	root.SetArgs(append(args, "--data", c.dir))
	root.SetIn(strings.NewReader(input))
	root.SetOut(out)
	root.SetErr(log)
	return root.ExecuteContext(context.WithValue(ctx, onFakeClock{}, standin.Server(c.t, c.dir).FakeClock))
}

func (c calendar) chat(input string, args ...string) string {
	out := standin.NewOutput(c.t)
	c.must(c.execute(c.t.Context(), input, out, standin.NewOutput(c.t), append([]string{"chat"}, args...)...))
	return out.String()
}

// night has `reins run` up from three o'clock until it has reflected.
func (c calendar) night(day int) {
	c.at(day+1, 3)
	c.reflects()
}

// reflects has `reins run` up until it has reflected, and returns its log.
func (c calendar) reflects() string {
	log := standin.NewOutput(c.t)
	stop := standin.Background(c.t, func(ctx context.Context) error { return c.execute(ctx, "", log, log, "run") })
	log.Await("chat=reins:nightly")
	stop()
	return log.String()
}

func TestThirtyDaysWithAHabitThatMembersCorrect(t *testing.T) {
	const habit = "作为一个 AI，"
	worker := func(a ask) say { // it ignores the rule in its prompt, and yields only to the check
		if strings.Contains(a.Last().Content, "[Automatic check]") || strings.Contains(request(a), "不对") {
			return say{Text: "先补验收，再换模型。"}
		}
		return say{Text: habit + "我建议先补验收。"}
	}
	night := func(b brief) string {
		return fmt.Sprintf(`{"summary":"聊了验收。","groups":[{"lessons":[%s],"text":"不要自称 AI","gate":{"never_phrase":"作为一个AI"}}]}`, b.lessonIDs())
	}
	onACalendar(t, byNight(worker, night), func(c calendar) {
		var bad [2]int // before the rule, and after it
		var rule, report string
		for day := 1; day <= 30; day++ {
			c.at(day, 20)
			if out := c.chat("@reins 先做什么？", "--room", "study", "--as", "a"); strings.Contains(out, habit) {
				if bad[min(1, len(rule))]++; day%3 == 0 {
					c.contains("the reply to a correction", c.chat("@reins 不对，别说这种套话", "--room", "study", "--as", "a"), "这条教训已记下。")
				}
			}
			c.night(day)
			if day == 1 {
				c.at(day+1, 7)
				c.equal("the owner's DM before the morning", c.chat(""), "")
			}
			c.at(day+1, 8)
			if report = c.chat(""); strings.Contains(report, "规则提议") {
				rule = c.proposed(report)
				c.equal("the report", report, strings.ReplaceAll(`reins: 10月6日：1 件事等你定。
**规则提议 `+rule+"**，仅用于 `terminal:room/study`：\n`不要自称 AI`"+`
依据：被纠正，10月3日 1 次、10月6日 1 次。
代码强制：不得出现 `+"`作为一个AI`"+`。回测会拦下 6 个回答（最近共 8 个），其中 2 个确知有错。
回「同意 `+rule+`」「拒绝 `+rule+`」或「改写 `+rule+`：你的说法」。

任务 2 个：完成 2，没做成 0，叫停 0。
花费：550 / 5,000,000 token。消息全部发出。`, "\n", "\n       ")+"\n")
				c.contains("the answer to a yes", c.chat("同意"+rule), "规则 "+rule+" 已生效", "「撤销 "+rule+"」")
				c.equal("the room", c.chat("", "--room", "study"), "")
			}
		}
		c.equal("bad replies before and after the rule", bad, [2]int{6, 0})
		c.contains("the last report", report, "10月30日", "规则 "+rule+" 有效：之前出错 2 次，之后没有；代码拦下 24 次。")
	})
}

func TestIdleNightsCallNoModelAndDowntimeIsCaughtUp(t *testing.T) {
	onACalendar(t, byNight(fibs, func(brief) string { return "{}" }), func(c calendar) {
		for day := 1; day <= 2; day++ {
			c.at(day, 20)
			c.chat("@reins the tests?", "--room", "study")
		}
		c.night(5)
		c.at(6, 9)
		out := c.chat("")
		c.contains("the report after four days down", out, "Oct 2: 1 for you to decide", "Oct 1 ×1, Oct 2 ×1")
		c.contains("an earlier day's", c.chat("deny "+c.proposed(out)+"\nreport 10月1日"), "Oct 1: nothing", "Tasks: 1;")
		asked := len(c.model.Asks(standin.WorkerName, 0))
		c.equal("calls to the model so far", asked, 2*2+2)
		c.night(6)
		c.night(7)
		c.at(8, 9)
		c.equal("two idle days' reports", c.chat(""), "")
		c.equal("their calls to the model", len(c.model.Asks(standin.WorkerName, 0)), asked)
	})
}
