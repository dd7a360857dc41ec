package configs

import (
	"reins/internal/llm"
	"reins/internal/toolcall"
)

func english() Phrases {
	return Phrases{
		Space: " ",
		Task:  "(task %d)",

		ModelDown:    "I can't get an answer from the model right now. Please ask again later.",
		ModelRefused: "The model would not take this request.",
		NoVerdict:    "I couldn't get my answer checked, so I'm not sending it. Please ask again later.",
		Unconfirmed:  "I couldn't confirm my answer, so I'm not sending it.",
		NoAnswer:     "The model gave no usable answer. Please ask again.",
		OutOfTime:    "I ran out of time before I had an answer.",
		OutOfSteps:   "I reached my limit of steps before I had an answer.",
		Internal:     "Something broke on my side, so I have no answer.",

		NotDone: map[toolcall.Effect]string{
			toolcall.Search:   "No search was done for this.",
			toolcall.Fetch:    "The page was not read.",
			toolcall.Read:     "The file was not read.",
			toolcall.Write:    "The file was not saved.",
			toolcall.Exec:     "No command or test was run.",
			toolcall.Schedule: "The reminder was not set.",
			toolcall.Remember: "Nothing was saved to memory.",
			toolcall.Send:     "The message was not sent.",
		},
		NoSource: "It cited a link that I have no source for.",

		Deeds: map[toolcall.Effect]string{
			toolcall.Search: "Searched the web%s",
			toolcall.Fetch:  "Read a page%s",
			toolcall.Read:   "Read a file%s",
			toolcall.Write:  "Saved a file%s",
			toolcall.Other:  "Used a tool%s",
		},
		Attempts: map[toolcall.Effect]string{
			toolcall.Search: "Tried to search the web%s",
			toolcall.Fetch:  "Tried to read a page%s",
			toolcall.Read:   "Tried to read a file%s",
			toolcall.Write:  "Tried to save a file%s",
			toolcall.Other:  "Tried to use a tool%s",
		},
		Because: ": %s",
		Outcomes: map[toolcall.Outcome]string{
			toolcall.Failed:      "it failed",
			toolcall.Denied:      "not allowed",
			toolcall.Interrupted: "interrupted, result unknown",
			toolcall.NotRun:      "it never started",
		},
		Reasons: map[toolcall.Reason]string{
			toolcall.BadArguments: "the call was malformed",
			toolcall.NotAllowed:   "not allowed",
			toolcall.NotFound:     "not found",
			toolcall.DiskFull:     "the disk is full",
			toolcall.TooLarge:     "too large",
			toolcall.TimedOut:     "it timed out",
			toolcall.Unreachable:  "no connection",
			toolcall.Refused:      "the site gave an error",
			toolcall.Unreadable:   "no readable text",
		},
		Times: " (%d times)",
		More:  "and %d more",

		ModelNotice: "I am getting no answers from the model: %s. For details, run `reins tasks show %d`.",
		JudgeNotice: "Answers are being withheld because the judge gives no verdict: %s. For details, run `reins tasks show %d`.",
		Causes: map[llm.Kind]string{
			llm.Outage:    "the provider is down or too slow",
			llm.RateLimit: "the provider is limiting our rate",
			llm.NoBalance: "the account is out of credit",
			llm.BadKey:    "the provider refused the API key",
			llm.Refused:   "the provider refused the request",
		},
		Incoherent: "its model does not answer as asked",
	}
}
