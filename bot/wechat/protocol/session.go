package protocol

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/eatmoreapple/openwechat"

	"reins/bot"
	"reins/bot/wechat/content"
)

const contactsAtOnce = 50

// Key is a position in the account's stream of messages.
type Key = []struct{ Key, Val int64 }

// Session is an open login. Several goroutines may use it.
type Session struct {
	Self        Contact
	Account     int64  // the only id that outlasts a login
	FirstKey    Key    // where a session that has read nothing begins
	OpenedAt    int64  // Unix seconds by the server's clock, if it said
	RecentChats string // platform ids, separated by commas

	client *client
	info   openwechat.LoginInfo
	base   openwechat.BaseRequest
}

// Contact is a person or a group. Its ID lasts for one login.
type Contact struct {
	ID       string
	Name     string
	Nickname string // a member's name in the group, if they set one
	Remark   string // what the bot's account calls a friend
	Service  bool   // an official account
	Members  []Contact
}

func contactOf(user *openwechat.User) Contact {
	return Contact{
		ID: user.UserName, Name: content.Plain(user.NickName), Nickname: content.Plain(user.DisplayName),
		Remark: content.Plain(user.RemarkName), Service: user.VerifyFlag != 0, Members: contactsOf(user.MemberList),
	}
}

func contactsOf(users openwechat.Members) (all []Contact) {
	for _, user := range users {
		if user != nil {
			all = append(all, contactOf(user))
		}
	}
	return all
}

// Save returns what resumes the session at a key.
func (s *Session) Save(at Key) Saved {
	return Saved{Domain: string(s.client.Client.Domain), Cookies: s.client.savedCookies(), Info: s.info, Device: s.base.DeviceID, Key: at}
}

// News is what came after a key.
type News struct {
	Messages []content.Raw
	Changed  []string // the contacts whose names or members differ now
	Key      Key
}

func (s *Session) at(key Key) openwechat.CallerSyncCheckOptions {
	return openwechat.CallerSyncCheckOptions{
		BaseRequest: &s.base, LoginInfo: &s.info,
		WebInitResponse: &openwechat.WebInitResponse{SyncKey: &openwechat.SyncKey{Count: len(key), List: key}},
	}
}

// Await returns when there is news after a key, or false if the server gives up first.
func (s *Session) Await(ctx context.Context, after Key) (bool, error) {
	check, err := s.client.SyncCheck(ctx, new(s.at(after)))
	if err == nil {
		err = check.Err()
	}
	return err == nil && !check.NorMal(), failure("waiting for messages", err)
}

// Fetch returns at once what came after a key.
func (s *Session) Fetch(ctx context.Context, after Key) (*News, error) {
	news, err := s.sync(ctx, after)
	return news, failure("fetching messages", err)
}

// sync decodes the reply itself, because the library's type leaves out the changed contacts.
func (s *Session) sync(ctx context.Context, after Key) (*News, error) {
	response, err := s.client.Client.WebWxSync(ctx, new(openwechat.ClientWebWxSyncOptions(s.at(after))))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply struct {
		BaseResponse   openwechat.BaseResponse
		SyncKey        openwechat.SyncKey
		AddMsgList     []content.Raw
		ModContactList []struct{ UserName string }
	}
	if err := errors.Join(json.NewDecoder(response.Body).Decode(&reply), reply.BaseResponse.Err()); err != nil {
		return nil, err
	}
	if len(reply.SyncKey.List) == 0 {
		return nil, errors.New("the answer lacks the sync key")
	}
	news := &News{Messages: reply.AddMsgList, Key: reply.SyncKey.List}
	for _, contact := range reply.ModContactList {
		news.Changed = append(news.Changed, contact.UserName)
	}
	return news, nil
}

// AddressBook lists the friends, and the groups that were saved to contacts, without their members.
func (s *Session) AddressBook(ctx context.Context) ([]Contact, error) {
	users, err := s.client.WebWxGetContact(ctx, &s.info)
	return contactsOf(users), failure("listing the contacts", err)
}

// Contacts looks people and groups up. It leaves out those that WeChat does not know.
func (s *Session) Contacts(ctx context.Context, ids ...string) (all []Contact, err error) {
	for some := range slices.Chunk(ids, contactsAtOnce) {
		var asked openwechat.Members
		for _, id := range some {
			asked = append(asked, &openwechat.User{UserName: id})
		}
		users, err := s.client.WebWxBatchGetContact(ctx, asked, &s.base)
		if err != nil {
			return nil, failure("looking up contacts", err)
		}
		all = append(all, contactsOf(users)...)
	}
	return all, nil
}

// Send posts a text.
func (s *Session) Send(ctx context.Context, to, text string) error {
	ctx, connected := bot.Traced(ctx)
	_, err := s.client.WebWxSendMsg(ctx, &openwechat.CallerWebWxSendMsgOptions{
		LoginInfo: &s.info, BaseRequest: &s.base, Message: openwechat.NewTextSendMessage(text, s.Self.ID, to),
	})
	if err = failure("sending the message", err); err != nil && !connected.Load() {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	return err
}

// Download opens the file, the image or the recording that a message carries.
func (s *Session) Download(ctx context.Context, file content.Raw, kind content.Kind) (io.ReadCloser, error) {
	get := s.client.Client.WebWxGetMedia
	switch kind {
	case content.Image:
		get = s.client.Client.WebWxGetMsgImg
	case content.Voice:
		get = s.client.Client.WebWxGetVoice
	}
	message := &openwechat.Message{MsgId: file.ID, FromUserName: file.From, MediaId: file.MediaID, EncryFileName: file.EncryFileName}
	response, err := get(ctx, message, &s.info)
	if err != nil {
		return nil, failure("downloading a file", err)
	}
	return response.Body, nil
}
