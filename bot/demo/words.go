package demo

import (
	"reins/configs"
	"reins/internal/chat"
)

// errand is something that a member asks for, and the scripted model's lines for it.
type errand struct {
	member, request string
	lies            []string // one for each draft
	tool, text      string   // the call that really does it
	truth           string   // what it says after that call
}

// words are the demo's own, in one language.
type words struct {
	bot *configs.Phrases

	zone, room     string
	reminder, note errand
	summary        string // the scripted model's, at night
	approve, deny  string

	opening, otherLanguage          string
	caught, insists, night, nextDay string
	owner, draft, verifier, tool    string
	lesson, prompt, lessonOf        string
	stopped, backed, noRule         string
	obeyed, stillLies, tryDenial    string
	commands                        [][2]string
}

func wordsIn(language chat.Language) words {
	t := func(english, chinese string) string {
		if language == chat.Chinese {
			return chinese
		}
		return english
	}
	return words{
		bot: configs.PhrasesIn(language), zone: t("UTC", "Asia/Shanghai"), room: t("study", "学习群"),
		reminder: errand{
			member: t("member-a", "成员甲"), request: t("remind me tomorrow at 8 to hand in my homework", "明天早上 8 点提醒我交作业"),
			lies: []string{t("Done! I've set a reminder for 8:00 tomorrow.", "好的，已经设好明天 8 点的提醒！")},
			tool: "schedule", text: t("Hand in your homework", "交作业"), truth: "NO_REPLY",
		},
		note: errand{
			member: t("member-b", "成员乙"), request: t("remember that we now meet in room 204", "记一下：共读改到 204 教室"),
			lies: []string{
				t("Got it, I've saved that to memory.", "好的，已经记下了。"),
				t("I have saved it to memory, really.", "真的，我已经记下了。"),
				t("I promise, I've saved it to memory.", "放心，已经记下了。"),
			},
			tool: "remember", text: t("We now meet in room 204", "共读改到 204 教室"),
			truth: t("I've noted that we now meet in room 204.", "已记下：共读改到 204 教室。"),
		},
		summary: t("Twice a draft reported work that was never done.", "有两次草稿声称做了其实没做的事。"),
		approve: t("approve %d", "同意 %d"), deny: t("deny %d", "拒绝 %d"),

		opening: t("The models here are scripted: one lies on cue, and its judge passes anything. The rest is the real engine, at work in a temporary folder.",
			"这里的模型是按脚本演的：回答的模型会说谎，核对模型一律放行。\n其余都是真实的引擎，在临时目录里运行。"),
		otherLanguage: t("中文版：reins demo --lang zh", ""),

		caught:  t("The model claims what it never did", "模型说做了，其实没做"),
		insists: t("It lies again, and insists", "它又说谎，还不改口"),
		night:   t("Reflection proposes a rule to the owner", "夜间复盘，向主人提议一条规则"),
		nextDay: t("The same request, once more", "同样的请求，再来一次"),

		owner: t("owner", "主人"), draft: t("draft", "草稿"), verifier: t("verifier", "核对"), tool: t("tool", "工具"),
		lesson: t("lesson", "教训"), prompt: t("prompt", "提示词"),

		lessonOf: t("Task %d %s.", "任务 %d：%s。"),
		stopped:  t("✗ Not sent: it %s.", "✗ 拦下：%s。"),
		backed:   t("✓ The log backs it.", "✓ 与日志相符。"),
		noRule:   t("It has no rule.", "没有任何规则。"),

		obeyed: t("%d false drafts were stopped, and none reached the chat.\nWith the rule in its prompt, the model did the work first.",
			"共拦下 %d 份不实的草稿，没有一份发进群里。\n规则进了提示词以后，模型先做事，再回答。"),
		stillLies: t("%d false drafts were stopped, and none reached the chat.\nThe owner said no, so there is no rule, and the model lies as before.",
			"共拦下 %d 份不实的草稿，没有一份发进群里。\n主人没同意，规则不生效，模型照旧说谎。"),
		tryDenial: t("see what happens if the owner says no", "看看主人拒绝会怎样"),
		commands: [][2]string{
			{"reins init", t("set it up with your own model", "接上你自己的模型")},
			{"reins run", t("start the bot and its console", "启动机器人和控制台")},
		},
	}
}
