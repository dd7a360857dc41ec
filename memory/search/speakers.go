package search

import (
	"slices"
	"strings"
	"unicode/utf8"

	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
)

// longestName keeps a row within what PostgreSQL can index. One that failed would stop all indexing.
const longestName = 200

type speaker struct {
	id       chat.UserID
	name     string
	messages int
}

func countSpeakers(tx *store.Tx, entries []entry, each int) error {
	type key struct {
		chat   chat.ID
		sender chat.UserID
		name   string
	}
	counts := map[key]int{}
	for _, e := range entries {
		counts[key{e.chat, e.Sender, clip.First(e.SenderName, longestName)}] += each
	}
	for k, count := range counts {
		err := tx.Exec(`
			INSERT INTO search_speakers (chat, sender, name, messages) VALUES ($1, $2, $3, $4)
			ON CONFLICT (chat, sender, name) DO UPDATE SET messages = search_speakers.messages + $4`, k.chat, k.sender, k.name, count)
		if err == nil && count < 0 {
			err = tx.Exec(`DELETE FROM search_speakers WHERE chat = $1 AND sender = $2 AND name = $3 AND messages <= 0`, k.chat, k.sender, k.name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func speakersOf(tx *store.Tx, in chat.ID) ([]speaker, error) {
	return store.All(tx, func(s *speaker) []any { return []any{&s.id, &s.name, &s.messages} },
		`SELECT sender, name, messages FROM search_speakers WHERE chat = $1 ORDER BY sender, name`, in)
}

// Voice is an account that has spoken in a chat under a name.
type Voice struct {
	Chat   chat.ID
	Sender chat.UserID
	Name   string
}

// Voices lists those of a chat and a sender, even if the index is behind. An empty id stands for all.
func Voices(tx *store.Tx, in chat.ID, sender chat.UserID) ([]Voice, error) {
	return store.All(tx, func(v *Voice) []any { return []any{&v.Chat, &v.Sender, &v.Name} }, `
		SELECT * FROM (SELECT chat, sender, name FROM search_speakers UNION
			SELECT chat, sender, sender_name FROM messages WHERE id > (SELECT last FROM search_mark) AND role IN ('talk', 'request')) AS voices
		WHERE $1 IN ('', chat) AND $2 IN ('', sender) ORDER BY chat, sender, name`, in, sender)
}

// called finds whom a filter means: by id, else by whole name, else by a part of a name.
func called(speakers []speaker, person string) (ids []chat.UserID) {
	person = strings.TrimSpace(person)
	name := strings.TrimPrefix(fold(person), "@")
	for _, means := range []func(speaker) bool{
		func(s speaker) bool { return string(s.id) == person && s.name != person },
		func(s speaker) bool {
			return strings.TrimPrefix(fold(s.name), "@") == name || fold(string(s.id)) == name
		},
		func(s speaker) bool { return indexOfName(fold(s.name), name) >= 0 },
	} {
		for _, s := range speakers {
			if means(s) {
				ids = append(ids, s.id)
			}
		}
		if len(ids) > 0 {
			break
		}
	}
	return ids
}

// firstNamed finds the speaker whom a folded question names first, who is
// mostly its subject, and the names by which it speaks of any speaker.
func firstNamed(speakers []speaker, question string) (ids []chat.UserID, names []string) {
	first := len(question)
	for _, s := range speakers {
		whole := fold(s.name)
		given, _, _ := strings.Cut(whole, " ")
		for _, name := range []string{whole, given} {
			at := indexOfName(question, name)
			if at < 0 || utf8.RuneCountInString(name) < 2 || lexicon().empty[name] {
				continue
			}
			if names = append(names, name); at < first {
				first, ids = at, nil
			}
			if at == first && !slices.Contains(ids, s.id) {
				ids = append(ids, s.id)
			}
			break
		}
	}
	return ids, names
}

// indexOfName finds a name in folded text, but not inside a longer word.
func indexOfName(text, name string) int {
	first, _ := utf8.DecodeRuneInString(name)
	last, _ := utf8.DecodeLastRuneInString(name)
	for from := 0; name != ""; from++ {
		at := strings.Index(text[from:], name)
		if at < 0 {
			break
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(name):])
		if (kindOf(before) != word || kindOf(first) != word) && (kindOf(after) != word || kindOf(last) != word) {
			return from
		}
	}
	return -1
}

func termsOfSenders(ids []chat.UserID) []string {
	terms := make([]string, len(ids))
	for i, id := range ids {
		terms[i] = saidBy(id)
	}
	return terms
}
