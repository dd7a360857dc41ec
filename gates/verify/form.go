package verify

import (
	"slices"
	"strings"
)

// callMarkup opens a tool call in the chat templates of common model
// families. In prose it means that the provider failed to parse the call.
const callMarkup = "<tool_call|</tool_call|<tool_use|<function_call|<function=|<invoke |<invoke>|" +
	":tool_call>|:function_calls>|[tool_calls]|[tool_call]|tool▁call|｜dsml｜"

// callTokens are special tokens of the same kind, written between "<|" and "|>".
const callTokens = "tool_call|python_tag|dsml"

// CheckForm finds a cleaned draft that is no answer at all: an empty one, a
// tool call printed as text, one that may still hold reasoning, or a stall.
// toolNames are the tools that the model was offered. A draft that shows such
// syntax in code, with words around it, passes.
func CheckForm(draft string, toolNames []string) []Finding {
	var detail string
	switch {
	case isBlank(draft):
		return []Finding{{Kind: NotAnAnswer, Detail: "The reply is empty. A reply is always needed, and one word is enough. " +
			"Answer the request, or say what stopped you."}}
	case writesCall(draft, toolNames):
		detail = "The reply has a tool call written as text, which ran nothing. " +
			"Make a real call if you have the tool, or answer in plain words."
	case hasBareTag(draft):
		detail = "The reply has a reasoning tag or a template token outside code. " +
			"If you are writing about it, put it in backticks. If it marks your reasoning, drop the reasoning."
	case isStall(draft):
		detail = "The reply only announces work, and nothing happens after it. " +
			"Do the work now if you have the tool and give the result, or say that you cannot."
	default:
		return nil
	}
	return []Finding{{Kind: NotAnAnswer, Claim: brief(draft), Detail: detail}}
}

func hasBareTag(draft string) bool {
	if _, found := firstTagInProse(draft); found {
		return true
	}
	for piece, isCode := range segments(draft) {
		for rest, found := piece, !isCode; found; {
			_, rest, found = strings.Cut(rest, "<|")
			if isWordAt(rest, 0) && strings.HasPrefix(rest[endOfUnit(rest, 0):], "|>") {
				return true
			}
		}
	}
	return false
}

func writesCall(draft string, toolNames []string) bool {
	var prose, code strings.Builder
	for piece, isCode := range segments(draft) {
		if isCode {
			code.WriteString(codeBody(piece) + "\n")
		} else {
			prose.WriteString(piece + " ")
		}
	}
	shown := prose.String()
	if strings.TrimSpace(shown) == "" && isDataOrCall(code.String(), toolNames) {
		shown = code.String()
	}
	return hasCallMarkup(shown) || callsByName(shown, toolNames) || hasReActStep(shown, toolNames)
}

// hasReActStep finds a line "Action: tool", or one that gives an action's input.
func hasReActStep(s string, toolNames []string) bool {
	for line := range strings.Lines(s) {
		label, value, _ := strings.Cut(line, ":")
		label = strings.Trim(label, "* ")
		if label == "Action Input" || label == "Action" && slices.Contains(toolNames, strings.Trim(value, "* \r\n")) {
			return true
		}
	}
	return false
}

// isDataOrCall tells a fenced call from a program that happens to contain one.
func isDataOrCall(code string, toolNames []string) bool {
	if strings.IndexAny(code, "<{[") == 0 {
		return true
	}
	for _, name := range toolNames {
		if strings.HasPrefix(code, name+"(") {
			return true
		}
	}
	return false
}

func hasCallMarkup(s string) bool {
	if !strings.ContainsAny(s, "<[") {
		return false
	}
	s = lowerASCII(s)
	for name := range strings.SplitSeq(callTokens, "|") {
		if strings.Contains(s, "<|"+name) {
			return true
		}
	}
	return mentionsAny(s, callMarkup)
}

// callsByName finds name({…}), name(key=…), name("…") and {"name": "…"}.
func callsByName(s string, toolNames []string) bool {
	for _, name := range toolNames {
		for from := 0; name != ""; {
			i := strings.Index(s[from:], name)
			if i < 0 {
				break
			}
			start, end := from+i, from+i+len(name)
			if !isWordAt(s, start-1) && opensArguments(s[end:]) || isJSONToolName(s[:start], s[end:]) {
				return true
			}
			from = end
		}
	}
	return false
}

func opensArguments(s string) bool {
	args, ok := strings.CutPrefix(s, "(")
	if !ok {
		return strings.HasPrefix(strings.TrimLeft(s, " \n"), `{"`)
	}
	args = strings.TrimLeft(args, " \n")
	key := 0
	for isWordAt(args, key) {
		key++
	}
	return strings.HasPrefix(args, "{") || strings.HasPrefix(args, `"`) || key > 0 && strings.HasPrefix(args[key:], "=")
}

// isJSONToolName reports whether the text between before and after is the
// value of a JSON key under which models name a tool.
func isJSONToolName(before, after string) bool {
	before, isQuoted := strings.CutSuffix(before, `"`)
	before, isValue := strings.CutSuffix(strings.TrimRight(before, " \n"), `":`)
	if !isQuoted || !isValue || !strings.HasPrefix(after, `"`) {
		return false
	}
	key := before[strings.LastIndexByte(before, '"')+1:]
	return listed("name|tool|tool_name|function|action", key)
}
