package verify

import "strings"

// callMarkup opens a tool call in the chat templates of common model
// families. In prose it means that the provider failed to parse the call.
const callMarkup = "<tool_call|</tool_call|<tool_use|<function_call|<function=|<invoke |<invoke>|" +
	":tool_call>|:function_calls>|[tool_calls]|[tool_call]|tool▁call|｜dsml｜"

// callTokens are special tokens of the same kind, written between "<|" and "|>".
const callTokens = "tool_call|python_tag|dsml"

// CheckForm finds a draft that is no answer at all: an empty one, or a tool
// call printed as text. toolNames are the tools that the model was offered.
// A draft that shows such syntax in code, with words around it, passes.
func CheckForm(draft string, toolNames []string) []Finding {
	if strings.TrimSpace(draft) == "" {
		return []Finding{{Kind: NotAnAnswer, Detail: "The reply is empty. Answer the request, or say what stopped you."}}
	}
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
	if !hasCallMarkup(shown) && !callsByName(shown, toolNames) {
		return nil
	}
	return []Finding{{
		Kind:   NotAnAnswer,
		Claim:  brief(draft),
		Detail: "The reply has a tool call written as text, which ran nothing. Make a real tool call, or answer in plain words.",
	}}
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
