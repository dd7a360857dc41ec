package verify

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"reins/gates/verify/quantity"
	"reins/internal/lazy"
	"reins/internal/toolcall"
)

// What tools commonly call their arguments and their actions, and how their results read.
const (
	pathKeys      = "path|file|file_path|filepath|filename"
	commandKeys   = "command|cmd|script"
	recipientKeys = "to|recipient|recipients|receiver|channel|user|contact"

	lookingNames    = "get|list|calculate|think|query|lookup|view|show|describe|recall|browse|translate|convert"
	vagueNames      = "web|file|details|info"
	reminderNames   = "schedule|remind|alarm"
	roleNames       = "owner|the owner|主人|me|self|all|everyone"
	testOutputWords = "test|pass|ok\t"
	shellNames      = "bash|shell|sh|exec|terminal|python|powershell"
	emptyResults    = toolcall.NoResults + "|no results found|no matches|no matches found|nothing found|0 results|none|null|无结果|没有结果|未找到"
	plainCommands   = "git|ls|cat|grep|rg|echo|pwd|head|tail|find|wc|df|du|ps|which|diff|cd"
	gitChanges      = "git push|git pull|git commit|git merge|git rebase|git clone|git tag"

	// endBytes is how much of a result's end is searched for a summary.
	endBytes = 2000
)

var (
	exitStatus  = lazy.Regexp(`(?i)(?:exit[ _]?(?:status|code)|exited with(?: code| status)?|returncode)"?[:= ]+(-?\d+)[^\n]*\s*$`)
	failedTests = lazy.Regexp(`(?m)\b[1-9]\d* (?:failed|failing)\b|^FAIL(?:ED)?\b|Failures: [1-9]`)
)

// loggedCall is a record with what has been worked out about it. Its Effect is
// filled in from its name if it had none, and a non-zero exit is a failure.
type loggedCall struct {
	toolcall.Record
	source Source
	could  effects  // what it may have done
	name   []string // the words of the tool's name
	does   hint     // whether it adds, removes or alters

	arguments              func() map[string]any
	lowerArgs, lowerOutput func() string
	links                  func() linkSet
	times                  func() quantity.Times
}

func logged(records []toolcall.Record, from Origin) []*loggedCall {
	calls := make([]*loggedCall, len(records))
	for i, r := range records {
		call := &loggedCall{Record: r, source: Source{from, r.ID, r.Tool}, name: wordsOfName(r.Tool)}
		call.arguments = sync.OnceValue(func() (args map[string]any) {
			_ = json.Unmarshal([]byte(r.Args), &args) // malformed ones give nothing
			return args
		})
		call.lowerArgs = sync.OnceValue(func() string { return fold(call.argumentText()) })
		call.lowerOutput = sync.OnceValue(func() string { return fold(r.Output) })
		call.times = sync.OnceValue(func() quantity.Times { return quantity.Stored(call.lowerArgs() + "\n" + call.lowerOutput()) })
		call.links = sync.OnceValue(func() linkSet {
			seen := newLinkSet()
			seen.addText(call.argumentText(), call.source)
			seen.addText(r.Output, call.source)
			return seen
		})
		call.inferEffects()
		if call.Effect == toolcall.Exec && call.succeeded() && call.exitedBadly() {
			call.Outcome = toolcall.Failed
		}
		if call.Outcome == toolcall.Failed && call.matchedNothing() {
			call.Outcome = toolcall.OK
		}
		calls[i] = call
	}
	return calls
}

