package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
)

const (
	longestMessage = 3000
	deliveryWait   = 10 * time.Second
)

// Messenger sends messages through the outbox.
type Messenger struct {
	DB        *store.DB
	Office    *tasks.Office
	Directory chat.Directory
	// Delivers reports whether this process is sending a chat's letters.
	Delivers func(chat.ID) bool
}

type sendArgs struct {
	To   string `json:"to" jsonschema:"a chat or person as written in the talk, or owner"`
	Text string `json:"text"`
}

// SendMessage returns the send_message tool.
func (m Messenger) SendMessage() Tool {
	return NewPlanned("send_message", "Send a message to another chat or person. Not for your reply.", toolcall.Send, m.send, m.plan).
		WithCases(Case{}, Case{When: chat.Both(" (to another chat)", "（发到别的会话）"), Elsewhere: true})
}

func (m Messenger) plan(ctx context.Context, scope Scope, args sendArgs) (action toolcall.Action, err error) {
	text := strings.TrimSpace(args.Text)
	if text == "" || utf8.RuneCountInString(text) > longestMessage {
		return action, Fail(toolcall.BadArguments, "the text must have 1 to %d characters", longestMessage)
	}
	to, known := m.Directory.Chat(scope.Chat, args.To)
	if name := strings.Trim(args.To, "@ "); !known && (strings.EqualFold(name, "me") || strings.EqualFold(name, scope.SenderName)) {
		to, known = m.Directory.Chat(scope.Chat, "@"+string(scope.Sender)) // the model is shown the asker's name, and not the id
	}
	err = m.DB.Read(ctx, func(tx *store.Tx) (err error) {
		if slices.Contains([]string{"owner", "the owner", "主人"}, strings.ToLower(strings.Trim(args.To, "@ "))) {
			to, err = m.Office.OwnerDM(tx)
			return err
		}
		if !known {
			return Fail(toolcall.NotFound, "no chat or person is known by that name; ask the member to mention them")
		}
		disabled, err := gates.HasFlag(tx, gates.OfChat(to), gates.IsDisabled)
		if disabled {
			return Fail(toolcall.NotAllowed, "the owner has disabled that chat")
		}
		return err
	})
	return toolcall.Action{Subject: string(to), To: to, Speech: text}, err
}

func (m Messenger) send(ctx context.Context, scope Scope, args sendArgs) (string, error) {
	action, err := m.plan(ctx, scope, args)
	if err != nil {
		return "", err
	}
	letter := tasks.Letter{Task: scope.Task, Chat: action.To, Text: action.Speech}
	if action.To == scope.Chat {
		letter.Thread, letter.Lane = scope.Thread, tasks.Lane(scope.Chat, scope.Thread, scope.Sender)
	} else if !scope.ByOwner { // or a member could speak with the bot's authority
		language, _ := chat.LanguageOf(action.Speech)
		letter.Text = fmt.Sprintf(configs.PhrasesIn(language).Relayed, literal.Span(clip.Line(scope.SenderName, 40))) + "\n" + letter.Text
	}
	return m.post(ctx, scope, letter)
}

func (m Messenger) post(ctx context.Context, scope Scope, letter tasks.Letter) (string, error) {
	to := letter.Chat
	err := scope.Write(ctx, func(tx *store.Tx) (err error) {
		letter.ID, err = tasks.Post(tx, letter)
		return err
	})
	if err != nil {
		return "", err
	}
	if m.Delivers(to) {
		letter = m.awaitDelivery(ctx, letter)
	}
	switch letter.Status {
	case tasks.Sent:
		return "delivered to " + string(to), nil
	case tasks.Refused, tasks.Expired:
		return "", Fail(toolcall.Refused, "the platform refused it; the bot may not be in that chat, or may lack a permission")
	}
	return "sent to the outbox for " + string(to) + "; it arrives when that chat can next be reached", nil
}

// awaitDelivery returns the letter as it stands once it has ended or failed, or the wait is over.
func (m Messenger) awaitDelivery(ctx context.Context, letter tasks.Letter) tasks.Letter {
	ctx, cancel := context.WithTimeout(ctx, deliveryWait)
	defer cancel()
	id := letter.ID
	_ = m.DB.Await(ctx, func(tx *store.Tx) (_ bool, err error) { // it is in the outbox, however this ends
		letter, err = tasks.LetterByID(tx, id)
		return !letter.EndedAt.IsZero() || letter.Failures > 0 || letter.Status == tasks.Held, err
	})
	return letter
}
