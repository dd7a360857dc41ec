package configs

import (
	"reins/internal/llm"
	"reins/internal/toolcall"
)

func chinese() Phrases {
	return Phrases{
		Task: "（任务 %d）",

		ModelDown:    "模型暂时没有响应，请稍后再问。",
		ModelRefused: "模型没有接受这个请求。",
		NoVerdict:    "回答没能完成核对，先不发了，请稍后再问。",
		Unconfirmed:  "回答没通过核对，就不发了。",
		NoAnswer:     "模型没有给出可用的回答，请再问一次。",
		OutOfTime:    "超时了，还没得出回答。",
		OutOfSteps:   "步数用完了，还没得出回答。",
		Internal:     "我这边出了故障，没能回答。",

		NotDone: map[toolcall.Effect]string{
			toolcall.Search:   "这次没搜成。",
			toolcall.Fetch:    "网页没读到。",
			toolcall.Read:     "文件没读到。",
			toolcall.Write:    "文件没保存。",
			toolcall.Exec:     "没有运行任何命令或测试。",
			toolcall.Schedule: "提醒没设上。",
			toolcall.Remember: "没有记下来。",
			toolcall.Send:     "消息没发出去。",
		},
		NoSource: "其中有链接找不到出处。",

		Deeds: map[toolcall.Effect]string{
			toolcall.Search: "已搜索%s",
			toolcall.Fetch:  "已读网页%s",
			toolcall.Read:   "已读文件%s",
			toolcall.Write:  "已保存文件%s",
			toolcall.Other:  "已调用工具%s",
		},
		Attempts: map[toolcall.Effect]string{
			toolcall.Search: "尝试搜索%s",
			toolcall.Fetch:  "尝试读网页%s",
			toolcall.Read:   "尝试读文件%s",
			toolcall.Write:  "尝试保存文件%s",
			toolcall.Other:  "尝试调用工具%s",
		},
		Because: "：%s",
		Outcomes: map[toolcall.Outcome]string{
			toolcall.Failed:      "失败",
			toolcall.Denied:      "不允许",
			toolcall.Interrupted: "中断，结果未知",
			toolcall.NotRun:      "没有开始",
		},
		Reasons: map[toolcall.Reason]string{
			toolcall.BadArguments: "调用格式有误",
			toolcall.NotAllowed:   "不允许",
			toolcall.NotFound:     "找不到",
			toolcall.DiskFull:     "磁盘已满",
			toolcall.TooLarge:     "太大",
			toolcall.TimedOut:     "超时",
			toolcall.Unreachable:  "连不上",
			toolcall.Refused:      "对方返回错误",
			toolcall.Unreadable:   "没有可读的文字",
		},
		Times: "（%d 次）",
		More:  "另有 %d 项",

		ModelNotice: "模型没能回答：%s。详情请运行 `reins tasks show %d`。",
		JudgeNotice: "核对模型给不出结论，回答都被扣下了：%s。详情请运行 `reins tasks show %d`。",
		Causes: map[llm.Kind]string{
			llm.Outage:    "服务不可用或太慢",
			llm.RateLimit: "被服务商限流",
			llm.NoBalance: "账户余额不足",
			llm.BadKey:    "API key 被拒绝",
			llm.Refused:   "请求被服务商拒绝",
		},
		Incoherent: "它没有按要求作答",
	}
}