// wordsOfName splits send_mail, mail.send and SendMail alike.
func wordsOfName(tool string) []string {
	var spaced strings.Builder
	for i, r := range tool {
		if i > 0 && unicode.IsUpper(r) && unicode.IsLower(rune(tool[i-1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

func (call *loggedCall) inferEffects() {
	named := call.readName()
	switch {
	case setOf(call.Effect) != 0:
		call.could = setOf(call.Effect)
		if !call.Effect.OnlyLooks() && !call.writesFile() {
			call.could |= named.backedBy & (schedules | sends | remembers)
		}
	case named.effect == "":
		call.Effect, call.could = toolcall.Other, looks|changes // it may have done anything
	default:
		call.Effect, call.could = named.effect, named.backedBy
	}
	if call.Effect == toolcall.Exec && mentionsAny(call.Args, "curl |mail|gh ") {
		call.could |= sends
	}
	if call.Effect == toolcall.Exec && mentionsAny(call.Args, "crontab|systemd-run") {
		call.could |= schedules
	}
}

// readName works out what a tool does from the verb and the nouns in its name.
func (call *loggedCall) readName() action {
	var verb word
	var about topic
	var hints hint
	for _, name := range call.name {
		w := lexicon()[name]
		about, hints = max(about, w.topic), hints|w.hint
		switch {
		case verb.deed != noDeed && !verb.is(thing): // in email_search, the first is a noun
		case listed(lookingNames, name):
			verb = word{deed: didRead}
		case listed(shellNames, name):
			verb = word{deed: didRun}
		case w.is(plain):
			verb = w
		case w.hints(adds | removes):
			verb = word{deed: didEdit, hint: w.hint}
		}
	}
	call.does = verb.hint & (adds | removes | alters)
	effect := verb.deed.actionOn(about, 0).effect
	switch {
	case effect.OnlyLooks():
		return action{effect: effect, backedBy: looks}
	case effect == toolcall.Send, effect == "":
		return action{effect: effect, backedBy: setOf(effect)}
	case hints&messaging != 0 && call.does != removes:
		return action{effect: effect, backedBy: setOf(effect) | writes | sends}
	case effect == toolcall.Schedule && call.does == removes:
		return action{effect: toolcall.Write, backedBy: writes}
	}
	return action{effect: effect, backedBy: setOf(effect) | writes}
}

func (call *loggedCall) succeeded() bool { return call.Outcome == toolcall.OK }

func (call *loggedCall) outputEnd() string { return call.Output[max(0, len(call.Output)-endBytes):] }

func (call *loggedCall) exitedBadly() bool {
	end := call.Output[max(0, len(call.Output)-80):]
	if strings.HasSuffix(end, "exit status 0") || !mentionsAny(lowerASCII(end), "exit|returncode") {
		return false
	}
	status := exitStatus().FindStringSubmatch(end)
	return status != nil && status[1] != "0"
}

// matchedNothing knows that grep says so with status 1.
func (call *loggedCall) matchedNothing() bool {
	return len(call.Output) < 20 && strings.TrimSpace(call.Output) == "exit status 1" && mentionsAny(call.Args, "grep |rg ") && call.isPlainCommand()
}

// foundNothing reports whether a search or a query worked, and came back empty.
func (call *loggedCall) foundNothing() bool {
	if call.matchedNothing() {
		return true
	}
	if !call.succeeded() || !call.Effect.OnlyLooks() || len(call.Output) > 40 {
		return false
	}
	result := strings.Trim(lowerASCII(call.Output), " \n.。")
	return listed(emptyResults, result) || call.Effect == toolcall.Search && strings.HasSuffix(strings.TrimRight(result, " }"), "[]")
}

// gaveResult reports whether the call worked and has something to show.
func (call *loggedCall) gaveResult() bool { return call.succeeded() && !call.foundNothing() }

// isGarbled reports whether a call failed with arguments that name no target at all.
func (call *loggedCall) isGarbled() bool { return !call.succeeded() && call.arguments() == nil }

// argument returns the first of some arguments that the call has, as text.
func (call *loggedCall) argument(keys string) string {
	for key := range strings.SplitSeq(keys, "|") {
		if value := call.arguments()[key]; value != nil && value != "" {
			return fmt.Sprint(value)
		}
	}
	return ""
}

func (call *loggedCall) path() string     { return call.argument(pathKeys) }
func (call *loggedCall) writesFile() bool { return call.Effect == toolcall.Write && call.path() != "" }

func (call *loggedCall) changesCode() bool {
	return call.succeeded() && call.writesFile() && listed(codeExtensions, strings.TrimPrefix(path.Ext(call.path()), "."))
}

// argumentText returns the arguments in a form that can be searched.
func (call *loggedCall) argumentText() string {
	if !strings.Contains(call.Args, `\`) {
		return call.Args
	}
	return call.Args + "\n" + fmt.Sprint(call.arguments())
}

// names reports whether the tool's name or its command names a job.
func (call *loggedCall) names(j job) bool {
	return j != anyJob && (mentionsAny(call.lowerArgs(), j.stems()) || mentionsAny(strings.Join(call.name, " "), j.stems()))
}

// isPlainCommand reports whether each part of a command line is a program that does no more than it says.
func (call *loggedCall) isPlainCommand() bool {
	parts := strings.FieldsFunc(call.argument(commandKeys), func(r rune) bool { return strings.ContainsRune("&|;\n", r) })
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool {
		program, _, _ := strings.Cut(strings.TrimSpace(part), " ")
		return !listed(plainCommands, program)
	})
}

// onlyAsks reports whether a command's exit status may be its answer, as diff's is.
func (call *loggedCall) onlyAsks() bool {
	return call.isPlainCommand() && !mentionsAny(call.lowerArgs(), gitChanges)
}

// ending tells the worker why a call backs nothing.
func (call *loggedCall) ending() string {
	switch last := brief(call.Output[max(0, len(call.Output)-120):]); {
	case call.foundNothing():
		return fmt.Sprintf("The log shows that %s found nothing.", call.Tool)
	case call.succeeded():
		return fmt.Sprintf("The log shows that %s reported failures: %q.", call.Tool, last)
	case call.Reason == "" && last != "":
		return fmt.Sprintf("The log shows that %s ended as %s: %q.", call.Tool, call.Outcome, strings.ToValidUTF8(last, ""))
	}
	return fmt.Sprintf("The log shows that %s ended as %s.", call.Tool, strings.TrimSpace(string(call.Outcome)+" "+string(call.Reason)))
}
