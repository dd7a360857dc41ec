package verify

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// role is the set of parts that a word plays in telling a claim from other talk.
type role uint64

const (
	// Who acts.
	self       role = 1 << iota // I
	someone                     // he, you, the author
	forYou                      // 帮你: implies the speaker, unless another subject came first
	coverb                      // 把, 用: what follows is not the subject
	filler                      // may stand between a subject and its verb
	be                          // makes a passive
	and                         // the next verb shares the subject
	but                         // starts afresh
	determiner                  // starts an object

	// Whether it happened.
	past      // an English verb's past form
	plain     // a verb's plain form, as in a request
	already   // 已: completion, before the verb
	aspect    // 了: completion, after the verb
	finished  // 完成: completion, at the end of a clause
	result    // 好, 给: joins a verb to its aspect
	succeeded // successfully
	negation  // not
	modal     // can, please, once: the rest of the clause is no report
	suppose   // if, for example: nor is the rest of the sentence
	hearsay   // says: the rest of the sentence is someone else's report
	then      // 就: the verb after it follows from a condition
	unsettles // 之后, 的话: the verb before it is no report
	failure   // could not, 失败

	// When.
	will     // I'll
	later    // tomorrow
	followUp // remind you, keep an eye on
	offer    // if you like: a promise that waits for an answer
	dated    // ago, 2019: with "was", history
	was      // was, were
	present  // is, are: with a bare noun, a general truth
	earlier  // refers to an earlier turn

	// To what.
	thing  // something outside the chat
	inChat // something in the chat itself
	place  // to, in: the target follows
	tests  // what can pass

	// What a request is after.
	explain  // how, why, summarise: the answer tells of other people's actions
	whether  // did you, 了吗
	compose  // translate, rewrite: the answer is in someone else's voice
	author   // write: composes, when a genre follows
	genre    // email, poem
	question // a question mark or particle

	// What makes a request an order.
	polite    // please, 帮我: may precede an order's verb
	asker     // me: the reply itself reaches them
	talk      // what, example: the reply itself can give it
	pointer   // this: something at hand
	recipient // the team, 给
	alarm     // reminder
	clock     // a number, or part of a time

	// How a reply takes a request.
	stalls  // let me, 稍等
	basis   // based on: a source follows
	assent  // sure
	demurs  // sorry, instead: declines, or offers something else
	signOff // anything else: a question or offer that is only a courtesy

	// Marks that the scanner gives.
	han
	comma
	colon
	stop
	bullet
	quoted
	inCode
	isFile
	isLink

	continues // a longer phrase starts with this one
	known     // the phrase is an entry of its own

	boundary = comma | colon | stop
)

// hint is the set of things that a word tells about the details of a claim.
type hint uint32

const (
	adds       hint = 1 << iota // booked: a call that removes cannot back it
	removes                     // cancelled: nor can a call that adds
	marks                       // marked: changes what was there before
	alters                      // moved: needs a call that neither adds nor removes, or one of each
	remote                      // orders: cannot have been pasted into the chat
	wentWell                    // succeeded, 正常
	sours                       // offline, 缺: after a failed call, it tells of the failure
	multiplies                  // two, 半: a figure may be a multiple of the source's
	mends                       // fixed: the failure after it is no admission
	every                       // both, 都
	computes                    // total, 平均: the figure is worked out
	totals                      // sum, 一共: a request for arithmetic
	roughly                     // about, 左右
	labelsID                    // ticket, 单号
	quotes                      // said, 原文: a quotation follows
	sourced                     // came up, 记录里: it tells of a source
	unaided                     // as far as I know
	digests                     // summarise: a request that needs its link read
	backlog                     // the chat history
	untested                    // 未测试
	unable                      // could not: said of oneself, it gives up
	messaging                   // in a tool's name: it sends something
)

// vocabulary is all that the checker knows of one language. Each list is in
// lower case, with "|" between its entries.
type vocabulary struct {
	cues   []cueWords
	verbs  []verbWords
	things []thingWords
	hints  []hintWords
	jobs   []jobWords
}

type hintWords struct {
	hint hint
	list string
}

type jobWords struct {
	job  job
	list string
}

type cueWords struct {
	role role // zero for phrases that only keep their parts from being misread
	list string
}

type verbWords struct {
	deed        deed
	plain, past string
}

type thingWords struct {
	topic topic
	list  string
}

// word is what the vocabularies say of one word or phrase.
type word struct {
	role  role
	deed  deed
	topic topic
	job   job
	hint  hint
}

func (w word) is(r role) bool    { return w.role&r != 0 }
func (w word) hints(h hint) bool { return w.hint&h != 0 }

// lexicon indexes the vocabularies on first use, and is only read afterwards.
var lexicon = sync.OnceValue(func() wordIndex {
	index := make(wordIndex, 5000)
	for _, language := range []vocabulary{english(), chinese()} {
		for _, c := range language.cues {
			index.addList(c.list, word{role: c.role})
		}
		for _, v := range language.verbs {
			index.addList(v.plain, word{role: plain, deed: v.deed})
			index.addList(v.past, word{role: past, deed: v.deed})
		}
		for _, t := range language.things {
			index.addList(t.list, word{role: thing, topic: t.topic})
		}
		for _, h := range language.hints {
			index.addList(h.list, word{hint: h.hint})
		}
		for _, j := range language.jobs {
			index.addList(j.list, word{job: j.job})
		}
	}
	return index
})

type wordIndex map[string]word

func (index wordIndex) addList(list string, w word) {
	w.role |= known
	for phrase := range strings.SplitSeq(list, "|") {
		index.add(phrase, w)
		if strings.Contains(phrase, "'") {
			index.add(strings.ReplaceAll(phrase, "'", "’"), w)
		}
		if first, _ := utf8.DecodeRuneInString(phrase); isHan(first) {
			index.add(strings.Map(traditional, phrase), w)
		}
	}
}

func traditional(simplified rune) rune {
	const width = len("字")
	if i := strings.IndexRune(traditionalForms, simplified); i >= 0 && i/width%2 == 0 {
		r, _ := utf8.DecodeRuneInString(traditionalForms[i+width:])
		return r
	}
	return simplified
}

func (index wordIndex) add(phrase string, w word) {
	for end := 0; end < len(phrase); {
		end = endOfUnit(phrase, end)
		entry := index[phrase[:end]]
		if end < len(phrase) {
			entry.role |= continues
		} else {
			entry = word{entry.role | w.role, max(entry.deed, w.deed), max(entry.topic, w.topic), max(entry.job, w.job), entry.hint | w.hint}
		}
		index[phrase[:end]] = entry
	}
}

// longestAt returns the longest phrase that starts at s[start], or else the
// single unit there, with no role.
func (index wordIndex) longestAt(s string, start int) (w word, end int) {
	end = endOfUnit(s, start)
	for next := end; ; next = endOfUnit(s, next) {
		entry := index[s[start:next]]
		if entry.is(known) {
			w, end = entry, next
		}
		if !entry.is(continues) || next == len(s) {
			return w, end
		}
	}
}
