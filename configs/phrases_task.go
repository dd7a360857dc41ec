package configs

import (
	"reins/internal/llm"
	"reins/internal/toolcall"
)

// TaskPhrases say how a task ended without an answer.
type TaskPhrases struct {
	Task string // its number

	ModelDown, ModelRefused, NoVerdict, Unconfirmed, NoAnswer, OutOfTime, OutOfSteps, OutOfRoom, Stuck, Internal string

	Withheld string // follows what was wrong with an answer
	// Advice that only an asker can take. HowToRetry takes the task's number.
	AskAgain, AskLater, HowToRetry string

	NightBroke string // takes the task's number

	// What a withheld draft claimed, and the log does not show.
	NotDone             map[toolcall.Effect]string
	Shortfalls          map[string]string // by kind of finding
	LeftOutOne, LeftOut string

	// For the owner. The notices take a cause and a task's number.
	ModelNotice, JudgeNotice string
	FailedOver               string // takes a model, a cause, and another model
	Causes                   map[llm.Kind]string
	Incoherent               string
}

func taskPhrases(t either) TaskPhrases {
	return TaskPhrases{
		Task: t("(task %d)", "（任务 %d）"),

		ModelDown:    t("I can't get an answer from the model right now.", "模型暂时没有响应。"),
		ModelRefused: t("The model would not take this request.", "模型没有接受这个请求。"),
		NoVerdict:    t("I couldn't get my answer checked, so I'm not sending it.", "回答没能完成核对，先不发了。"),
		Unconfirmed:  t("I couldn't confirm my answer, so I'm not sending it.", "回答没通过核对，就不发了。"),
		NoAnswer:     t("The model gave no usable answer.", "模型没有给出可用的回答。"),
		OutOfTime:    t("I ran out of time before I had an answer.", "超时了，还没得出回答。"),
		OutOfSteps:   t("I reached my limit of steps before I had an answer.", "步数用完了，还没得出回答。"),
		OutOfRoom:    t("This is more text than the model can take at once.", "内容太长，模型一次装不下。"),
		Stuck:        t("I got the same result three times, so I stopped.", "试了三次都是同样的结果，先停下了。"),
		Withheld:     t("I'm not sending my answer.", "回答就不发了。"),
		AskAgain:     t("Please ask again.", "请再问一次。"),
		AskLater:     t("Please ask again later.", "请稍后再问。"),
		HowToRetry:   t("To try again, tell me `retry %d`.", "想再试就对我说「重试 %d」。"),
		NightBroke:   t("The nightly reflection failed, so there is no report. `reins tasks show %d` has the cause.", "夜间复盘失败了，所以没有报告。原因见 `reins tasks show %d`。"),
		Internal:     t("Something broke on my side, so I have no answer.", "我这边出了故障，没能回答。"),

		NotDone: map[toolcall.Effect]string{
			toolcall.Search:   t("No search was done for this.", "这次没搜成。"),
			toolcall.Fetch:    t("The page was not read; you can paste its text.", "网页没读到，可以把正文贴给我。"),
			toolcall.Read:     t("The file was not read.", "文件没读到。"),
			toolcall.Write:    t("The file was not saved.", "文件没保存。"),
			toolcall.Exec:     t("No command or test was run.", "没有运行任何命令或测试。"),
			toolcall.Schedule: t("The reminder was not set.", "提醒没设上。"),
			toolcall.Remember: t("Nothing was saved to memory.", "没有记下来。"),
			toolcall.Send:     t("The message was not sent.", "消息没发出去。"),
		},
		Shortfalls: map[string]string{
			"unsourced_link":   t("I have no source for a link that I had cited.", "有链接找不到出处。"),
			"unsourced_detail": t("A figure or quotation was not in its source.", "有数字或引文在出处里找不到。"),
			"untested":         t("The change to the code is untested.", "代码改动没有经过测试。"),
			"broken_rule":      t("What I wrote broke a rule of this chat.", "写出的内容违反了本群的规则。"),
		},
		LeftOutOne: t("I left out %d statement that I couldn't confirm.", "没能核实的 %d 处已略去。"),
		LeftOut:    t("I left out %d statements that I couldn't confirm.", "没能核实的 %d 处已略去。"),

		ModelNotice: t("I am getting no answers from the model: %s. For details, run `reins tasks show %d`.",
			"模型没能回答：%s。详情请运行 `reins tasks show %d`。"),
		JudgeNotice: t("Answers are being withheld because the judge gives no verdict: %s. For details, run `reins tasks show %d`.",
			"核对模型给不出结论，回答都被扣下了：%s。详情请运行 `reins tasks show %d`。"),
		FailedOver: t("The model %s is failing: %s. %s answers in its place.", "模型 %s 出了问题：%s。现在由 %s 代答。"),
		Causes: map[llm.Kind]string{
			llm.Outage:    t("the provider is down or too slow", "服务不可用或太慢"),
			llm.RateLimit: t("the provider is limiting our rate", "被服务商限流"),
			llm.NoBalance: t("the account is out of credit", "账户余额不足"),
			llm.BadKey:    t("the provider refused the API key", "API key 被拒绝"),
			llm.NoModel:   t("the provider has no such model, or the address is wrong", "服务商没有这个模型，或者地址不对"),
			llm.Filtered:  t("the provider's content filter refused it", "被服务商的内容审核拒绝"),
			llm.Overflow:  t("the conversation is too long for it", "对话超出了它的长度上限"),
			llm.Refused:   t("the provider refused the request", "请求被服务商拒绝"),
		},
		Incoherent: t("its model does not answer as asked", "它没有按要求作答"),
	}
}
