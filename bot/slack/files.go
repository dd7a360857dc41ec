package slack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"strings"

	"github.com/slack-go/slack"

	"reins/bot"
	"reins/internal/chat"
)

// MostParts implements bot.Sharer.
func (c *Channel) MostParts() int { return 4 }

func (c *Channel) itemOf(file *slack.File) chat.Item {
	item := chat.Item{Kind: chat.File, Title: cmp.Or(file.Name, file.Title), Size: int64(file.Size)}
	switch media, format, _ := strings.Cut(file.Mimetype, "/"); {
	case media == "image" && format != "svg+xml":
		item.Kind = chat.Image
	case media == "audio":
		item.Kind = chat.Voice
	case media == "video":
		item.Kind = chat.Video
	}
	if address := cmp.Or(file.URLPrivateDownload, file.URLPrivate); !file.IsExternal && c.holdsFiles(address) {
		item.Open = func(ctx context.Context) (io.ReadCloser, error) {
			content, sink := io.Pipe()
			go func() { sink.CloseWithError(c.files.GetFileContext(ctx, address, sink)) }() // ends when content is closed
			return content, nil
		}
	}
	return item
}

// holdsFiles reports whether an address may be sent the token.
func (c *Channel) holdsFiles(address string) bool {
	file, err := url.Parse(address)
	api, failed := url.Parse(c.settings.APIURL)
	if err != nil || failed != nil {
		return false
	}
	if strings.HasSuffix("."+api.Host, ".slack.com") || strings.HasSuffix("."+api.Host, ".slack-gov.com") {
		return file.Scheme == "https" && (file.Host == "files.slack.com" || file.Host == "files.slack-gov.com")
	}
	return file.Scheme == api.Scheme && file.Host == api.Host || file.Scheme == "https" && file.Host == "files.slack.com"
}

// upload takes three calls, of which only the last shows anything in the chat.
func (c *Channel) upload(ctx context.Context, part bot.Part, mention string) error {
	channel, id, err := c.stage(ctx, part)
	if err != nil {
		if err = classify(err); errors.As(err, new(*bot.NotSentError)) || errors.As(err, new(*bot.RefusedError)) {
			return err
		}
		return &bot.NotSentError{Err: err}
	}
	ctx, classify := traced(ctx)
	_, err = c.api.CompleteUploadExternalContext(ctx, slack.CompleteUploadExternalParameters{
		Files: []slack.FileSummary{{ID: id, Title: part.File.Name}}, Channel: channel, ThreadTimestamp: part.Thread,
		InitialComment: strings.TrimSpace(mention + part.Text),
	})
	return classify(err)
}

func (c *Channel) stage(ctx context.Context, part bot.Part) (channel, id string, err error) {
	if channel, err = c.conversation(ctx, part.Chat.Address()); err != nil {
		return "", "", err
	}
	place, err := c.api.GetUploadURLExternalContext(ctx, slack.GetUploadURLExternalParameters{FileName: part.File.Name, FileSize: len(part.File.Content)})
	if err != nil {
		return "", "", err
	}
	if !c.holdsFiles(place.UploadURL) {
		return "", "", &bot.RefusedError{Err: errors.New("the upload was not offered a place on Slack's file host")}
	}
	return channel, place.FileID, c.api.UploadToURL(ctx, slack.UploadToURLParameters{
		UploadURL: place.UploadURL, Filename: part.File.Name, Reader: bytes.NewReader(part.File.Content),
	})
}
