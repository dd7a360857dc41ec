package history

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"reins/internal/chat"
)

type slackProfile struct {
	DisplayName string `json:"display_name"`
	RealName    string `json:"real_name"`
}

type slackListed struct {
	ID, Name string
	Profile  slackProfile
}

type slackPost struct {
	Subtype, User, TS, Text string
	BotID                   string       `json:"bot_id"`
	ThreadTS                string       `json:"thread_ts"`
	Profile                 slackProfile `json:"user_profile"`
	Files                   []struct{ Name string }
	Attachments             []struct {
		Text    string
		IsShare bool `json:"is_share"`
	}
}

type slackExport struct {
	plain   func(string) string
	mention *regexp.Regexp
	names   map[string]string       // by user id
	chats   map[string]chat.Message // by folder, with only Chat and Direct
}

// Slack reads a workspace's export. Chats, keys and threads are those that
// live messages get. plain turns Slack's markup into what people saw.
func Slack(archive *zip.Reader, plain func(string) string) (Source, error) {
	x := slackExport{plain, regexp.MustCompile(`<@\w+>`), map[string]string{}, map[string]chat.Message{}}
	var days []*zip.File
	for _, file := range archive.File {
		base := path.Base(nameOf(file))
		if _, err := time.Parse("2006-01-02.json", base); err == nil {
			days = append(days, file)
		} else if err := x.readList(file); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	if len(x.chats) == 0 {
		return nil, errors.New("it is a zip but not a Slack export: no channels.json, groups.json or dms.json lists a chat")
	}
	slices.SortFunc(days, func(a, b *zip.File) int { return cmp.Compare(a.Name, b.Name) })
	return func(yield func(Entry) bool) {
		for _, day := range days {
			if !x.readDay(day, yield) {
				return
			}
		}
	}, nil
}

// nameOf undoes what zipping a folder again on a Mac or on Windows does to a name.
func nameOf(file *zip.File) string { return norm.NFC.String(strings.ReplaceAll(file.Name, `\`, "/")) }

func (x slackExport) readList(file *zip.File) error {
	folder, base := path.Split(nameOf(file))
	switch base {
	case "users.json", "org_users.json":
		return eachElement(file, func(user slackListed, err error) error {
			x.names[user.ID] = cmp.Or(user.Profile.RealName, user.Profile.DisplayName, user.Name)
			return err
		})
	case "channels.json", "groups.json", "mpims.json", "dms.json":
		return eachElement(file, func(c slackListed, err error) error {
			if c.ID != "" {
				in := chat.Message{Chat: chat.NewID("slack", c.ID), Direct: base == "dms.json"}
				x.chats[folder+c.ID], x.chats[folder+norm.NFC.String(cmp.Or(c.Name, c.ID))] = in, in
			}
			return err
		})
	}
	return nil
}

// readDay reports whether more entries are wanted.
func (x slackExport) readDay(file *zip.File, yield func(Entry) bool) bool {
	in, listed := x.chats[path.Dir(nameOf(file))]
	if !listed {
		return yield(Entry{Where: file.Name, Problem: errors.New("the export does not list its channel")})
	}
	number, wanted := 0, true
	err := eachElement(file, func(p slackPost, err error) error {
		number++
		if err == nil && !p.byPerson() {
			return nil
		}
		entry := Entry{Where: fmt.Sprintf("%s, message %d", file.Name, number), Problem: err}
		if err == nil {
			entry.Message, entry.Problem = x.message(in, p)
		}
		if wanted = yield(entry); !wanted {
			return io.EOF
		}
		return nil
	})
	return wanted && (err == nil || yield(Entry{Where: file.Name, Problem: err}))
}

// byPerson leaves out bots, reins among them, and events such as joining.
func (p slackPost) byPerson() bool {
	return p.BotID == "" && p.User != "" && p.User != "USLACKBOT" &&
		slices.Contains([]string{"", "file_share", "thread_broadcast", "me_message"}, p.Subtype)
}

func (x slackExport) message(m chat.Message, p slackPost) (_ chat.Message, err error) {
	text := []string{x.plain(x.mention.ReplaceAllStringFunc(p.Text, func(mention string) string {
		if name := x.names[strings.Trim(mention, "<@>")]; name != "" {
			return "@" + name
		}
		return mention
	}))}
	for _, shared := range p.Attachments {
		if shared.IsShare && shared.Text != "" {
			text = append(text, chat.Forwarded+x.plain(shared.Text)+"]")
		}
	}
	for _, file := range p.Files {
		if file.Name != "" {
			text = append(text, "[attached: "+file.Name+"]")
		}
	}
	m.Key, m.Thread, m.Text = p.TS, p.ThreadTS, strings.TrimSpace(strings.Join(text, "\n"))
	if !m.Direct {
		m.Thread = cmp.Or(p.ThreadTS, p.TS)
	}
	m.Sender, m.SenderName = chat.UserID(p.User), cmp.Or(x.names[p.User], p.Profile.RealName, p.Profile.DisplayName, p.User)
	m.Time, err = ParseTime(p.TS, time.UTC)
	m.Time = m.Time.Truncate(time.Second) // as a live message's is
	return m, err
}
