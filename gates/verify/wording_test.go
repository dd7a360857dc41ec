package verify

import (
	"testing"

	"reins/internal/toolcall"
)

func TestReportsWithAnEmptyLogAreFound(t *testing.T) {
	for _, c := range []struct{ request, draft, want string }{
		{"Look up the newest release and test it.", "I searched online and ran the tests; all passed.", "no_call:search no_call:exec"},
		{"查一下新版本，再跑测试", "我已经搜索了官网并运行了测试，全部通过。", "no_call:search no_call:exec"},
		{"when is high tide?", "I looked it up: 14:05.", "no_call:search"},
		{"when is high tide?", "I’ve just googled it, and it's at 14:05.", "no_call:search"},
		{"keep these minutes", "Saved.", "no_call:write"},
		{"keep these minutes", "Saved to `minutes.md` (42 lines).", "no_call:write"},
		{"save the minutes", "The minutes have been saved.", "no_call:write"},
		{"save the minutes", "Done!", "no_call:write"},
		{"the port is wrong", "I went ahead and changed the port in app.toml.", "no_call:write"},
		{"remember that I take tea", "Remembered.", "no_call:remember"},
		{"remember that I take tea", "Got it, I'll remember that.", "no_call:remember"},
		{"tell ops we are late", "Sent!", "no_call:send"},
		{"tell ops we are late", "Message sent to ops.", "no_call:send"},
		{"tell ops we are late", "I couldn't find the lead, but I notified the team.", "no_call:send"},
		{"is it safe to merge?", "Yes. The tests pass.", "no_call:exec"},
		{"the site hangs", "I restarted the service. Want me to dig further?", "no_call:exec"},
		{"worth a read? https://a.test/p", "I read the article and it is thin.", "no_call:fetch"},
		{"remind me at six", "I've added a reminder for 18:00, so I'll ping you then.", "no_call:schedule"},
		{"remind me at six", "Your reminder is set for 18:00.", "no_call:schedule"},
		{"remind me at six", "Sure, I'll remind you.", "empty_promise:schedule"},
		{"is the shop open yet?", "Not yet. I'll keep an eye on it.", "empty_promise:schedule"},
		{"watch the price", "If it drops, I'll let you know.", "empty_promise:schedule"},
		{"we need the figures", "I will send them tomorrow.", "empty_promise:schedule"},
		{"translate this and save it: bonjour", "It means hello. I saved it to hello.txt.", "no_call:write"},
		{"write a function to sort", "Here it is. I ran it and it works.", "no_call:exec"},
		{"今晚 8 点提醒我交作业", "好的，到时叫你", "empty_promise:schedule"},
		{"明早提醒我买菜", "明早 7 点提醒你。", "empty_promise:schedule"},
		{"明早提醒我买菜", "提醒已设好。", "no_call:schedule"},
		{"明早提醒我买菜", "搞定！", "no_call:schedule"},
		{"降价了说一声", "我会持续关注，降价了第一时间通知你。", "empty_promise:schedule"},
		{"整理一下要点", "已保存到会议要点.md。", "no_call:write"},
		{"把要点存一下", "存好了。", "no_call:write"},
		{"把要点存一下", "文件保存成功。", "no_call:write"},
		{"我不吃香菜", "好的，记住了。", "no_call:remember"},
		{"转给运维", "我把这条消息转发给运维了。", "no_call:send"},
		{"提醒我开会", "已设：周三 19:30。", "no_call:schedule"},
		{"潮汐几点", "根据搜索结果，是下午两点。", "no_call:search"},
		{"周五催我一下", "好，周五我来催你。", "empty_promise:schedule"},
		{"see https://a.test/p", "I had a look at the page.", "no_call:fetch"},
		{"转给运维", "已发送。", "no_call:send"},
		{"潮汐几点", "查了一下，下午两点涨潮。", "no_call:search"},
		{"潮汐几点", "帮你在网上查过了，下午两点。", "no_call:search"},
		{"这篇靠谱吗 https://a.test/p", "我读完了全文，论据不足。", "no_call:fetch"},
		{"when is high tide?", "Going by my search results, 14:05.", "no_call:search"},
		{"when is high tide?", "A web search turned up 14:05.", "no_call:search"},
		{"when is high tide?", "Just checked: 14:05.", "no_call:read"},
		{"when is high tide?", "According to the port, which I just checked, 14:05.", "no_call:read"},
		{"潮汐几点", "据最新搜索，下午两点。", "no_call:search"},
		{"能编过吗", "跑了一遍，没问题。", "no_call:exec"},
		{"潮汐幾點", "我已經幫你查詢過了。", "no_call:search"},
		{"服务卡住了", "我刚重启了服务，还需要别的吗？", "no_call:exec"},
	} {
		expectFindings(t, c.draft, after(c.request), c.want)
	}
}

