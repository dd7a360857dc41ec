package configs

import _ "embed" // for the prompts

// WorkerPrompt is the worker's system prompt. It holds nothing that varies, so
// that providers' prefix caches hit.
//
//go:embed prompts/worker.txt
var WorkerPrompt string

// JudgePrompt is the judge's system prompt.
//
//go:embed prompts/judge.txt
var JudgePrompt string

// DigestPrompt is the system prompt for digesting a piece of a chat. It holds
// nothing of the request, so that one digest serves every asker.
//
//go:embed prompts/digest.txt
var DigestPrompt string

// ReflectionPrompt is for the nightly look at one chat.
//
//go:embed prompts/reflection.txt
var ReflectionPrompt string

// InstinctPrompt is for comparing the rules of different chats.
//
//go:embed prompts/instinct.txt
var InstinctPrompt string

// ReviewerPrompt is for the judge of a coding task's diff.
//
//go:embed prompts/reviewer.txt
var ReviewerPrompt string

// ExtractPrompt is for picking the key sentences of a piece of a long text. It
// holds nothing of the chat.
//
//go:embed prompts/extract.txt
var ExtractPrompt string
