package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"reins/configs"
	"reins/internal/chat"
)

// addLanguage adds --lang, which defaults to the locale's language.
func addLanguage(cmd *cobra.Command) func() (chat.Language, error) {
	typed := cmd.Flags().String("lang", "", "the language: en or zh (default: the locale's)")
	return func() (chat.Language, error) {
		if *typed != "" {
			return languageNamed(*typed)
		}
		return localLanguage(), nil
	}
}

func localLanguage() chat.Language {
	local, _ := languageNamed(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))) // any other gets English
	return cmp.Or(local, chat.English)
}

func localWords() configs.TerminalPhrases { return configs.PhrasesIn(localLanguage()).Terminal }

// languageNamed also takes a locale, such as zh-CN or en_US.UTF-8.
func languageNamed(typed string) (chat.Language, error) {
	name, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(typed)), "_", "-"), "-")
	switch name {
	case "en", "english":
		return chat.English, nil
	case "zh", "cn", "chinese", "中文":
		return chat.Chinese, nil
	}
	return "", fmt.Errorf("--lang is %q; use en or zh", typed)
}
