package verify

// Short lists that one rule each consults by spelling. They are kept out of
// the lexicon because they must not change how a text is cut into tokens.
const (
	perfectWords     = "have|I've|I’ve|just" // before "set" or "read", they make it past
	nowWords         = "now"
	latestWords      = "latest|最新"
	shareWords       = "of|里|中"
	salutations      = "hi|dear|hello"
	pageWords        = "page|site|website|link|server|页面|网页|网站|链接"
	messageWords     = "message|消息"
	nounJoiners      = "和"
	favourWords      = "帮我|替我"
	recurringWords   = "every|each|每"
	cheerfulOpenings = "好了|yes,|yep|yup"
	cheerfulMarks    = "✅🎉👍"
	passingWords     = "pass|success|green|通过|成功"
	removalStems     = "cancel|delet|remov|取消"
	wantsFileWords   = "in a file|to a file|into a file|as a file|成文件|成文档|到文件|为文件"
	changeWords      = "to|到|至|为|→|->"                             // between the two ends of a change
	largerUnits      = "hour|hours|hr|minutes|min|feet|ft|lb|小时|分" // before a figure, as in "1 hour 15 minutes"
	verbsOfThings    = "sent|posted|forwarded"                     // in the passive, their subject is not the recipient

	// Around the name of a person or a group.
	addressingWords = "给|跟|向|到|和|、|让|通知|告诉|转告|告知|私信|私聊|一下|下|@"
	namePrefixes    = "老|小|阿"
	nameTitles      = "总|姐|哥|工|老师|经理|主任|医生|律师|师傅"
	groupWord       = "群"
	channelPattern  = `(?:^|\s)#([a-z][\w-]*)|[在到给](\p{Han}{2,6}?群)`
)
