package command

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"golang.org/x/text/width"
	"pgregory.net/rapid"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/tasks"
	"reins/tasks/schedule"
)

// answerer gives what the owner gets for a message in an empty DM, or "" if that is no command.
func answerer(t *testing.T) func(string) string {
	answerIn := answerers(t)
	return func(text string) string { return answerIn(t, text) }
}

// answerers is answerer for several tests that share a database.
func answerers(t testing.TB) func(*testing.T, string) string {
	db := standin.OpenDB(t, t.TempDir())
	set := New(Set{Office: &tasks.Office{Budget: gates.Budget{Limits: configs.Limits{DailyTokens: 5e6}, Zone: store.Now().Location()}}, Log: slog.New(slog.DiscardHandler), Schedules: &schedule.Keeper{}})
	return func(t *testing.T, text string) (answer string) {
		err := db.Write(t.Context(), func(tx *store.Tx) error {
			obey, err := set.Match(tx, chat.Message{Chat: "t:dm", Direct: true, Text: text}, gates.Standing{Role: gates.Owner})
			if obey == nil {
				return err
			}
			if err := obey(); err != nil {
				return err
			}
			answer, _, err = store.One(tx, store.Value[string], `SELECT text FROM outbox ORDER BY id DESC LIMIT 1`)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return answer
	}
}

func TestCommandsAsPeopleTypeThem(t *testing.T) {
	answer := answerer(t)
	for want, spellings := range map[string][]string{
		"没有请求 12。":                             {"同意１２。", "同意 12", "同意十二", "「同意 12」", "同意：#12号！", "请同意 12 吧", "同意\u200512", "拒绝一二", "总是同意12", "同意 12 总是"},
		"没有请求 102。":                            {"同意一百零二"},
		"There is no request 12.":              {"Approve #12", "approve12", "`approve 12`", "/APPROVE 12.", "approve request 12, thanks", "approve 12 always", "ａｐｐｒｏｖｅ １２"},
		"request 12.\nThere is no request 13.": {"approve 12 13", "deny 12, 13", "approve 12 and 13"},
		"nothing running":                      {"stop", "Stop!", "please stop", "stop @reins", "cancel", "stop it", "Stop, stop!", "stop the task", "stop all"},
		"没有进行中":                                {"停", "停！！", "停一下", "取消", "停停停", "停！停！", "停止任务", "快停"},
		"at most 20 numbers":                   {"stop" + strings.Repeat(" 1", 21), "pause" + strings.Repeat(" 1", 21)},
		"Tasks: 0 running":                     {"status", "Status?"},
		"8,000,000 tokens":                     {"budget 8m", "budget 8,000,000 tokens", "Budget 8000K"},
		"1,500,000 token":                      {"预算150万", "预算 １．５百万"},
		"of 5,000 tokens":                      {"budget 5000 tokens"},
		"no prices":                            {"budget $20"},
		"To change it":                         {"budget 20", "budget?"},
		"Which chat?":                          {"disable", "disable 7", "budget 7 2m"},
		"Who?":                                 {"trust", "mute somebody"},
	} {
		for _, typed := range spellings {
			if got := answer(typed); !strings.Contains(got, want) {
				t.Errorf("%q got %q, want %q", typed, got, want)
			}
		}
	}
}

func TestQuestionsAreNotCommands(t *testing.T) {
	answer := answerer(t)
	for _, typed := range []string{
		"停车费怎么算", "停十分钟是什么意思", "stop the music", "stopwatch", "stop?", "停止任务的命令是什么", "cancel my order", "cancel that", "help me write a poem", "帮助别人有什么好处", "status of the migration?",
		"cancel my subscription", "approve 12?", "approve 12 if it is safe", "approve 12.5", "deny 3 common myths", "拒绝3个理由", "同意一百二", "同意这个观点吗",
		"同意", "好", "ok", "don't approve 12", "he said approve 12", "trust is hard to earn", "信任是什么", "budget for a trip of 3 days", "预算 5000 能买什么", "预算 5000", "预算3万",
		"enable dark mode in vim", "retry logic in Go", "pair programming", "pair programmings", "resume tips", "",
	} {
		if got := answer(typed); got != "" {
			t.Errorf("%q got %q", typed, got)
		}
	}
}

func TestAnyNumberSurvivesItsWrapping(t *testing.T) {
	answer := answerer(t)
	standin.Property(t, 200, func(r *rapid.T) {
		n := rapid.Int64Range(1, 1e12).Draw(r, "n")
		typed := fmt.Sprintf(rapid.StringMatching("[ `/]{0,2}([uU][nN]do|撤销)[ :]{0,2}#?%d[ .。!`]{0,3}").Draw(r, "form"), n)
		if rapid.Bool().Draw(r, "wide") {
			typed = width.Widen.String(typed)
		}
		if got := answer(typed); !strings.HasPrefix(got, fmt.Sprint(n, " ")) {
			r.Errorf("%q got %q", typed, got)
		}
		answer(rapid.SampledFrom([]string{"deny ", "预算", "pair ", "mute", "停"}).Draw(r, "name") + rapid.String().Draw(r, "noise")) // must not fail
	})
}
