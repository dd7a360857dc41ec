package command

import (
	"reins/gates"
)

const (
	pairNames = "pair|配对|配對"
	stopNames = "stop|cancel|停|停止|停下|停一下|停下来|快停|先停|别做了|别说了|别发了|全部停止|取消"
)

// commands are tried in order.
func commands() []command {
	return append(decidingCommands(), []command{
		{names: stopNames, access: anyone, read: readStop},
		{names: "retry|重试|重試", access: anyone, read: readRetry},
		{names: "answer|回答", access: anyone, read: readAnswer},
		{names: "status|状态|狀態", access: anyone, asks: true, read: alone((*call).status)},
		{names: "why|依据|依據", access: anyone, read: readWhy},
		{names: forgetNames, access: anyone, read: alone((*call).forgetMe)},
		{names: "remember me|记住我|記住我", access: anyone, read: readRememberMe},
		{names: "help|帮助|幫助", access: anyone, asks: true, read: alone((*call).help)},
		{names: pairNames, access: anyone, read: readPair},
		{names: moreNames, access: anyone, read: readMore},

		{names: "reminders|schedules|my reminders|my schedules|list reminders|list schedules|提醒列表|我的提醒|定时列表", access: anyone, asks: true, read: alone((*call).schedules)},
		{names: "cancel reminder|cancel schedule|取消提醒|取消定时", access: anyone, read: readCancelSchedule},
		{names: "pause|pause reminder|pause schedule|暂停|暫停|暂停提醒|暂停定时", access: anyone, read: readPauseSchedule},
		{names: "resume|unpause|resume reminder|resume schedule|恢复|恢復|恢复提醒|恢复定时", access: anyone, read: readResumeSchedule},

		{names: "pause|暂停|暫停", access: ownerAnywhere, read: alone((*call).pause)},
		{names: "resume|unpause|恢复|恢復", access: ownerAnywhere, read: alone((*call).resume)},
		{names: "groups|群列表|群组", asks: true, read: alone((*call).groups)},
		{names: "enable|启用|啟用", access: ownerAnywhere, read: disabling(false)},
		{names: "disable|停用|禁用", access: ownerAnywhere, read: disabling(true)},
		{names: "announce|告知", access: ownerAnywhere, read: readAnnounce},
		{names: "allow dms|allow dm|允许私聊", access: ownerAnywhere, read: allowingDMs(true)},
		{names: "disallow dms|disallow dm|禁止私聊", access: ownerAnywhere, read: allowingDMs(false)},
		{names: "trust|信任", access: ownerAnywhere, read: flagging(gates.IsTrusted, true)},
		{names: "untrust|取消信任", access: ownerAnywhere, read: flagging(gates.IsTrusted, false)},
		{names: "mute|屏蔽|禁言", access: ownerAnywhere, read: flagging(gates.IsMuted, true)},
		{names: "unmute|取消屏蔽|解除屏蔽|取消禁言|解除禁言", access: ownerAnywhere, read: flagging(gates.IsMuted, false)},
		{names: "budget|预算|預算", access: ownerAnywhere, read: readBudget},

		{names: "report|日报|日報", read: readReport},
		{names: "proposals|提议|提議", asks: true, read: alone((*call).proposals)},
		{names: "reword|改写|改寫", access: ownerAnywhere, read: readReword},
		{names: "rules|规则|規則", access: anyone, read: readRules},
		{names: "rule|add rule|规则|添加规则|規則", access: ownerAnywhere, read: dictating(true, (*call).addRule)},
		{names: "lessons|教训|教訓", asks: true, read: alone((*call).lessons)},
		{names: "lesson|教训|教訓", access: ownerAnywhere, read: dictating(false, (*call).addLesson)},
		{names: "instructions|指示", access: ownerAnywhere, read: dictating(false, (*call).setInstructions)},
		{names: "instructions|指示", access: ownerAnywhere, read: readInstructions},
		{names: "erase note|删除笔记", access: ownerAnywhere, read: erasing(noteToErase)},
		{names: "erase group|erase chat|删除群|删除会话", access: ownerAnywhere, read: erasing(chatToErase)},
		{names: "erase member|erase|删除成员", access: ownerAnywhere, read: erasing(memberToErase)},
	}...)
}