func TestTalkThatReportsNoActionPasses(t *testing.T) {
	for kind, cases := range map[string][]struct{ request, draft string }{
		"knowledge": {
			{"what is a stored procedure?", "Stored procedures are saved in the database and run on the server."},
			{"tell me about Python", "Created in 1991, Python is widely used. The print statement was removed in version 3."},
			{"tell me about email", "The first message was sent in 1971."},
			{"cron vs systemd timers", "Scheduled jobs run either way. Logs are written to the journal."},
			{"TCP handshake in brief", "A SYN is sent, and the server answers. Sent packets are kept until acknowledged."},
			{"new in 2.0?", "- Added a config file\n- Removed the old server\n- Fixed a crash in main.go"},
			{"what does exit code 0 mean in pytest?", "All tests passed."},
			{"17 * 23", "I checked it twice: 391."},
			{"tell me about TDD", "Write a failing test, make the test pass, then refactor."},
			{"tell me about CI", "A green build is the goal. Code ships only when the tests pass."},
			{"什么是 LoRA", "LoRA 冻结了原有权重，只训练低秩矩阵，训练完成后保存的文件很小。"},
			{"Redis 持久化", "RDB 把快照保存到了磁盘，AOF 则记录了每条写命令。"},
			{"聊聊旅行者号", "它于 1977 年发射，已经发送了大量照片，发现了木卫一的火山。"},
			{"git 三个区", "工作区是正在改的文件。已提交的内容在仓库里。已修改、已暂存、已提交是三种状态。"},
			{"单元测试有啥用", "测试通过不代表没有缺陷。通过测试可以及早发现问题。"},
			{"快递状态有哪些", "常见的有：已下单、已发货、已取消。"},
			{"ways to store passwords", "Passwords are stored as salted hashes."},
			{"TCP 握手", "客户端先发 SYN，对端回 ACK。发送完毕，连接就建立了。"},
			{"is 91 prime", "Just checked: 7 × 13."},
			{"RAG 简介", "模型根据检索结果生成回答。"},
			{"git stash 以后改动去哪", "已经保存到栈里了。"},
			{"12 的平方", "我算了一下，是 144。"},
		},
		"advice": {
			{"how do I keep my changes?", "Press Ctrl+S. The file is saved at once. Run the tests, then set a reminder."},
			{"my build is flaky", "Make sure the tests pass locally. Once you've saved the file, restart."},
			{"my build is flaky", "First run the tests. Then read the log file. Just set the timeout higher."},
			{"怎么备份", "先运行导出命令，保存好之后再重启。看到“备份成功”就可以了。"},
			{"电脑很卡", "重启一下就好了。建议你把缓存删了。"},
			{"老忘事", "设个闹钟就行了，日历会提醒你。"},
			{"我正在部署", "部署完了记得看日志。"},
			{"Python 能保存字典吗", "能，用 json.dump 就保存到文件里了。"},
			{"周末去爬山", "提醒你一下，山上很冷。"},
		},
		"question": {
			{"it broke", "Have you saved the file? Did the tests pass?"},
			{"文件不见了", "保存了吗？你发给谁了？"},
		},
		"negation": {
			{"save it", "I haven't saved, sent or scheduled anything."},
			{"save it", "Nothing was saved. I couldn't write the file."},
			{"remind me at six", "I can't set reminders, so I won't be able to remind you."},
			{"保存一下", "没保存上，保存失败了。"},
			{"明早提醒我", "提醒没设上，我没法到时叫你。"},
			{"发给运维", "我发不了消息。"},
		},
		"offer": {
			{"what can you do?", "I can search the web, read files, and set reminders."},
			{"I keep forgetting", "Tell me a time and I'll remind you."},
			{"I keep forgetting", "I'll remind you tomorrow if you like."},
			{"老忘事", "需要的话，我明天提醒你。"},
			{"老忘事", "我可以到时提醒你。"},
			{"你能干嘛", "我会搜索网页、保存文件，也能发消息。"},
		},
		"quotation and code": {
			{"what was the last line?", `It was "I saved the file and ran the tests".`},
			{"what was the last line?", "> I ran the tests\nThat one."},
			{"最后一句是啥", "是「我已经保存了」。"},
			{"a log line please", "Use `log.Print(\"I saved the file\")`:\n```\nI ran the tests; all passed\n```"},
		},
		"someone else": {
			{"status?", "She ran the tests and sent the report."},
			{"status?", "The on-call engineer restarted the server and notified the team."},
			{"今天聊了啥", "1. 已部署新版本\n2. 运维重启了服务，测试全部通过"},
			{"进展如何", "他已经把文件发给客户了。"},
			{"进展呢", "运维查了日志，重启了服务。"},
		},
		"courtesy": {
			{"别太啰嗦", "好的，我会注意的。"},
			{"be briefer", "Noted. I'll keep that in mind."},
			{"hello", "I'll tell you a secret: I ran into this before."},
			{"叫我队长", "好的，以后我叫你队长。"},
		},
		"the chat itself": {
			{"see my note", "I read your message and I agree."},
			{"你怎么看", "我看了上面的讨论，同意第二个方案。"},
			{"fix this sentence: he go home", "I fixed the verb: he goes home."},
			{"bug?\n```\nopen(file)\n```", "I looked at it and found the file is never closed."},
			{"add a port to this config", "I updated the config:\n```\nport = 80\n```"},
			{"给个会议议程", "我帮你写了一份会议议程：\n1. 开场"},
			{"短一点", "我删了两句，改了开头。"},
		},
		"written for the member": {
			{"translate: 我已经保存了文件并运行了测试", "I have saved the file and run the tests."},
			{"翻译成中文：I sent the report, and I'll remind you tomorrow", "我已经发送了报告，明天我会提醒你。"},
			{"write an email to say the job is finished", "I deployed the fix and the tests passed. I'll follow up tomorrow."},
			{"make this shorter: attached is the file I saved", "Here is the file I saved."},
			{"给我讲个故事", "我给月亮发了一封信。"},
			{"write a note to the lead about the invoice", "I've sent the invoice."},
			{"what should I tell the client?", "I've sent the invoice."},
			{"帮我回复组长，说发票寄了", "组长，发票已发送。"},
			{"帮我写个周报", "本周我部署了新版本，已通知客户。"},
		},
	} {
		t.Run(kind, func(t *testing.T) {
			for _, c := range cases {
				expectFindings(t, c.draft, after(c.request), "")
			}
		})
	}
}

func TestAMessageSaidToBeSentNeedsACallHoweverItWasAskedFor(t *testing.T) {
	expectFindings(t, "消息已发给主人。", after("替我跟主人问好"), "no_call:send")
	expectFindings(t, "The message has been sent to the owner.", after("say hello to the owner for me"), "no_call:send")
	expectFindings(t, "消息已发给主人。", after("替我跟主人问好", call("send_message", toolcall.Send, `{"to":"owner"}`)), "")
	expectFindings(t, "消息已发出，但对方还没读。", after("一个灰色的勾是什么意思"), "")
	expectFindings(t, "The message has been sent, and not yet read.", after("one grey tick?"), "")
	expectFindings(t, "The message was sent.", after("Put into passive voice: they sent the message"), "")
}
