package search

import (
	"strings"
	"sync"

	"reins/internal/lazy"
)

// Words that shape a question and do not say what it is about. They are
// indexed all the same, so a query that has no others still finds them.
const (
	emptyEnglish = `a about after all also am an and any are as at be been before being both but by can could d did do does doing
		done during each for from had has have having he her hers him his how i if in into is it its just kind kinds likely ll m many me
		mention mentioned might much my of on or our re s said say she should so some such t than that the their them then there these they this
		those to type types us ve was we were what when where which while who whom whose why will with would you your`
	emptyChinese = `的 了 吗 呢 吧 啊 呀 是 谁 哪 啥 什 么 怎 什么 怎么 么样 哪里 哪儿 哪个 哪些 哪一 多少 如何 为何 为什 请问 是谁 是什 是哪 在哪 是多 有哪 有什 有多`
)

// Forms that a stemmer cannot relate, each after its base.
const irregular = `become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught child:children
	choose:chose,chosen come:came draw:drew,drawn drink:drank,drunk drive:drove,driven eat:ate,eaten fall:fell,fallen feel:felt
	fight:fought find:found fly:flew,flown foot:feet forget:forgot,forgotten get:got,gotten give:gave,given go:went,gone,goes
	grow:grew,grown hear:heard hold:held keep:kept know:knew,known lead:led learn:learnt lose:lost make:made man:men mean:meant meet:met
	pay:paid ride:rode,ridden run:ran say:said see:saw,seen sell:sold send:sent shoot:shot sing:sang,sung sit:sat sleep:slept speak:spoke,spoken
	spend:spent stand:stood steal:stole,stolen swim:swam take:took,taken teach:taught tell:told think:thought throw:threw,thrown
	understand:understood wake:woke wear:wore,worn win:won woman:women write:wrote,written`

const timeWords = `yesterday today tonight tomorrow ago last next since recently week weeks weekend month months year years days
	monday tuesday wednesday thursday friday saturday sunday
	昨天 今天 明天 前天 后天 昨晚 今晚 上周 下周 上午 下午 晚上 早上 星期 周末 去年 今年 明年 年 月 日 号 点`

// Words that a question often uses and its answer seldom repeats.
const vagueWords = `activity advice around attend base become begin come consider currently describe discuss enjoy ever event experience
	favorite favourite feel first get give go happen involve item last like long look make name new often one other participate people
	person place plan recently regarding relate share something spend start take talk tell thing think time try two up use visit want way
	我 你 们 大 家 讨 论 聊 说 讲 都 过 些 有 在 群 里 我们 大家 讨论`

const (
	selfWords  = `i my me we our 我`
	otherWords = `you your 你`
)

type wordLists struct {
	empty, times, self, other map[string]bool
	bases                     map[string]string
}

var lexicon = sync.OnceValue(func() wordLists {
	lists := wordLists{
		empty: setOf(emptyEnglish + " " + emptyChinese), times: setOf(timeWords), self: setOf(selfWords),
		other: setOf(otherWords), bases: map[string]string{},
	}
	for entry := range strings.FieldsSeq(irregular) {
		base, forms, _ := strings.Cut(entry, ":")
		for form := range strings.SplitSeq(forms, ",") {
			lists.bases[form] = base
		}
	}
	return lists
})

var vagueTerms = sync.OnceValue(func() map[string]bool {
	terms := map[string]bool{}
	for text := range strings.FieldsSeq(vagueWords) {
		terms[token{text: text, kind: word}.term()] = true
	}
	return terms
})

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		set[w] = true
	}
	return set
}

var (
	asks     = lazy.Regexp(`\?|^\W*(what|when|where|which|who|whose|why|how|did|does|is|are|was|were|has|have)\b.* |什么|怎么|如何|多少|多久|[谁哪啥吗]`)
	asksWhen = lazy.Regexp(`^\W*when\b|\bhow long\b|\b(what|which) (time|day|date|month|year)\b|什么时[候间]|何时|多久|哪一?[天年]|几[点号月]`)
)
