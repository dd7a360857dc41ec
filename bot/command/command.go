// Package command holds the chat commands. They need no model, and take effect
// in the transaction that stores their message, ahead of any queue. A message
// is a command only if all of it reads as one; anything else is a request.
package command

import (
	"log/slog"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
	"reins/tasks/schedule"
)

// Set is all the commands. It is a bot.Commander.
type Set struct {
	Office     *tasks.Office
	Schedules  *schedule.Keeper
	Directory  chat.Directory
	JudgeOff   bool
	HasSandbox bool
	Priced     bool // the settings give the model's prices
	Tools      []string
	Log        *slog.Logger

	commands     []command
	afterPairing map[string]func(*call) (string, error) // by channel
}

// New returns s, ready for use.
func New(s Set) *Set {
	s.commands, s.afterPairing = commands(), map[string]func(*call) (string, error){}
	return &s
}

// access is who may give a command, and where.
type access int

const (
	ownerInDM access = iota
	ownerAnywhere
	anyone
)

// action does a command, and returns the answer.
type action func() (string, error)

type command struct {
	names  string // separated by |
	access access
	asks   bool // it changes nothing, so it may end in a question mark
	// read returns nil unless what follows the name makes this command.
	read func(c *call, rest string) (action, error)
}

// call is one message that may be a command.
type call struct {
	*Set
	tx         *store.Tx
	m          chat.Message
	name       string // as the table has it
	standing   gates.Standing
	language   chat.Language
	p          *configs.Phrases
	chosenName string // by which person found someone
	changed    bool   // it ended or began a task, so it is answered whatever the limits
	began      int64  // the task that it queued
	trail      int64  // the task whose words the answer holds, so that they are erased with it
}

func (c *call) byOwner() bool { return c.standing.Role == gates.Owner }

// seesAll reports whether the answer may speak of other chats.
func (c *call) seesAll() bool { return c.byOwner() && c.m.Direct }

func (c *call) account() chat.Account { return chat.AccountOf(c.m.Chat, c.m.Sender) }

// Match implements bot.Commander.
func (s *Set) Match(tx *store.Tx, m chat.Message, standing gates.Standing) (func() error, error) {
	if obey, err := s.matchAmong(s.commands, tx, m, standing); obey != nil || err != nil {
		return obey, err
	}
	c := &call{Set: s, tx: tx, m: m, standing: standing}
	do, err := readReply(c)
	if do == nil {
		return nil, err
	}
	return func() error { return c.obey(command{access: anyone}, do) }, nil
}

func (s *Set) matchAmong(commands []command, tx *store.Tx, m chat.Message, standing gates.Standing) (func() error, error) {
	c := &call{Set: s, tx: tx, m: m, standing: standing}
	cmd, do, err := c.readAmong(commands, m.Text)
	if do == nil || err != nil {
		return nil, err
	}
	c.language, _ = chat.LanguageOf(c.name)
	c.p = configs.PhrasesIn(c.language)
	return func() error { return c.obey(cmd, do) }, nil
}

// readAmong finds the first command that a text reads as, if any.
func (c *call) readAmong(commands []command, typed string) (command, action, error) {
	if len(typed) > longestCommand {
		return command{}, nil, nil
	}
	text := tidy(typed)
	for _, cmd := range commands {
		for _, r := range cmd.readings(text) {
			c.name, c.chosenName = r.name, ""
			if do, err := cmd.read(c, r.rest); do != nil || err != nil {
				return cmd, do, err
			}
		}
	}
	return command{}, nil, nil
}

func (c *call) obey(cmd command, do action) error {
	switch {
	case cmd.access != anyone && !c.byOwner():
		c.tx.AfterCommit(func() {
			c.Log.Warn("refused an owner's command from someone else", "account", c.account(), "chat", c.m.Chat, "text", c.m.Text)
		})
		do = func() (string, error) { return c.p.OnlyOwner, nil }
	case cmd.access == ownerInDM && !c.m.Direct:
		do = func() (string, error) { return c.p.OnlyInDM, nil }
	}
	answer, err := do()
	if err != nil || answer == "" {
		return err
	}
	if c.byOwner() && c.language == chat.Chinese { // an English command says less: many who read Chinese type those
		if err := gates.NoteOwnerLanguage(c.tx, c.language); err != nil {
			return err
		}
	}
	if !c.byOwner() && !c.changed {
		refusal, err := c.Office.OverCommands(c.tx, c.account(), c.language)
		if err != nil {
			return err
		}
		if refusal != nil {
			return refusal.Answer(c.tx, c.m)
		}
	}
	letter := tasks.Response(c.m, answer)
	letter.Task = c.trail
	_, err = tasks.Post(c.tx, letter)
	return err
}

// alone reads a command that takes nothing.
func alone(do func(*call) (string, error)) func(*call, string) (action, error) {
	return func(c *call, rest string) (action, error) {
		if rest != "" {
			return nil, nil
		}
		return func() (string, error) { return do(c) }, nil
	}
}
