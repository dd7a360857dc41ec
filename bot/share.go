package bot

import (
	"context"
	"errors"
	"fmt"
	"path"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
)

// Sharer is a Channel whose Send and Find take a Part with a File.
type Sharer interface {
	// MostParts is how many parts a text may have before it goes as a file.
	MostParts() int
}

// File goes out with a Part.
type File struct {
	Name    string
	Content []byte
}

// withFile puts first the part that carries a letter's file, if it has one. The
// parts of a long text stay behind it, for when the platform refuses the file.
func (c Courier) withFile(letter tasks.Letter, parts []string) ([]string, bool) {
	switch sharer, shares := c.Channel.(Sharer); {
	case shares && letter.File != "":
		return []string{""}, true
	case shares && !letter.Asks && len(parts) > sharer.MostParts():
		language, _ := chat.LanguageOf(letter.Text)
		return append([]string{configs.PhrasesIn(language).InFile}, parts...), true
	}
	return parts, false
}

func (c Courier) deliverFile(ctx context.Context, letter tasks.Letter, part Part, parts int, attempt func(context.Context, *tasks.Letter, Part) (bool, error)) tasks.Letter {
	var (
		landed bool
		err    error
	)
	if part.File, err = c.fileOf(ctx, letter); err == nil {
		landed, err = attempt(ctx, &letter, part)
	}
	_, refused := errors.AsType[*RefusedError](err)
	switch {
	case landed:
		letter.Status, letter.PartsSent, letter.UnsureSince = tasks.Sent, parts, store.Time{}
	case refused && parts > 1 && letter.UnsureSince.IsZero():
		letter.PartsSent = 1
	case err != nil:
		c.failed(&letter, err)
		return c.report(letter)
	}
	return letter
}

func (c Courier) fileOf(ctx context.Context, letter tasks.Letter) (*File, error) {
	if letter.File == "" {
		return &File{Name: fmt.Sprintf("answer-%d.md", letter.ID), Content: []byte(textOf(letter))}, nil
	}
	content, err := c.ReadFile(ctx, letter.Chat, letter.File)
	if err != nil && (ctx.Err() != nil || errors.Is(err, store.ErrUnavailable)) { // the file is not at fault
		return nil, err
	} else if err != nil {
		return nil, &RefusedError{err}
	}
	return &File{Name: path.Base(letter.File), Content: content}, nil
}
